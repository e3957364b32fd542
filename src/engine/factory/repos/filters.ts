import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../platform/errors.ts';
import { readText } from '../../platform/files.ts';
import { fieldsOf, type Git, onPaths } from '../../platform/git.ts';
import { locateProject } from '../../platform/project.ts';
import { shellQuote } from '../../platform/text.ts';
import type { Workspace } from '../../platform/workspace.ts';
import type { Repo } from '../state/records.ts';
import { bareGit, configOf } from './git.ts';
import { ownCloneOf, usersConfig } from './own-clone.ts';

// A content filter, such as git-crypt's, rewrites a file on its way into a commit and out of one. Its command may run
// files of the project's, so those of the user's clone are lent only to the git inside a task's sandbox.

const COMMANDS = ['clean', 'smudge', 'process'] as const;

export interface Filter {
  readonly name: string;
  /** By the names in `COMMANDS`. */
  readonly commands: Readonly<Record<string, string>>;
  /** Only the user's clone has it like this. */
  readonly lent: boolean;
}

export function filtersIn(config: ReadonlyMap<string, string>): string[] {
  const names = [...config].flatMap(
    ([key, command]) => (command && /^filter\.(.+)\.(clean|process)$/.exec(key)?.[1]) || [],
  );
  return [...new Set(names)];
}

function gitDirOfClone(repo: Repo): string | undefined {
  const clone = ownCloneOf(repo);
  return clone && locateProject(clone).commonDir;
}

/** A filter finds its keys and settings by asking git, so it is shown the clone's git directory. */
function asInClone(command: string, kind: string, gitDir: string): string {
  const path = kind === 'process' ? gitDir : gitDir.replaceAll('%', '%%');
  return `export GIT_DIR=${shellQuote(path)}; unset GIT_WORK_TREE GIT_INDEX_FILE; ${command}`;
}

/** The filters that a task's git has: the user's global ones, and those of their clone that they have not skipped. */
export async function filtersOf(repo: Repo, { env, settings }: Workspace): Promise<Filter[]> {
  const [users, global] = await Promise.all([usersConfig(repo, env), configOf(bareGit(repo.path, env))]);
  const gitDir = gitDirOfClone(repo) ?? '';
  const differs = (name: string): boolean =>
    COMMANDS.some((kind) => users.get(`filter.${name}.${kind}`) !== global.get(`filter.${name}.${kind}`));
  const own = filtersIn(users).filter((name) => gitDir && differs(name) && !settings.task.skip_filters.includes(name));
  return [...new Set([...own, ...filtersIn(global)])].map((name) => {
    const lent = own.includes(name);
    const commands = COMMANDS.flatMap((kind) => {
      const command = (lent ? users : global).get(`filter.${name}.${kind}`);
      if (!command) return [];
      // Git LFS writes to the repository that it is shown.
      return [[kind, lent && name !== 'lfs' ? asInClone(command, kind, gitDir) : command]];
    });
    return { name, lent, commands: Object.fromEntries(commands) };
  });
}

/** Gives the bare clone the attributes that only the user's clone has. No task can write there. */
export function copyPrivateAttributes(repo: Repo): void {
  const gitDir = gitDirOfClone(repo);
  const [text, copy] = [gitDir && readText(join(gitDir, 'info', 'attributes')), join(repo.path, 'info', 'attributes')];
  if (!gitDir || text === readText(copy)) return;
  mkdirSync(join(repo.path, 'info'), { recursive: true });
  if (text === undefined) rmSync(copy, { force: true });
  else writeFileSync(copy, text);
}

/**
 * Writes the files of a new checkout again that need a lent filter, and throws unless it gives back what is stored.
 * `inside` runs in the sandbox.
 */
export async function checkOutFiltered(inside: Git, filters: readonly Filter[]): Promise<void> {
  for (const { name } of filters.filter(({ lent }) => lent)) {
    const paths = fieldsOf(await inside(['ls-files', '-z', '--', `:(attr:filter=${name})`]));
    if (paths.length === 0) continue;
    try {
      await onPaths(inside, ['rm', '--quiet', '--cached', '--force'], paths);
      await onPaths(inside, ['checkout', '--quiet', 'HEAD'], paths);
      await onPaths(inside, ['add', '--renormalize'], paths);
      const [changed] = fieldsOf(await inside(['diff-index', '--cached', '-z', '--name-only', 'HEAD']));
      if (changed) throw new Error(`it would change ${changed}, which nobody edited`);
    } catch (error) {
      throw new Error(
        `Your clone's filter "${name}" does not work in a task (${messageOf(error)}). ` +
          `Add "${name}" to task.skip_filters for tasks that leave its files alone.`,
      );
    }
  }
}
