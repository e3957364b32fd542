import { SetupError } from '../../platform/errors.ts';
import { gitEnvironment } from '../../platform/git.ts';
import { parseObject } from '../../platform/json.ts';
import { type Env, runProcess } from '../../platform/process.ts';
import { findProgram } from '../../platform/programs.ts';
import { clip, oneLine } from '../../platform/text.ts';
import { type FirstWaits, outwait, type Waiter } from '../passing-errors.ts';
import { isLocal } from '../repos/address.ts';
import { type Site, siteOf } from './site.ts';

const GH_TIMEOUT_MS = 5 * 60_000;
/** GitHub asks for a minute at least after a rate limit. */
export const FORGE_WAITS: FirstWaits = { rateLimitMs: 60_000, serverErrorMs: 2000 };

/** A repository, as gh is asked about it. */
export interface Forge extends Waiter {
  readonly url: string;
  readonly env: Env;
}

/** Gh runs outside any repository, so that it cannot pick another remote than the one that is meant. */
function runGh(forge: Forge, args: readonly string[], input?: string, maxOutput?: number) {
  const quiet = { GH_PROMPT_DISABLED: '1', GH_NO_UPDATE_NOTIFIER: '1', NO_COLOR: '1' };
  const unset = { GH_FORCE_TTY: undefined, CLICOLOR_FORCE: undefined, GH_REPO: undefined };
  const env = { ...gitEnvironment({ cwd: '/', env: forge.env }), ...quiet, ...unset };
  const options = { cwd: '/', env, input, maxOutput, signal: forge.signal, timeoutMs: GH_TIMEOUT_MS };
  return outwait(forge, FORGE_WAITS, async () => {
    const { code, stdout, stderr } = await runProcess(['gh', ...args], options);
    const failure = code === 0 ? undefined : clip(oneLine(stderr.toString()), 500) || 'it did not answer';
    return { output: stdout.toString(), failure };
  });
}

/** Runs gh, and gives at most the last `maxOutput` bytes of what it printed. A failure throws. */
export async function gh(forge: Forge, args: readonly string[], input?: string, maxOutput?: number): Promise<string> {
  const { output, failure } = await runGh(forge, args, input, maxOutput);
  if (failure) throw new Error(`gh ${args[0]} ${args[1]} failed: ${failure}`);
  return output;
}

const nameOf = ({ host, path }: Site): string => `${host}/${path}`;

/** The flag that names the repository to a `gh pr` or `gh issue` command. */
export async function repoFlag({ url, env }: Forge): Promise<string[]> {
  return isLocal(url) ? [] : ['--repo', nameOf(await siteOf(url, env))];
}

/** Whether gh can open pull requests there. Throws for a repository on GitHub that it cannot reach. */
export async function reachesForge(forge: Forge): Promise<boolean> {
  const { url, env } = forge;
  const installed = Boolean(findProgram('gh', env));
  if (isLocal(url)) return installed;
  const site = await siteOf(url, env);
  const isGitHub = /github|\.ghe\.com$/.test(site.host) || site.host === env.GH_HOST;
  if (!installed && !isGitHub) return false;
  if (!installed) throw new SetupError('Pull requests need gh. Install it and run gh auth login, or add --no-pr.');
  // Gh would send its request to whatever host the address names.
  if (!isGitHub && (await runGh(forge, ['auth', 'status', '--hostname', site.host])).failure) return false;
  const { failure } = await runGh(forge, ['repo', 'view', nameOf(site), '--json', 'name']);
  if (failure && isGitHub)
    throw new SetupError(`gh cannot reach ${url} (${failure}). Run gh auth login, or add --no-pr.`);
  return !failure;
}

export interface PullRequestFacts {
  readonly state?: 'OPEN' | 'CLOSED' | 'MERGED';
  readonly body?: string;
}

export async function viewPullRequest(forge: Forge, url: string): Promise<PullRequestFacts> {
  return parseObject(await gh(forge, ['pr', 'view', url, '--json', 'state,body'])) ?? {};
}

export interface Issue {
  /** Its title and its body, as a prompt. */
  readonly text: string;
  /** The type of conventional commit that its labels call for. */
  readonly type?: string;
}

const TYPES_BY_LABEL = Object.entries({
  fix: /\b(?:bug|regression|defect)\b/i,
  feat: /\b(?:enhancement|feature)\b/i,
  docs: /\bdoc(?:s|umentation)\b/i,
});

export async function readIssue(forge: Forge, number: string): Promise<Issue> {
  if (!findProgram('gh', forge.env)) throw new SetupError('--issue needs gh. Install it and run gh auth login.');
  try {
    const view = ['issue', 'view', number, '--json', 'title,body,labels', ...(await repoFlag(forge))];
    const { title, body, labels } = JSON.parse(await gh(forge, view));
    const names = ((labels ?? []) as { name: string }[]).map(({ name }) => name).join();
    const [type] = TYPES_BY_LABEL.find(([, pattern]) => pattern.test(names)) ?? [];
    return { text: `${title}\n\n${body ?? ''}`.replaceAll('\r\n', '\n').trim(), type };
  } catch (error) {
    throw new SetupError(
      `Cannot read issue ${number} (${(error as Error).message}). Check the number, and gh's login.`,
    );
  }
}
