import { gitAt } from '../../platform/git.ts';
import { type Env, runProcess } from '../../platform/process.ts';
import { findProgram } from '../../platform/programs.ts';
import { isLocal } from '../repos/address.ts';

/** Where a repository is on the web. */
export interface Site {
  readonly scheme: string;
  readonly host: string;
  /** As in `acme/shop`. */
  readonly path: string;
}

const SSH_TIMEOUT_MS = 5000;

/** People with two accounts reach one of them through an alias in their ssh config. */
async function hostBehind(alias: string, env: Env): Promise<string> {
  if (alias === 'github.com' || !findProgram('ssh', env)) return alias;
  const { stdout } = await runProcess(['ssh', '-G', '--', alias], { cwd: '/', env, timeoutMs: SSH_TIMEOUT_MS });
  return /^hostname (\S+)/m.exec(stdout.toString())?.[1] ?? alias;
}

/** The site of a git address that is not a local one. */
export async function siteOf(given: string, env: Env): Promise<Site> {
  // A short form such as `gh:acme/shop` may be one that git's insteadOf spells out.
  const spelt = /^[\w-]+:(?!\/)/.test(given) ? await gitAt('/', env)(['ls-remote', '--get-url', '--', given]) : given;
  const url = isLocal(spelt) ? given : spelt;
  const [, scheme, authority = '', path = ''] =
    /^([\w+]+):\/\/(?:[^/]*@)?([^/]+)\/(.*?)(?:\.git)?\/*$/.exec(url) ??
    /^()(?:[^/]*@)?([^:]+):\/?(.*?)(?:\.git)?\/*$/.exec(url) ??
    [];
  if (scheme === 'http' || scheme === 'https') return { scheme, host: authority.toLowerCase(), path };
  const host = await hostBehind(authority.replace(/:\d*$/, ''), env);
  return { scheme: 'https', host: host.toLowerCase().replace(/^(?:alt)?ssh\./, ''), path };
}

/** The page on which a person proposes a pushed branch, as the usual forges lay it out. */
export function proposalLink({ scheme, host, path }: Site, branch: string, base: string): string {
  const site = `${scheme}://${host}/${path}`;
  const [from, to] = [encodeURIComponent(branch), encodeURIComponent(base)];
  if (host.includes('gitlab'))
    return `${site}/-/merge_requests/new?merge_request%5Bsource_branch%5D=${from}&merge_request%5Btarget_branch%5D=${to}`;
  if (host.includes('bitbucket')) return `${site}/pull-requests/new?source=${from}&dest=${to}`;
  return `${site}/compare/${base}...${branch}`;
}
