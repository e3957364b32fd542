import { grammarOf, LANGUAGE_NAMES, languageNamed, languageOf } from '../../languages/grammars.ts';
import { SetupError } from '../../platform/errors.ts';
import { clip, count } from '../../platform/text.ts';
import type { ToolInput } from '../catalog.ts';
import { listFiles, Omissions, resolveScope, rootNote, type ToolScope } from './files.ts';
import type { Node } from './parser.ts';
import { adviceFor, cluesOf, readPattern } from './pattern.ts';
import { type Candidate, scan } from './scan.ts';

interface Match {
  readonly path: string;
  readonly line: number;
  readonly column: number;
  readonly text: string;
}

export interface SearchReport {
  readonly text: string;
  /** `matches` has those that fit the budget; `total` counts them all. */
  readonly data: { matches: Match[]; total: number; files: number; diff?: string; notes: string[] };
}

const MAX_PATTERN_LENGTH = 4000;
const MAX_LINES = 6;
const MAX_COLUMNS = 200;
/** Kept free for the lines under the results. */
const NOTES_ROOM = 500;

export async function searchCode(around: ToolScope, input: ToolInput<'sg_search'>): Promise<SearchReport> {
  const { rewrite } = input;
  const pattern = input.pattern.trim();
  if (!pattern || pattern.length > MAX_PATTERN_LENGTH) {
    throw new SetupError(`Give a pattern of 1 to ${MAX_PATTERN_LENGTH} characters, such as log($$$).`);
  }
  const rewriter = rewrite === undefined ? undefined : await import('./rewrite.ts');
  rewriter?.checkRewrite(pattern, rewrite ?? '');
  const omissions = new Omissions();
  const files = await candidates(around, input, omissions);
  const grammars = new Set(files.map(({ grammar }) => grammar));
  const readings = new Map([...grammars].map((grammar) => [grammar, readPattern(grammar, pattern)]));
  const searched = files.filter(({ grammar }) => readings.get(grammar)?.matcher);

  const [blocks, matches] = [[] as string[], [] as Match[]];
  let [room, total, matchedFiles] = [around.budget - NOTES_ROOM, 0, 0];
  for await (const { path, grammar, text, nodes } of scan(around, searched, readings, cluesOf(pattern), omissions)) {
    total += nodes.length;
    matchedFiles++;
    if (room <= 0) continue;
    if (rewriter) {
      const { goal } = readings.get(grammar) ?? {};
      const diff = rewriter.diffOf(path, text, rewriter.rewritten(text, nodes, rewrite ?? '', goal));
      if (diff.length <= room) for (const node of nodes) matches.push(locate(path, text, node));
      if (diff && (diff.length <= room || blocks.length === 0)) blocks.push(clip(diff, room));
      room -= diff.length + 1;
      continue;
    }
    for (const node of nodes) {
      const match = locate(path, text, node);
      const block = `${path}:${match.line}: ${match.text}`;
      room -= block.length + 1;
      if (room < 0) break;
      blocks.push(block);
      matches.push(match);
    }
  }

  const broken = [...readings].filter(([, { problem }]) => problem);
  const invalid = [...new Set(broken.map(([grammar]) => languageOf(grammar)))].join(' or ');
  const complaint = `The pattern is not valid ${invalid}: ${broken[0]?.[1].problem}.`;
  if (total === 0 && broken.length === readings.size) throw new SetupError(`${complaint} ${adviceFor(pattern)}`);
  const found = `${total} ${total === 1 ? 'match' : 'matches'} in ${count(matchedFiles, 'file')}`;
  const notes = [
    total > 0 ? `${found}.` : `No matches in ${count(searched.length, 'file')}. ${adviceFor(pattern)}`,
    ...(rewriter && total > 0 ? ['This is a preview: no file was changed.'] : []),
    ...(matches.length < total ? [`Left out ${total - matches.length} for size: narrow the path or pattern.`] : []),
    ...(broken.length > 0 && (total === 0 || broken.length === readings.size) ? [complaint] : []),
    ...omissions.describe(),
    ...rootNote(around.workspace),
  ];
  const diff = rewriter && blocks.map((block) => `${block}\n`).join('');
  return { text: [...blocks, ...notes].join('\n'), data: { matches, total, files: matchedFiles, diff, notes } };
}

async function candidates(
  around: ToolScope,
  { lang, path }: ToolInput<'sg_search'>,
  omissions: Omissions,
): Promise<Candidate[]> {
  const language = lang ? languageNamed(lang) : undefined;
  const files = (await listFiles(around, resolveScope(around.workspace, path), omissions)).flatMap((file) => {
    const grammar = grammarOf(file);
    return grammar && (!language || languageOf(grammar) === language) ? { path: file, grammar } : [];
  });
  if (files.length > 0) return files;
  const nothing = `${path || 'The project'} has no ${language ?? LANGUAGE_NAMES.join(', ')} file to search.`;
  throw new SetupError([nothing, ...omissions.describe(), 'Check the path and the language.'].join(' '));
}

/** A match with the rest of its first and last line, unless those are too long to be of use. */
function locate(path: string, source: string, node: Node): Match {
  const { start, end } = node.range();
  const from = start.column > MAX_COLUMNS / 2 ? start.index : start.index - start.column;
  const shown = source.slice(from, Math.min(end.index + MAX_COLUMNS, from + MAX_LINES * MAX_COLUMNS));
  const length = end.line - start.line + 1;
  const lines = shown.split('\n', Math.min(length, MAX_LINES)).map((line) => clip(line.trimEnd(), MAX_COLUMNS));
  if (length > lines.length) lines.push(`… ${count(length - lines.length, 'more line')}`);
  return { path, line: start.line + 1, column: start.column + 1, text: lines.join('\n  ').trimStart() };
}
