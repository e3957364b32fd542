import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { SetupError } from '../../platform/errors.ts';
import { readText } from '../../platform/files.ts';
import type { Git } from '../../platform/git.ts';
import { gitAt } from '../../platform/git.ts';
import { locateProject } from '../../platform/project.ts';
import type { Workspace } from '../../platform/workspace.ts';
import type { Repo } from '../state/records.ts';
import { bareGit } from './git.ts';
import { ownCloneOf, parseConfig, usersConfig } from './own-clone.ts';

// A content filter, such as git-crypt's, rewrites a file on its way into a commit. Where it is not set up, git commits
// the file as it is and says nothing.

export function filtersIn(config: ReadonlyMap<string, string>): string[] {
  const names = [...config].flatMap(
    ([key, command]) => (command && /^filter\.(.+)\.(clean|process)$/.exec(key)?.[1]) || [],
  );
  return [...new Set(names)];
}

/** The settings that a task's git has: the user's global ones, and none of their clone's. */
export async function tasksConfig(git: Git): Promise<Map<string, string>> {
  return parseConfig(await git(['config', '--null', '--list']));
}

const namedIn = (attributes: string): string[] =>
  [...attributes.replace(/^\s*#.*/gm, '').matchAll(/\sfilter=(\S+)/g)].map(([, name = '']) => name);

/** The attributes that only the user's clone has. */
function privateAttributes(repo: Repo): string | undefined {
  const clone = ownCloneOf(repo);
  const file = clone && join(locateProject(clone).commonDir ?? clone, 'info', 'attributes');
  return file && existsSync(file) ? file : undefined;
}

async function appliedFilters(repo: Repo, git: Git): Promise<string[]> {
  const file = privateAttributes(repo);
  const unseen = namedIn((file && readText(file)) ?? '');
  return filtersIn(await tasksConfig(git)).filter((name) => !unseen.includes(name));
}

/** Throws if the user's clone puts files through a filter that a task would not. */
export async function refuseMissingFilters(repo: Repo, { env, settings }: Workspace): Promise<void> {
  const clone = ownCloneOf(repo);
  const own = clone ? filtersIn(await usersConfig(repo, env)) : [];
  if (!clone || own.length === 0) return;
  const handled = [...(await appliedFilters(repo, bareGit(repo.path, env))), ...settings.task.skip_filters];
  const missing = own.filter((name) => !handled.includes(name));
  if (missing.length === 0) return;
  const search = ['grep', '--no-color', '--no-line-number', '-h', 'filter=', '--', ':(glob)**/.gitattributes'];
  const file = privateAttributes(repo);
  const attributes = `${await gitAt(clone, env)(search, { accept: [0, 1] })}\n${(file && readText(file)) ?? ''}`;
  const name = namedIn(attributes).find((each) => missing.includes(each));
  if (!name) return;
  throw new SetupError(
    `Your clone puts files through the filter "${name}", which a task cannot, so it would commit them unfiltered. ` +
      `Set the filter up in your global git config, or add "${name}" to task.skip_filters for tasks that leave those files alone.`,
  );
}

/** The first of `paths` that needs a filter which tasks lack, by the attributes of any of these commits. */
export async function findUnfiltered(
  repo: Repo,
  git: Git,
  commits: readonly string[],
  paths: readonly string[],
): Promise<{ path: string; filter: string } | undefined> {
  const applied = await appliedFilters(repo, git);
  const file = privateAttributes(repo);
  const config = file ? ['-c', `core.attributesFile=${file}`] : [];
  const scratch = await mkdtemp(join(repo.path, 'attributes-'));
  const env = { GIT_INDEX_FILE: join(scratch, 'index') };
  const input = paths.map((path) => `${path}\0`).join('');
  try {
    for (const commit of commits) {
      await git(['read-tree', commit], { env });
      const listing = await git([...config, 'check-attr', '--cached', '--stdin', '-z', 'filter'], { env, input });
      for (const [, path = '', filter = ''] of listing.matchAll(/([^\0]*)\0filter\0([^\0]*)\0/g))
        if (!/^(unspecified|unset|set|)$/.test(filter) && !applied.includes(filter)) return { path, filter };
    }
    return undefined;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
