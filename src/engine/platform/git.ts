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

export interface GitOptions extends Pick<ProcessOptions, 'input' | 'signal' | 'timeoutMs'> {
  /** Exit codes that are answers, not failures. Only 0 by default. */
  readonly accept?: readonly number[];
  /** Variables for this one call, such as `GIT_INDEX_FILE`. */
  readonly env?: Env;
}

/** Inherited from a git hook or alias, these would point every command at the caller's repository. */
const REDIRECTS = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|NAMESPACE)$/;

/** An agent can write hooks and name a file monitor, so neither runs. Nor does git's own upkeep delay anything. */
const CONFIG = ['core.hooksPath=/dev/null', 'core.fsmonitor=false', 'maintenance.auto=false'];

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
  const config = CONFIG.flatMap((setting) => ['-c', setting]);
  // Git ends by itself, and killing it would leave its locks behind. In a sandbox it may be running a task's filters.
  const how = { ...options, cwd, env, confine, untethered: !confine };
  const { code, stdout, stderr } = await runProcess(['git', ...config, ...args], how);
  if (code !== null && (options.accept ?? [0]).includes(code)) return stdout;
  const verb = args.find((word, at) => !word.startsWith('-') && !/^-[cC]$/.test(args[at - 1] ?? ''));
  throw new Error(`git ${verb ?? args[0]} failed: ${stderr.toString().trim() || `exit code ${code}`}`);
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
    allowConfig: CONFIG.map((setting) => setting.slice(0, setting.indexOf('='))),
    allowEnvironment: Object.keys(env),
  }).env(env);
}
