import { SetupError } from '../../platform/errors.ts';
import { gitEnvironment } from '../../platform/git.ts';
import { type Env, runProcess } from '../../platform/process.ts';
import { findProgram } from '../../platform/programs.ts';
import { clip, oneLine } from '../../platform/text.ts';
import type { Repo } from '../state/records.ts';
import { addressKey, hostedName, isLocal } from './address.ts';

const GH_TIMEOUT_MS = 5 * 60_000;

export interface ForgeAccess {
  readonly repo: Repo;
  readonly env: Env;
  readonly signal: AbortSignal;
}

async function runGh({ repo, env: given, signal }: ForgeAccess, args: readonly string[], input?: string) {
  const quiet = { GH_PROMPT_DISABLED: '1', GH_NO_UPDATE_NOTIFIER: '1', NO_COLOR: '1', GH_FORCE_TTY: undefined };
  const env = { ...gitEnvironment({ cwd: repo.path, env: given, gitDir: repo.path }), ...quiet };
  const options = { cwd: repo.path, env, input, signal, timeoutMs: GH_TIMEOUT_MS };
  const { code, stdout, stderr } = await runProcess(['gh', ...args], options);
  const failure = code === 0 ? undefined : clip(oneLine(stderr.toString()), 500) || 'it did not answer';
  return { output: stdout.toString(), failure };
}

/** Runs a `gh pr` or `gh issue` command on the repository. A failure throws. */
export async function gh(access: ForgeAccess, args: readonly string[], input?: string): Promise<string> {
  const name = hostedName(access.repo.url);
  const { output, failure } = await runGh(access, [...args, ...(name ? ['--repo', name] : [])], input);
  if (failure) throw new Error(`gh ${args[0]} ${args[1]} failed: ${failure}`);
  return output;
}

export const hostOf = (url: string): string => addressKey(url).split('/', 1)[0] ?? '';

/** Whether gh can open pull requests there. Throws for a repository on GitHub that it cannot reach. */
export async function reachesForge(access: ForgeAccess): Promise<boolean> {
  const { repo, env } = access;
  const installed = Boolean(findProgram('gh', env));
  if (isLocal(repo.url)) return installed;
  const host = hostOf(repo.url);
  const isGitHub = /github|\.ghe\.com$/.test(host) || host === env.GH_HOST;
  if (!installed && !isGitHub) return false;
  if (!installed) throw new SetupError('Pull requests need gh. Install it and run gh auth login, or add --no-pr.');
  const name = hostedName(repo.url);
  // Given a web address, gh would send its request to whatever host that names.
  if (name && !isGitHub && (await runGh(access, ['auth', 'status', '--hostname', host])).failure) return false;
  const { failure } = await runGh(access, ['repo', 'view', ...(name ? [name] : []), '--json', 'name']);
  if (failure && isGitHub)
    throw new SetupError(`gh cannot reach ${repo.url} (${failure}). Run gh auth login, or add --no-pr.`);
  return !failure;
}

/** The page on which a person proposes a pushed branch, as the usual forges lay it out. */
export function proposalLink(url: string, branch: string, base: string): string {
  const path = url.replace(/^(?:[\w+]+:\/\/)?(?:[^/@]*@)?/, '').replace(/(?:\.git)?\/*$/, '');
  const site = /^https?:/.test(url)
    ? `${url.split(':', 1)[0]}://${path}`
    : `https://${path.replace(/:(\d+\/)?\/?/, '/')}`;
  const [from, to] = [encodeURIComponent(branch), encodeURIComponent(base)];
  if (hostOf(url).includes('gitlab'))
    return `${site}/-/merge_requests/new?merge_request%5Bsource_branch%5D=${from}&merge_request%5Btarget_branch%5D=${to}`;
  if (hostOf(url).includes('bitbucket')) return `${site}/pull-requests/new?source=${from}&dest=${to}`;
  return `${site}/compare/${base}...${branch}`;
}

/** An issue as the text of a prompt. */
export async function readIssue(access: ForgeAccess, number: string): Promise<string> {
  if (!findProgram('gh', access.env)) throw new SetupError('--issue needs gh. Install it and run gh auth login.');
  try {
    const { title, body } = JSON.parse(await gh(access, ['issue', 'view', number, '--json', 'title,body']));
    return `${title}\n\n${body ?? ''}`.trim();
  } catch (error) {
    throw new SetupError(
      `Cannot read issue ${number} (${(error as Error).message}). Check the number, and gh's login.`,
    );
  }
}
