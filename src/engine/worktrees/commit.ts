import { fieldsOf, type Git, onPaths } from '../platform/git.ts';
import { namesWork } from '../platform/prompts.ts';
import { redact } from '../platform/redact.ts';
import { clip, oneLine } from '../platform/text.ts';
import { readConvention, subjectOf } from './convention.ts';

export const MAX_SUBJECT = 72;
const NAMES = ['--name-only', '--no-renames', '-z'];
const HOOKS_TIMEOUT_MS = 20 * 60_000;

export interface CommitOrder {
  readonly message: string;
  /** From the top of the work tree. Without them, every change is committed. */
  readonly paths?: readonly string[];
  /** New files that stay out of the commit. */
  except?(path: string): boolean;
}

/** The files that git neither tracks nor ignores. A repository inside this one is given as a folder, with a slash. */
async function untrackedFiles(git: Git): Promise<string[]> {
  return fieldsOf(await git(['ls-files', '-z', '--others', '--exclude-standard']));
}

/**
 * Commits files as they are on disk, as the user's own `git commit` would: in their name, through their hooks and with
 * their signature. Whatever else they have staged stays staged. If git or a hook refuses, it throws a `GitFailure`,
 * and the index is as it was. `git` runs at the top of the work tree.
 */
export async function commitFiles(git: Git, { message, paths, except }: CommitOrder): Promise<string> {
  const chosen = paths && new Set(paths);
  const added = (await untrackedFiles(git)).filter((path) => (chosen?.has(path) ?? true) && !except?.(path));
  const commit = ['commit', '--quiet', '--cleanup=whitespace', `--message=${message}`];
  const options = { hooks: true, timeoutMs: HOOKS_TIMEOUT_MS };
  const staged = new Set(chosen && fieldsOf(await git(['diff', '--cached', ...NAMES])));
  if (added.length > 0) await onPaths(git, ['add', '--sparse', '--intent-to-add'], added);
  try {
    await (paths ? onPaths(git, [...commit, '--only'], paths, options) : git([...commit, '--all'], options));
  } catch (error) {
    if (added.length > 0) await onPaths(git, ['reset', '--quiet'], added);
    throw error;
  }
  if (chosen) {
    // A hook that formats files stages them in an index of the commit's own. The user's would then hold the reverse.
    const committed = fieldsOf(await git(['diff-tree', '-r', '--root', '--no-commit-id', ...NAMES, 'HEAD']));
    await onPaths(git, ['reset', '--quiet'], [...chosen, ...committed.filter((path) => !staged.has(path))]);
  }
  return git(['rev-parse', 'HEAD']);
}

export const firstSentence = (line: string): string => line.split(/(?<=[.!?]) (?=\p{Lu})/u, 1)[0] ?? '';

/** A commit message in the repository's convention, for the work that these prompts asked for. */
export async function suggestMessage(git: Git, prompts: readonly string[], fallback: string): Promise<string> {
  const [first = fallback, ...later] = prompts
    .filter(namesWork)
    .map((prompt) => oneLine(redact(prompt)))
    .filter(Boolean);
  const opening = firstSentence(first);
  const convention = await readConvention(git, 'HEAD');
  const whole = subjectOf(opening, convention === 'unknown' ? 'plain' : convention);
  const subject = clip(whole, MAX_SUBJECT);
  const rest = [...(subject === whole && opening === first ? [] : [first]), ...later];
  return [subject, ...rest.map((line) => wrapped(line))].join('\n\n');
}

/** Commit linters refuse long lines. */
export function wrapped(line: string): string {
  return (line.match(new RegExp(`\\S.{0,${MAX_SUBJECT - 1}}(?= |$)|\\S+`, 'g')) ?? []).join('\n');
}
