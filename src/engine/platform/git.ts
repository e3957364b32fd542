import type { SimpleGit } from 'simple-git';
import { type Confine, type Env, type ProcessOptions, runProcess } from './process.ts';
import type { Workspace } from './workspace.ts';

/**
 * Every git that Reckoner starts gets its environment here. Ordinary work, such as status or switching a branch, goes
 * through `openGit`, which is simple-git. `runGit` is for what that cannot do: plumbing that reads stdin or prints
 * bytes, a call that a key waits for, and transfers, which must end together with their ssh and never prompt.
 */
export interface GitContext {
  readonly cwd: string;
  /** The user's environment. */
  readonly env: Env;
  /** Name it wherever `cwd` is not to be trusted, so that git does not look for a repository there. */
  readonly gitDir?: string;
  readonly commonDir?: string;
  /** Leaves out the user's and the system's configuration, for a repository of Reckoner's own. */
  readonly isolated?: boolean;
  readonly confine?: Confine;
}

export interface GitOptions
  extends Pick<ProcessOptions, 'input' | 'signal' | 'timeoutMs' | 'onStart' | 'onOutput' | 'maxOutput'> {
  /** Exit codes that are answers, not failures. Only 0 by default. */
  readonly accept?: readonly number[];
  /** Variables for this one call, such as `GIT_INDEX_FILE`. */
  readonly env?: Env;
  /** Runs the repository's hooks, for a commit or a merge that is made in the user's name. */
  readonly hooks?: boolean;
}

/** Git ended with a code that was no answer. */
export class GitFailure extends Error {
  /** `said` is git's own account, with whatever its hooks printed. */
  constructor(
    verb: string,
    readonly exitCode: number | null,
    readonly said: string,
  ) {
    super(`git ${verb} failed: ${said || `exit code ${exitCode}`}`);
  }
}

/** Inherited from a git hook or alias, these would point every command at the caller's repository. */
const REDIRECTS = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|NAMESPACE)$/;

const NO_HOOKS = 'core.hooksPath=/dev/null';

/** An agent can write hooks and name a file monitor, so neither runs. Nor does git's own upkeep delay anything. */
const CONFIG = [NO_HOOKS, 'core.fsmonitor=false', 'maintenance.auto=false'];

const ISOLATION = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1', GIT_ATTR_NOSYSTEM: '1' };

/** The user's environment, for any program that may run git itself. */
export function withoutRedirects(env: Env): Env {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !REDIRECTS.test(name)));
}

export function gitEnvironment({ env, gitDir, commonDir, isolated }: GitContext): Env {
  return {
    // A transfer that has stood still for five minutes has hung.
    GIT_HTTP_LOW_SPEED_LIMIT: '1',
    GIT_HTTP_LOW_SPEED_TIME: '300',
    ...(isolated ? { PATH: env.PATH, ...ISOLATION } : withoutRedirects(env)),
    ...(gitDir && { GIT_DIR: gitDir }),
    ...(commonDir && { GIT_COMMON_DIR: commonDir }),
    GIT_TERMINAL_PROMPT: '0',
    // A status must not hold the index lock against the user's own commit.
    GIT_OPTIONAL_LOCKS: '0',
  };
}

/** Runs git and returns its raw output. Any exit code outside `accept` throws. */
export async function runGit(context: GitContext, args: readonly string[], options: GitOptions = {}): Promise<Buffer> {
  const { cwd, confine } = context;
  const env = { ...gitEnvironment(context), ...options.env };
  const config = CONFIG.flatMap((setting) => (options.hooks && setting === NO_HOOKS ? [] : ['-c', setting]));
  // Git ends by itself, and killing it would leave its locks behind. In a sandbox it may be running a task's filters.
  const how = { ...options, cwd, env, confine, untethered: !confine };
  const { code, stdout, stderr } = await runProcess(['git', ...config, ...args], how);
  if (code !== null && (options.accept ?? [0]).includes(code)) return stdout;
  const verb = args.find((word, at) => !word.startsWith('-') && !/^-[cC]$/.test(args[at - 1] ?? ''));
  throw new GitFailure(verb ?? args[0] ?? '', code, stderr.toString().trim());
}

/** Asks the project's repository something. A question that it cannot answer gives no output. */
export function askProject(workspace: Workspace, args: readonly string[]): Promise<Buffer> {
  return runGit(projectRepository(workspace), args, { accept: [0, 1, 128], env: { GIT_NO_LAZY_FETCH: '1' } });
}

/** The project's repository, as it was found at the start. */
export function projectRepository({ project: { root, gitDir, commonDir }, env }: Workspace): GitContext {
  return { cwd: root, env, gitDir, commonDir };
}

export async function openGit(context: Omit<GitContext, 'confine'>, signal?: AbortSignal): Promise<SimpleGit> {
  const { simpleGit } = await import('simple-git');
  const env = gitEnvironment(context);
  return simpleGit({
    baseDir: context.cwd,
    abort: signal,
    config: CONFIG,
    // Its default also starts a timer as git exits, which keeps a command alive for 50 ms.
    completion: { onClose: true, onExit: false },
    allowConfig: CONFIG.map((setting) => setting.slice(0, setting.indexOf('='))),
    allowEnvironment: Object.keys(env),
  }).env(env);
}

/** Ends a transfer that has hung. */
const TIMEOUT_MS = 2 * 3_600_000;

/** Runs git in one place and gives its output without the last line break. A failure throws. */
export type Git = (args: readonly string[], options?: GitOptions) => Promise<string>;

/** Git in `cwd`, which has to be trusted unless `gitDir` names the git directory. */
export function gitAt(cwd: string, env: Env, signal?: AbortSignal, gitDir?: string): Git {
  return async (args, options) => {
    const limits = { signal, timeoutMs: TIMEOUT_MS, ...options };
    const output = await runGit({ cwd, env, gitDir }, ['-c', 'checkout.workers=0', ...args], limits);
    return output.toString().trimEnd();
  };
}

/** The commit that a ref names, or an empty string if there is no such ref. */
export function commitOf(run: Git, ref: string): Promise<string> {
  return run(['rev-parse', '--quiet', '--verify', `${ref}^{commit}`], { accept: [0, 1] });
}

/** The fields of output that `-z` asked for. */
export const fieldsOf = (output: string): string[] => output.split('\0').filter(Boolean);

/** Has git read these paths from stdin, each as it is spelt and never as a pattern. */
export function onPaths(
  git: Git,
  args: readonly string[],
  paths: readonly string[],
  options?: GitOptions,
): Promise<string> {
  const input = paths.map((path) => `:(literal)${path}\0`).join('');
  return git([...args, '--pathspec-from-file=-', '--pathspec-file-nul'], { ...options, input });
}
