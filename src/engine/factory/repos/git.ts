import type { Git } from '../../platform/git.ts';
import { gitAt } from '../../platform/git.ts';
import type { Env } from '../../platform/process.ts';

export function bareGit(path: string, env: Env, signal?: AbortSignal): Git {
  return gitAt(path, env, signal, path);
}

/**
 * Where its source is shallow, a fetch into a partial clone starts another for the parents that it misses, and that
 * one another, without end. So no fetch of Reckoner's may start one.
 */
export const NO_NESTED_FETCH: Env = { GIT_NO_LAZY_FETCH: '1' };

/** Ends the arguments of a walk through the commits that are not public yet. */
export const NOT_PUBLIC = ['--not', '--remotes=origin', '--remotes=upstream'];

export function fetchFrom(git: Git, source: string, ...rest: string[]): Promise<string> {
  const fetch = ['fetch', '--quiet', '--no-write-fetch-head', '--no-recurse-submodules', source, ...rest];
  return git(fetch, { env: NO_NESTED_FETCH });
}

/** Settings by their keys, from `git config --null --list`. A key with no value is true. */
export function parseConfig(listing: string): Map<string, string> {
  const entries = listing.split('\0').filter(Boolean);
  return new Map(entries.map((entry) => [entry.split('\n', 1)[0] ?? '', /\n(.*)/s.exec(entry)?.[1] ?? 'true']));
}

export async function configOf(git: Git): Promise<Map<string, string>> {
  return parseConfig(await git(['config', '--null', '--list']));
}

export interface Author {
  readonly name: string;
  readonly email: string;
}

export function authorVariables({ name, email }: Author): Env {
  return { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email };
}
