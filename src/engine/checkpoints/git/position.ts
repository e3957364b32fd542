import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../platform/files.ts';
import { askProject } from '../../platform/git.ts';
import { type Head, readBranch, readHead } from '../../platform/head.ts';
import { clip, count } from '../../platform/text.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { type BytePath, listPaths, splitPaths } from '../paths.ts';

/** Where git stood at a checkpoint. */
export interface Position extends Head {
  /** What git has stopped in the middle of, and the commit that it is bringing in. */
  readonly pending?: { readonly kind: 'merge' | 'rebase' | 'cherry-pick'; readonly commit: string };
  /** The newest stashes, and the one that `--autostash` holds during a rebase. */
  readonly stashes?: readonly string[];
  /** The newest lines of HEAD's reflog, from which to read on. */
  readonly reflog?: string;
}

const PENDING = [
  ['merge', 'MERGE_HEAD'],
  ['rebase', 'REBASE_HEAD'],
  ['cherry-pick', 'CHERRY_PICK_HEAD'],
] as const;

/** Where git keeps the state of a rebase. */
const REBASES = ['rebase-merge', 'rebase-apply'];

export const MAX_STASHES = 10;

/** Several, since one line can repeat within a second. */
const MARK_LINES = 3;

/** The lines of git's answer. */
export async function askLines(workspace: Workspace, ...args: string[]): Promise<string[]> {
  return (await askProject(workspace, args)).toString().split('\n').filter(Boolean);
}

export async function emptyTree(workspace: Workspace): Promise<string> {
  return (await askLines(workspace, 'hash-object', '-t', 'tree', '/dev/null')).join();
}

/** A log, without the signatures that the user's settings may ask for. */
export function readLog(workspace: Workspace, ...args: string[]): Promise<string[]> {
  return askLines(workspace, 'log', '--no-show-signature', ...args, '--');
}

/** HEAD's reflog, newest first: the commit, the time and git's account of the move, with tabs between. */
export function readReflog(workspace: Workspace, lines: number): Promise<string[]> {
  return readLog(workspace, '-g', `-${lines}`, '--date=unix', '--format=%H%x09%gd%x09%gs', 'HEAD');
}

export async function readPosition(workspace: Workspace): Promise<Position> {
  const { gitDir, commonDir = '' } = workspace.project;
  if (!gitDir) return {};
  // Refs in a table have no files that would show whether git is worth asking.
  const mayExist = (directory: string, name: string): boolean =>
    existsSync(join(directory, name)) || existsSync(join(commonDir, 'reftable'));
  // Git leaves REBASE_HEAD behind when a rebase is over.
  const isRebasing = REBASES.some((name) => existsSync(join(gitDir, name)));
  const operations = PENDING.filter(([kind, name]) => (kind === 'rebase' ? isRebasing : mayExist(gitDir, name)));
  const [head, reflog, stashes, pending] = await Promise.all([
    readHead(workspace),
    readReflog(workspace, MARK_LINES),
    mayExist(commonDir, 'logs/refs/stash') ? readLog(workspace, '-g', `-${MAX_STASHES}`, '--format=%H', 'stash') : [],
    Promise.all(
      operations.map(async ([kind, name]) => {
        const [commit] = await askLines(workspace, 'rev-parse', '-q', '--verify', name);
        return commit ? { kind, commit } : undefined;
      }),
    ),
  ]);
  const autostashes = REBASES.flatMap((name) => readText(join(gitDir, name, 'autostash'))?.trim() || []);
  const branch = head.commit ? head.branch : readBranch(workspace.project);
  return {
    ...head,
    branch,
    pending: pending.find(Boolean),
    stashes: [...stashes, ...autostashes],
    reflog: markOf(reflog),
  };
}

/** Stands for the point of a reflog at which these lines begin. Commit messages are not stored. */
export function markOf(lines: readonly string[]): string {
  return lines
    .slice(0, MARK_LINES)
    .map((line) => line.split('\t', 2).join(' '))
    .join(' ');
}

/** `then`, with the name that its branch has now if that is the one checked out. */
export async function followRename(
  workspace: Workspace,
  then: Position | undefined,
  now: Position,
): Promise<Position | undefined> {
  if (!then?.branch || !now.branch || then.branch === now.branch) return then;
  const moves = await readLog(workspace, '-g', '--format=%gs', `refs/heads/${now.branch}`);
  const isRenamed = moves.some((move) => move.startsWith(`Branch: renamed refs/heads/${then.branch} to `));
  return isRenamed ? { ...then, branch: now.branch } : then;
}

/** The paths whose changes a stash holds, untracked files included. */
export async function pathsInStash(workspace: Workspace, stash: string): Promise<BytePath[]> {
  const lists = await Promise.all([
    askProject(workspace, ['diff-tree', '-r', '-z', '--name-only', `${stash}^1`, stash]),
    askProject(workspace, ['ls-tree', '-r', '-z', '--name-only', `${stash}^3`]),
  ]);
  return lists.flatMap(splitPaths);
}

/** The paths whose changes have been put into a stash since `then`, and are still there. */
export async function stashedSince(
  workspace: Workspace,
  then: Position | undefined,
  { stashes = [] }: Position,
): Promise<Set<BytePath>> {
  const added = then ? stashes.filter((stash) => !then.stashes?.includes(stash)) : [];
  return new Set((await Promise.all(added.map((stash) => pathsInStash(workspace, stash)))).flat());
}

/** Why files of a checkpoint taken at `then` do not belong in the work tree `now`, if they do not. */
export function whyElsewhere(then: Position | undefined, now: Position): string | undefined {
  if (!then || (!then.commit && !then.branch) || (!now.commit && !now.branch)) return undefined;
  if (now.pending && now.pending.commit !== then.pending?.commit) {
    return `git is in the middle of a ${now.pending.kind}. Finish or abort it first, or add --force.`;
  }
  if (then.branch === now.branch) return undefined;
  const name = ({ branch }: Position): string => (branch ? `branch ${branch}` : 'a detached HEAD');
  const way = then.branch ? `git switch ${then.branch}` : `git switch --detach ${then.commit?.slice(0, 7)}`;
  return `that checkpoint is of ${name(then)}, and you are on ${name(now)}. Run ${way} first, or add --force to apply it here.`;
}

/** A sentence that names the commits whose changes a return to `then` would take out of the files. */
export async function describeCommitsSince(
  workspace: Workspace,
  then: Position | undefined,
  now: Position,
): Promise<string | undefined> {
  if (!then?.commit || !now.commit || then.commit === now.commit) return undefined;
  const commits = await readLog(workspace, '--format=%h %s', `${then.commit}..${now.commit}`);
  if (commits.length === 0) return undefined;
  const named = listPaths(
    commits.map((line) => clip(line, 60)),
    10,
  );
  return `Going back takes the changes of ${count(commits.length, 'commit')} out of the files, but not out of git: ${named}.`;
}
