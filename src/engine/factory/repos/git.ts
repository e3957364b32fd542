import type { GitOptions } from '../../platform/git.ts';
import { runGit } from '../../platform/git.ts';
import type { Env } from '../../platform/process.ts';

/** Ends a transfer that has hung. */
const TIMEOUT_MS = 2 * 3_600_000;

/** Runs git in one place and gives its output without the last line break. A failure throws. */
export type Git = (args: readonly string[], options?: GitOptions) => Promise<string>;

/** Git in `cwd`, which has to be trusted unless `gitDir` names the git directory. */
export function gitAt(cwd: string, env: Env, signal?: AbortSignal, gitDir?: string): Git {
  return async (args, options) => {
    const limits = { ...options, signal, timeoutMs: TIMEOUT_MS };
    const output = await runGit({ cwd, env, gitDir }, ['-c', 'checkout.workers=0', ...args], limits);
    return output.toString().trimEnd();
  };
}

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

/** The commit that a ref names, or an empty string if there is no such ref. */
export function commitOf(run: Git, ref: string): Promise<string> {
  return run(['rev-parse', '--quiet', '--verify', `${ref}^{commit}`], { accept: [0, 1] });
}
