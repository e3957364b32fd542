import type { CheckpointStore } from '../../checkpoints/store.ts';
import { linesOfKind, parseDiff } from '../../platform/diff.ts';
import { SetupError } from '../../platform/errors.ts';
import { excerpt } from '../../platform/excerpt.ts';
import { oneLine } from '../../platform/text.ts';
import type { Failure } from '../../verify/types.ts';
import { RULES_CHECK } from '../entry.ts';
import { isCovered, type Rule } from './rules.ts';

export interface PatternMatch {
  /** Counted from 1. */
  readonly line: number;
  readonly endLine: number;
  readonly text: string;
}

/** ast-grep, as rules need it. The code tools own it, and memory may not import them. */
export interface PatternSearch {
  canParse(path: string): boolean;
  /** The matches in a file's text, in its language. Without a path, in any language that has some. */
  find(pattern: string, text: string, path?: string): PatternMatch[];
  /** Why no language can read a pattern, if none can. */
  problemOf(pattern: string): string | undefined;
}

/** A larger file is generated, and parsing it would hold up the verdict. */
const MAX_BYTES = 2_000_000;

export function checkPattern(search: PatternSearch, pattern: string): void {
  const problem = search.problemOf(pattern.trim());
  if (problem) throw new SetupError(problem);
}

/** Why a pattern does not tell the broken code from the fixed code, if it does not. */
export function flawOfProposal(
  search: PatternSearch,
  pattern: string,
  { broken, fixed, path }: { broken: string; fixed: string; path?: string },
): string | undefined {
  if (search.find(pattern, broken, path).length === 0) return 'The pattern does not match the broken code.';
  return search.find(pattern, fixed, path).length > 0 ? 'The pattern matches the fixed code too.' : undefined;
}

/** The matches of pattern rules on the lines that changed between two trees. Code that was only moved is not new. */
export async function findBreaches(
  search: PatternSearch,
  checkpoints: CheckpointStore,
  rules: readonly Rule[],
  { from, to }: { from: string; to: string },
): Promise<Failure[]> {
  const rulesOn = (path: string): Rule[] => rules.filter(({ files }) => files.length === 0 || isCovered(path, files));
  const changes = (await checkpoints.changes(from, to)).filter(({ path }) => search.canParse(path));
  const ignored = await checkpoints.shadow.findIgnored(changes.map(({ bytePath }) => bytePath));
  const paths = changes.flatMap(({ path, bytePath }) =>
    rulesOn(path).length > 0 && !ignored.has(bytePath) ? path : [],
  );
  if (paths.length === 0) return [];
  const read = async (tree: string, path: string | undefined): Promise<string> => {
    const bytes = path === undefined ? undefined : await checkpoints.readFile(tree, path);
    return bytes && bytes.length <= MAX_BYTES ? bytes.toString() : '';
  };
  const onLines = (matches: PatternMatch[], lines: readonly number[]): PatternMatch[] =>
    matches.filter(({ line, endLine }) => lines.some((each) => each >= line && each <= endLine));
  const keyOf = (rule: Rule, { text }: PatternMatch): string => `${rule.id} ${text.replace(/\s+/g, '')}`;

  const gone = new Map<string, number>();
  const come: { rule: Rule; path: string; match: PatternMatch }[] = [];
  for (const file of parseDiff(await checkpoints.diff(from, to, paths))) {
    const before = await read(from, file.oldPath);
    const after = await read(to, file.newPath);
    const removed = linesOfKind(file, 'removed').map(({ oldLine }) => oldLine);
    const added = linesOfKind(file, 'added').map(({ newLine }) => newLine);
    for (const rule of rulesOn(file.path)) {
      for (const match of onLines(search.find(rule.target.text, before, file.path), removed)) {
        gone.set(keyOf(rule, match), (gone.get(keyOf(rule, match)) ?? 0) + 1);
      }
      for (const match of onLines(search.find(rule.target.text, after, file.path), added)) {
        come.push({ rule, path: file.path, match });
      }
    }
  }
  return come.flatMap(({ rule, path, match }): Failure | [] => {
    const moved = gone.get(keyOf(rule, match)) ?? 0;
    gone.set(keyOf(rule, match), moved - 1);
    return moved > 0 ? [] : { ...breachOf(rule, path), line: match.line, detail: excerpt(match.text, 200) };
  });
}

function breachOf({ id, summary }: Rule, file: string): Failure {
  return { check: RULES_CHECK, kind: 'lint', file, code: id, message: excerpt(oneLine(summary), 400) };
}
