import type { Workspace } from '../../platform/workspace.ts';
import { askLines, markOf, type Position, readLog, readReflog } from './position.ts';

/** The difference between two commits. */
export interface Delta {
  readonly from: string;
  readonly to: string;
}

/** A move of HEAD that is somebody's work, and not git's. */
export interface OwnCommit extends Delta {
  /** What git was bringing in when it stopped for a conflict. Only the rest of the commit is work. */
  readonly bringing?: Delta;
  /** In a rebase the user's own lines are those that git brings. */
  readonly rebasing?: boolean;
}

/** More moves of HEAD than a turn makes, even with a long rebase. */
const MAX_MOVES = 1000;

/** Stands for the parent of a first commit. */
export const NO_COMMIT = '';

/**
 * The work that was committed since `start` and that HEAD now contains, oldest first. The reflog says how each commit
 * came about. Without one, a commit counts if it was made since `time` on the line that leads to HEAD.
 */
export async function findOwnCommits(
  workspace: Workspace,
  start: Position,
  end: Position,
  time: number,
): Promise<OwnCommit[]> {
  if (!end.commit) return [];
  const lines = await readReflog(workspace, MAX_MOVES);
  const known = start.reflog
    ? lines.findIndex((_, at) => markOf(lines.slice(at, at + 3)) === start.reflog)
    : lines.length;
  if (known < 0 || lines.length === 0) return madeSince(workspace, start, end.commit, time);

  /** The work in each commit that HEAD has been on. */
  const workIn = new Map<string, OwnCommit[]>();
  const work = (commit: string | undefined): OwnCommit[] => workIn.get(commit ?? '') ?? [];
  let from = start.commit ?? NO_COMMIT;
  let rebased = from;
  for (const line of lines.slice(0, known).reverse()) {
    const [to = '', , message = ''] = line.split('\t');
    const action = message.split(': ')[0] ?? '';
    const rebasing = action.endsWith('(continue)');
    const add = (bringing?: Delta): void => void workIn.set(to, [...work(from), { from, to, bringing, rebasing }]);
    const join = (...commits: (string | undefined)[]): void => void workIn.set(to, [...new Set(commits.flatMap(work))]);
    if (action.endsWith('(start)')) rebased = from;
    else if (action.endsWith('(finish)')) join(rebased, to);
    else if (action === 'commit (merge)') {
      const [merged] = await askLines(workspace, 'rev-parse', `${to}^2`);
      join(from, merged);
      workIn.set(to, [...work(to), { from, to, bringing: await mergeDelta(workspace, from, merged ?? to) }]);
    } else if (action === 'commit (cherry-pick)' || rebasing) {
      const original = await findOriginal(workspace, to, rebased);
      if (original) add({ from: `${original}^`, to: original });
      else join(from);
    } else if (/^(commit|revert|am)\b/.test(action)) add();
    else if (action === 'reset') {
      // Dropping or squashing commits is work. A reset onto other commits brings those, as a checkout does.
      const kept = from === to ? from : await findKept(workspace, from, to, message.replace(/^.* moving to /, ''));
      if (kept && kept !== from) workIn.set(to, [...work(from), { from, to: kept }]);
    } else if (/^(merge|pull)\b[^(]*$/.test(action)) {
      const [merged] = workIn.size > 0 ? await askLines(workspace, 'rev-parse', '-q', '--verify', `${to}^2`) : [];
      join(from, merged, to);
    } else if (action !== 'checkout' && !action.endsWith('(abort)')) join(from, to);
    from = to;
  }
  return work(end.commit);
}

/** The last commit before `from` that a reset to `target` did not drop. What a remote had, and rewrote, was not dropped. */
async function findKept(workspace: Workspace, from: string, to: string, target: string): Promise<string> {
  const [name = ''] = await askLines(workspace, 'rev-parse', '-q', '--verify', '--symbolic-full-name', target);
  const [forked] = name.startsWith('refs/remotes/')
    ? await askLines(workspace, 'merge-base', '--fork-point', name, from)
    : [];
  return forked ?? (await mergeDelta(workspace, from, to)).from;
}

/** What merging `other` into `commit` brings. */
export async function mergeDelta(workspace: Workspace, commit: string, other: string): Promise<Delta> {
  const [base = NO_COMMIT] = await askLines(workspace, 'merge-base', commit, other);
  return { from: base, to: other };
}

/** The commit that `copy` was picked from: git keeps its author's time and its subject. */
async function findOriginal(workspace: Workspace, copy: string, rebased: string): Promise<string | undefined> {
  const format = '--format=%H %at %s';
  const [own = ''] = await readLog(workspace, '-1', format, copy);
  const others = await readLog(workspace, `-${MAX_MOVES}`, format, '--all', ...(rebased ? [rebased] : []), `^${copy}`);
  return others.find((line) => line.slice(copy.length) === own.slice(copy.length))?.slice(0, copy.length);
}

async function madeSince(workspace: Workspace, start: Position, head: string, time: number): Promise<OwnCommit[]> {
  const range = [head, ...(start.commit ? [`^${start.commit}`] : [])];
  const lines = await readLog(
    workspace,
    `-${MAX_MOVES}`,
    '--first-parent',
    '--no-merges',
    '--format=%at %H %P',
    ...range,
  );
  return lines.reverse().flatMap((line) => {
    const [seconds, to = '', from = NO_COMMIT] = line.split(' ');
    return Number(seconds) >= Math.floor(time / 1000) ? { from, to } : [];
  });
}
