import type { CheckpointStore } from '../../checkpoints/store.ts';
import { shellWords } from '../../platform/shell-words.ts';
import { blamedStart, missingProgram } from '../commands.ts';
import type { Entry, Target } from '../entry.ts';
import { type FixHunk, hunksOf } from '../fixes.ts';
import { forbiddenBy } from '../instructions/stance.ts';
import type { Learned } from '../lessons.ts';
import { flawOfProposal, type PatternSearch } from './patterns.ts';
import type { RuleDraft } from './rules.ts';

/** The command or path that a lesson or a preference speaks against. */
export function targetFor({ source, target, symptom = '', summary }: Entry): Target | undefined {
  if (source !== 'command' || !target) return source === 'auto-verify' ? undefined : forbiddenBy(summary, []);
  const missing = missingProgram(symptom);
  // A script may fail for a program that the command itself does not name.
  if (missing && target.text.split(' ').includes(missing)) return { kind: 'command', text: missing };
  // A rule matches first words, so it must not refuse the command that worked.
  const worked = /^Run `(.*)`, not/.exec(summary)?.[1] ?? '';
  const text = blamedStart({ line: target.text, error: symptom }) ?? target.text;
  const distinct = text.split(' ').some((word) => !worked.split(' ').includes(word));
  return distinct && shellWords(text) ? { kind: 'command', text } : undefined;
}

/** Patterns for the calls that a fix took out, the most exact first. */
export function callsRemovedBy(hunks: readonly FixHunk[]): string[] {
  const callsIn = (lines: readonly string[]): string[] =>
    [
      ...lines
        .join('\n')
        .matchAll(/(?<![\w$])(?<!(?:function|def|fn|func) )(\.?)((?:[A-Za-z_]\w*\.)*)([A-Za-z_]\w*!?)\(/g),
    ].flatMap(([, dot, owner, name = '']) => {
      if (/^(?:if|for|while|switch|catch|return|function)$/.test(name)) return [];
      const exact = dot ? [] : [`${owner}${name}($$$)`];
      return dot || owner ? [...exact, `$A.${name}($$$)`] : exact;
    });
  const kept = new Set(callsIn(hunks.flatMap(({ added }) => added)));
  return [...new Set(callsIn(hunks.flatMap(({ removed }) => removed)))].filter((call) => !kept.has(call));
}

/** A pattern for a mistake that was made twice in the same way. It matches the broken file, and not the fixed one. */
export async function patternFor(
  search: PatternSearch,
  checkpoints: CheckpointStore,
  { entry, fix }: Learned,
): Promise<RuleDraft | undefined> {
  const path = fix?.hunks[0]?.path;
  if (!fix || !path || !search.canParse(path)) return undefined;
  const earlier = callsRemovedBy(hunksOf(entry));
  const broken = (await checkpoints.readFile(fix.broken, path))?.toString() ?? '';
  const fixed = (await checkpoints.readFile(fix.fixed, path))?.toString() ?? '';
  const text = callsRemovedBy(fix.hunks).find(
    (call) => earlier.includes(call) && !flawOfProposal(search, call, { broken, fixed, path }),
  );
  // A call that was wrong in these files may be right in others.
  return text ? { say: entry.summary, target: { kind: 'pattern', text }, files: entry.files } : undefined;
}
