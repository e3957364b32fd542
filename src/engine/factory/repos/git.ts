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

export function fetchFrom(git: Git, source: string, ...rest: string[]): Promise<string> {
  const fetch = ['fetch', '--quiet', '--no-write-fetch-head', '--no-recurse-submodules', source, ...rest];
  return git(fetch, { env: NO_NESTED_FETCH });
}
