import type { Git } from '../platform/git.ts';

/** How a repository words its commits. A history too short to show that is `unknown`. */
export type Convention = 'conventional' | 'capitalised' | 'plain' | 'unknown';

const CONVENTIONAL = /^(feat|fix|docs|test|refactor|perf|style|chore|build|ci|revert)(\([^)]*\))?!?: /;
const FEWEST_SUBJECTS = 3;
const SUBJECTS_READ = 30;

export function conventionOf(subjects: readonly string[]): Convention {
  const most = (pattern: RegExp): boolean => subjects.filter((each) => pattern.test(each)).length * 2 > subjects.length;
  if (most(CONVENTIONAL)) return 'conventional';
  if (subjects.length < FEWEST_SUBJECTS) return 'unknown';
  return most(/^\p{Lu}/u) ? 'capitalised' : 'plain';
}

/** The convention of the history that leads to `commit`. */
export async function readConvention(git: Git, commit: string): Promise<Convention> {
  const log = ['log', `-${SUBJECTS_READ}`, '--no-merges', '--no-show-signature', '--format=%s', commit, '--'];
  return conventionOf((await git(log, { accept: [0, 128] })).split('\n'));
}

/** The type of a conventional commit, by how the intent begins. A type that makes no release is the last resort. */
const TYPES: readonly (readonly [string, RegExp])[] = [
  ['docs', /^(document|(add|update|write|fix) (the |a )?(docs|documentation|readme))\b/i],
  ['test', /^(test|(add|write|fix) (the |a |more )?(unit )?tests?)\b/i],
  ['fix', /^(fix|repair|correct|resolve|handle|prevent|stop)\b/i],
  ['refactor', /^(refactor|rename|extract|simplify|move|split)\b/i],
  ['feat', /^(add|implement|support|create|allow|introduce|let)\b/i],
];

export function subjectOf(label: string, convention: Convention): string {
  const text = label.replace(/(?<!\.)\.$/, '');
  if (CONVENTIONAL.test(text) || convention === 'plain') return text;
  if (convention === 'unknown') return `reck: ${label}`;
  // A first word that is a name in the code keeps its case.
  const isWord = /^\p{L}\p{Ll}*( |$)/u.test(text);
  if (convention === 'capitalised') return isWord ? text.charAt(0).toUpperCase() + text.slice(1) : text;
  const [type = 'chore'] = TYPES.find(([, pattern]) => pattern.test(text)) ?? [];
  return `${type}: ${isWord ? text.charAt(0).toLowerCase() + text.slice(1) : text}`;
}
