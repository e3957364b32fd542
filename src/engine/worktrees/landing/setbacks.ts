import { listPaths } from '../../checkpoints/paths.ts';
import { OPENINGS } from '../../platform/prompts.ts';
import { redact } from '../../platform/redact.ts';
import { endOf, fenced, firstFew, plainText, shellQuote } from '../../platform/text.ts';
import { listCauses } from '../../verify/causes.ts';
import { signatureOf } from '../../verify/compare.ts';
import { describeVerdict } from '../../verify/describe.ts';
import type { Verdict } from '../../verify/types.ts';

/** What kept work from landing. */
export interface Setback {
  /** For the user. */
  readonly line: string;
  /** For the agent, if it can put this right. */
  readonly feedback?: string;
  /** Stands for the fault, so that a round which changed nothing about it is the last. */
  readonly same?: string;
  /** The agent needs the base merged into its files to see the fault. */
  readonly needsBase?: boolean;
  readonly verdict?: Verdict;
}

const MAX_FILES = 50;
const MAX_HOOK_OUTPUT = 3000;

export const shortName = (ref: string): string => ref.replace(/^refs\/(?:heads|remotes\/origin)\//, '');

export function conflictSetback(base: string, files: readonly string[], needsBase: boolean): Setback {
  const feedback = [
    `${OPENINGS.landing} It has merged ${shortName(base)} into your worktree, and these files conflict:`,
    fenced(firstFew(files, MAX_FILES, plainText).join('\n')),
    'Edit each so that it keeps what both sides meant, and remove the markers. To keep or delete a whole file, use git add or git rm. Do not abort the merge. Reckoner commits.',
  ].join('\n');
  return {
    line: `The work conflicts with ${shortName(base)} in ${listPaths(files)}.`,
    feedback,
    same: files.join('\0'),
    needsBase,
  };
}

export function hookSetback(output: string): Setback {
  const said = redact(endOf(plainText(output), MAX_HOOK_OUTPUT));
  const feedback = [
    `${OPENINGS.landing} The repository's commit hooks refused it:`,
    fenced(said),
    'Fix the cause. Do not skip or change a hook. Reckoner commits.',
  ].join('\n');
  return {
    line: `The commit hooks refused the work${said ? `:\n${said}` : '.'}\nIf they object to the message, give one with --message.`,
    feedback,
    same: said.replace(/\d+/g, ''),
  };
}

export function failureSetback(base: string, verdict: Verdict): Setback {
  const feedback = [
    `${OPENINGS.landing} Your worktree has all of ${shortName(base)} now. These checks pass on ${shortName(base)} and fail with your work:`,
    fenced(listCauses(verdict.introduced)),
    'They ran on the committed files alone, without any that git ignores. Fix the cause. Do not skip, delete or silence a check.',
  ].join('\n');
  const line = `Merged with ${shortName(base)}, the work fails.\n${describeVerdict(verdict)}`;
  return { line, feedback, same: signatureOf(verdict.introduced), needsBase: true, verdict };
}

export function setupSetback(base: string, failure: string): Setback {
  const line = `Merged with ${shortName(base)}, the work cannot be set up: ${redact(failure)}.`;
  const feedback = `${OPENINGS.landing} ${line} If you changed the packages, bring the lockfile up to date.`;
  return { line, feedback, same: 'set-up', needsBase: true };
}

export function rewrittenSetback(base: string, builtOn: string): Setback {
  const line = `${base} was rewritten after the work began, and the work conflicts with it as it is now.`;
  const remedy = `In the worktree, run git rebase --onto ${shellQuote(base)} ${builtOn.slice(0, 12)}, and resolve the conflicts.`;
  return {
    line: `${line} ${remedy}`,
    feedback: `${OPENINGS.landing} ${line} ${remedy} Do not merge it.`,
    same: 'rewritten',
  };
}
