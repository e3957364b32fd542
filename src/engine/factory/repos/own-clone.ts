import { existsSync } from 'node:fs';
import { commitOf, gitAt } from '../../platform/git.ts';
import type { Env } from '../../platform/process.ts';
import { count } from '../../platform/text.ts';
import type { Repo } from '../state/records.ts';
import { parseConfig } from './git.ts';

// A task works in a bare clone of its own. What is particular to the user's clone is read here, and never written.

export function ownCloneOf({ localDir, workingDir }: Repo): string | undefined {
  return [localDir, workingDir].find((path) => path && existsSync(path)) ?? undefined;
}

/** The user's git settings as they hold in their clone, or without one everywhere. */
export async function usersConfig(repo: Repo, env: Env): Promise<Map<string, string>> {
  const clone = ownCloneOf(repo);
  const args = ['config', ...(clone ? [] : ['--global', '--includes']), '--null', '--show-scope', '--list'];
  const listing = await gitAt(clone ?? repo.path, env)(args, { accept: [0, 128] });
  // Those of the scope `command` are Reckoner's own.
  const entries = [...listing.matchAll(/([^\0]*)\0([^\0]*\0)/g)].filter(([, scope]) => scope !== 'command');
  return parseConfig(entries.map(([, , entry]) => entry).join(''));
}

/** What a task that starts from `commit` of the pushed `base` leaves out of the clone that it was typed in. */
export async function leftOut(clone: string, env: Env, base: string, commit: string): Promise<string[]> {
  const git = gitAt(clone, env);
  const [status, known] = await Promise.all([
    git(['status', '--porcelain=v2', '--branch', '--untracked-files=normal', '--', '.', ':!.reckoner']),
    commitOf(git, commit),
  ]);
  const branch = /^# branch\.head (.*)$/m.exec(status)?.[1] ?? '';
  const files = status.split('\n').filter((line) => line && !line.startsWith('#')).length;
  const pushed = await git(['rev-parse', `--glob=refs/remotes/*/${base}`]);
  const others = [known, ...pushed.split('\n')].filter(Boolean);
  const range = ['rev-list', '--count', 'HEAD', '--not', ...others];
  const ahead = others.length > 0 ? Number(await git(range, { accept: [0, 128] })) : 0;
  const remedy = branch.startsWith('(') ? '' : ` To build on them, add --base ${branch}`;
  return [
    ahead > 0 &&
      `The task starts from ${base} as it is pushed, without ${count(ahead, 'commit')} of your ${branch}.${remedy}`,
    files > 0 && `The task does not see the uncommitted changes to ${count(files, 'path')} in your clone.`,
  ].filter((line) => line !== false);
}

/** Says so if the user's clone is a fork's, and they have not chosen its upstream. */
export async function unusedUpstream(repo: Repo, env: Env): Promise<string | undefined> {
  if (repo.upstream || !(await usersConfig(repo, env)).has('remote.upstream.url')) return undefined;
  return (
    'Your clone has a remote named upstream. The task starts from origin and proposes its work there. ' +
    `To use the upstream from now on: reckoner repo set-upstream ${repo.name} upstream`
  );
}
