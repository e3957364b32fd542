import { findCheckpoint, isCheckpoint } from '../checkpoints/find.ts';
import type { TurnRecord } from '../checkpoints/turns.ts';
import { SetupError } from '../platform/errors.ts';
import { commitOf, type Git, gitAt } from '../platform/git.ts';
import { readBranch } from '../platform/head.ts';
import { clip, count, oneLine } from '../platform/text.ts';
import type { Workspace } from '../platform/workspace.ts';
import { worktreeFile } from '../worktrees/record.ts';

/** What to compare. It is plain data, and is read afresh whenever the files change. */
export type Range =
  /** All since the user last looked. If they never have, all since `firstTurn`. */
  | { readonly kind: 'unseen'; readonly firstTurn?: string }
  /** From the start of an entry of the timeline to the end of another, or to the files as they are. */
  | { readonly kind: 'turns'; readonly title: string; readonly first: string; readonly last?: string }
  | GitRange;

/** From a commit to another, or to the files as they are. */
export interface GitRange {
  readonly kind: 'git';
  readonly title: string;
  readonly from: string;
  readonly to?: string;
  /** Set for a task: its bare clone, which is no part of the project, and its changes to the checks, a line each. */
  readonly task?: { readonly repository: string; readonly review: readonly string[] };
}

export const UNCOMMITTED: GitRange = { kind: 'git', title: 'uncommitted', from: 'HEAD' };

/** Where a branch's work is merged, by what projects call it. */
const BASES = ['origin/HEAD', 'main', 'master', 'trunk', 'develop', 'origin/main', 'origin/master'];

/** An entry of the timeline. A checkpoint that the user took stands for all that has changed since. */
export function rangeOfTurn({ id, kind, prompt }: TurnRecord): Range {
  if (kind === 'manual') return { kind: 'turns', title: `since "${prompt}"`, first: id };
  return { kind: 'turns', title: prompt || 'a turn', first: id, last: id };
}

/** Two entries of the timeline, in either order, and all between them. */
export function rangeOfSpan(timeline: readonly TurnRecord[], one: TurnRecord, other: TurnRecord): Range {
  const [first, last] = one.time <= other.time ? [one, other] : [other, one];
  if (first.id === last.id) return rangeOfTurn(first);
  const turns = timeline.filter(({ kind, time }) => kind === 'turn' && time >= first.time && time <= last.time);
  return {
    kind: 'turns',
    title: `${count(turns.length, 'turn')} from "${clip(first.prompt, 40)}"`,
    first: first.id,
    last: last.id,
  };
}

export function lastTurn(timeline: readonly TurnRecord[]): TurnRecord | undefined {
  return timeline.findLast(({ kind, files }) => kind === 'turn' && files > 0);
}

/** The turns of a session that began with `firstTurn`. If that has been cleared away, all that are left came later. */
export function rangeOfSession(
  timeline: readonly TurnRecord[],
  firstTurn: string,
  startedAt: number,
): Range | undefined {
  const first = timeline.find(({ id }) => id === firstTurn) ?? timeline.find(({ time }) => time >= startedAt);
  return first && { kind: 'turns', title: 'the session', first: first.id };
}

async function mergeBase(git: Git, one: string, other: string): Promise<string> {
  const base = await git(['merge-base', one, other], { accept: [0, 1] });
  if (!base) throw new SetupError(`${one} and ${other} have no commit in common. Compare them with two dots.`);
  return base;
}

/** Of the usual bases, the one that `tip` left last. */
async function findBase(git: Git, tip: string, branch: string | undefined): Promise<string | undefined> {
  const distances = await Promise.all(
    BASES.filter((name) => name !== branch).map(async (name) => {
      const ahead = await git(['rev-list', '--count', `${name}..${tip}`, '--'], { accept: [0, 128] });
      return ahead ? { name, ahead: Number(ahead) } : [];
    }),
  );
  const { name } = distances.flat().sort((a, b) => a.ahead - b.ahead)[0] ?? {};
  return name === 'origin/HEAD' ? git(['rev-parse', '--abbrev-ref', name]) : name;
}

/** The branch that is checked out, with what is uncommitted, against where it left `base`. */
export async function rangeOfBranch({ home, project, env }: Workspace, base?: string): Promise<Range> {
  if (!project.gitDir) throw new SetupError('This is no git repository, so it has no branch. Review a turn instead.');
  const git = gitAt(project.root, env);
  const branch = readBranch(project);
  const name = base ?? worktreeFile(home, project.root).read()?.base ?? (await findBase(git, 'HEAD', branch));
  if (!name) throw new SetupError('No base branch was found. Name it, as in: review main');
  return { kind: 'git', title: `${branch ?? 'HEAD'} against ${name}`, from: await mergeBase(git, name, 'HEAD') };
}

/** One commit against its first parent. */
export async function rangeOfCommit(git: Git, commit: string): Promise<Range> {
  const title = await git(['log', '-1', '--no-show-signature', '--format=%h %s', commit, '--']);
  return { kind: 'git', title, from: (await commitOf(git, `${commit}^`)) || (await emptyTree(git)), to: commit };
}

export const emptyTree = (git: Git): Promise<string> => git(['hash-object', '-t', 'tree', '/dev/null']);

/** A word for a range, a checkpoint, or two checkpoints with dots between. `undefined` for anything else. */
export async function parseOwnRange(
  workspace: Workspace,
  timeline: readonly TurnRecord[],
  text: string,
): Promise<Range | undefined> {
  if (text === 'branch') return rangeOfBranch(workspace);
  if (text === 'uncommitted') {
    if (!workspace.project.gitDir) throw new SetupError('This is no git repository. Review a turn instead.');
    return UNCOMMITTED;
  }
  if (text === 'turn') {
    const turn = lastTurn(timeline);
    if (!turn) throw new SetupError('No turn has changed a file yet.');
    return rangeOfTurn(turn);
  }
  if (isCheckpoint(timeline, text)) return rangeOfTurn(findCheckpoint(timeline, text));
  const [, from = '', to = ''] = /^(.+?)\.\.\.?(.*)$/.exec(text) ?? [];
  if (!isCheckpoint(timeline, from) || (to && !isCheckpoint(timeline, to))) return undefined;
  const first = findCheckpoint(timeline, from);
  if (to) return rangeOfSpan(timeline, first, findCheckpoint(timeline, to));
  return { kind: 'turns', title: `since "${clip(first.prompt, 40)}"`, first: first.id };
}

/**
 * Revisions as `git diff` takes them. `undefined` if git does not know one. With `asWork`, a lone branch is compared
 * from where it forked, so that what its base has gained since does not read as taken out.
 */
export async function parseGitRange(
  workspace: Workspace,
  words: readonly string[],
  asWork: boolean,
): Promise<Range | undefined> {
  const { project, env } = workspace;
  if (!project.gitDir || words.some((word) => word.startsWith('-'))) return undefined;
  const git = gitAt(project.root, env);
  const title = oneLine(words.join(' '));
  const [text = '', second] = words;
  const resolve = (name: string): Promise<string> => commitOf(git, name || 'HEAD').catch(() => '');
  if (text.endsWith('^!') && !second) {
    const commit = await resolve(text.slice(0, -2));
    return commit ? rangeOfCommit(git, commit) : undefined;
  }
  const [, left = text, dots, right = second] = (!second && /^(.*?)(\.\.\.?)(.*)$/.exec(text)) || [];
  const [from, to] = await Promise.all([resolve(left), right === undefined ? undefined : resolve(right)]);
  if (!from || to === '') return undefined;
  if (to) return { kind: 'git', title, from: dots === '...' ? await mergeBase(git, from, to) : from, to };
  if (text === 'HEAD') return UNCOMMITTED;
  const fork = asWork ? await git(['merge-base', from, 'HEAD'], { accept: [0, 1] }) : from;
  if (fork === from || !fork) return { kind: 'git', title: `since ${title}`, from };
  const base = await findBase(git, from, undefined);
  if (!base || (await commitOf(git, base)) === from) return rangeOfBranch(workspace, text);
  return { kind: 'git', title: `${title} against ${base}`, from: await mergeBase(git, base, from), to: from };
}
