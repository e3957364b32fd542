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

/** A type that is spelled as a title's tag, as in "Fix: …", "Bug: …" or "[Feature] …". */
const TAG = /^(?:\[([a-z ]+)\]:?|([a-z ]+):) +/i;
const TAGS: Readonly<Record<string, string>> = { bug: 'fix', feature: 'feat', 'feature request': 'feat' };

function withoutTag(text: string): { type?: string; rest: string } {
  const [tag = '', bracketed, bare] = TAG.exec(text) ?? [];
  const word = (bracketed ?? bare ?? '').toLowerCase();
  const type = TAGS[word] ?? word;
  return CONVENTIONAL.test(`${type}: `) ? { type, rest: text.slice(tag.length) } : { rest: text };
}

/** "fix: fix the timeout" says it twice. The verb stays where the rest would make no sense without it. */
function withoutVerb(text: string, type: string): string {
  return text.replace(new RegExp(`^${type} (?!(?:and|or|it|this|that|them|up)\\b)(?:(?:the|an?) )?(?=\\S)`, 'i'), '');
}

/** A first word that is a name in the code keeps its case. */
function recased(text: string, change: (letter: string) => string): string {
  return text.replace(/^\p{L}(?=\p{Ll}*( |$))/u, change);
}

/** `known` is the type of a conventional commit, where something tells it better than the label's wording. */
export function subjectOf(label: string, convention: Convention, known?: string): string {
  const text = label.replace(/(?<!\.)\.$/, '');
  if (CONVENTIONAL.test(text) || convention === 'plain') return text;
  if (convention === 'unknown') return `reck: ${label}`;
  if (convention === 'capitalised') return recased(text, (letter) => letter.toUpperCase());
  const { type: tagged, rest } = withoutTag(text);
  const type = known ?? tagged ?? TYPES.find(([, pattern]) => pattern.test(rest))?.[0] ?? 'chore';
  const lowered = recased(rest, (letter) => letter.toLowerCase());
  return `${type}: ${withoutVerb(lowered, type)}`;
}
