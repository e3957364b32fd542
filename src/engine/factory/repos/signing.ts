import { messageOf } from '../../platform/errors.ts';
import type { Git } from '../../platform/git.ts';
import { NOT_PUBLIC } from './git.ts';

const FIELDS = ['%H', '%T', '%P', '%an', '%ae', '%aI', '%cn', '%ce', '%cI'].join('%n');

export const signsCommits = (config: ReadonlyMap<string, string>): boolean =>
  /^(true|yes|on|1)$/i.test(config.get('commit.gpgsign') ?? '');

/**
 * Makes the commits after `base` that are not public again with the user's signature, and gives the new tip. It runs outside the sandbox,
 * which has no keys, and touches only objects. Commits that are signed already keep their ids.
 */
export async function signCommits(
  git: Git,
  config: ReadonlyMap<string, string>,
  base: string,
  tip: string,
): Promise<string> {
  const settings = [...config].filter(([key]) => /^(gpg\.|user\.signingkey$)/.test(key));
  const asUser = settings.flatMap(([key, value]) => ['-c', `${key}=${value}`]);
  const log = [
    'log',
    '-z',
    '--reverse',
    '--topo-order',
    '--no-show-signature',
    `--format=${FIELDS}`,
    `${base}..${tip}`,
    ...NOT_PUBLIC,
  ];
  const renamed = new Map<string, string>();
  for (const entry of (await git(log)).split('\0').filter(Boolean)) {
    const [id = '', tree = '', parents = '', ...people] = entry.split('\n');
    const raw = await git(['cat-file', 'commit', id]);
    const [header = ''] = raw.split('\n\n', 1);
    const newParents = parents
      .split(' ')
      .filter(Boolean)
      .map((parent) => renamed.get(parent) ?? parent);
    if (/^gpgsig/m.test(header) && newParents.join(' ') === parents) continue;
    const names = ['AUTHOR', 'COMMITTER'].flatMap((who) =>
      ['NAME', 'EMAIL', 'DATE'].map((what) => `GIT_${who}_${what}`),
    );
    const env = Object.fromEntries(names.map((name, at) => [name, people[at]]));
    const create = [...asUser, 'commit-tree', '-S', ...newParents.flatMap((parent) => ['-p', parent]), tree];
    try {
      renamed.set(id, await git(create, { env, input: `${raw.slice(header.length + 2)}\n` }));
    } catch (error) {
      throw new Error(`Your git signs its commits, and could not (${messageOf(error)}). Unlock the key, and resume.`);
    }
  }
  return renamed.get(tip) ?? tip;
}
