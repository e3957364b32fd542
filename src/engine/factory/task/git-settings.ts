import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Argv, Env } from '../../platform/process.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { authorOf } from '../repos/clone.ts';
import { filtersOf } from '../repos/filters.ts';
import { usersConfig } from '../repos/own-clone.ts';
import type { Worktree } from '../repos/worktree.ts';

// The bare clone's config is read-only to a task, since the git that runs outside the sandbox obeys it. So a task's
// own settings are in files that only its commands are pointed at.

/** What the project's set-up asked `git config` to store. */
export const setupConfigOf = ({ gitDir }: Worktree): string => join(gitDir, 'setup-config');

const quoted = (text: string): string => `"${text.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n')}"`;

async function writeSettings(worktree: Worktree, workspace: Workspace): Promise<void> {
  const { repo } = worktree;
  const [users, applied] = await Promise.all([usersConfig(repo, workspace.env), filtersOf(repo, workspace)]);
  const { name, email } = authorOf(workspace, users);
  // Where a filter fails and is not required, git commits the file as it is. A required one has to work both ways.
  const filters = applied.flatMap((filter) => [
    `[filter ${quoted(filter.name)}]\nrequired = true`,
    ...Object.entries({ smudge: 'cat', ...filter.commands }).map(([kind, command]) => `${kind} = ${quoted(command)}`),
  ]);
  const sections = [
    `[include]\npath = ${quoted(setupConfigOf(worktree))}`,
    `[user]\nname = ${quoted(name)}\nemail = ${quoted(email)}`,
    ...filters,
  ];
  worktree.writeOwn('task-config', `${sections.join('\n')}\n`);
}

/** Gives the commands of a worktree the user's name, their filters and the set-up's settings, and has them sign nothing. */
export async function withGitSettings(worktree: Worktree, workspace: Workspace): Promise<Workspace> {
  await writeSettings(worktree, workspace);
  const here = `includeIf.gitdir:${worktree.gitDir.replace(/[\\*?[]/g, '\\$&')}.path`;
  const settings = { [here]: join(worktree.gitDir, 'task-config'), 'commit.gpgsign': 'false', 'tag.gpgsign': 'false' };
  const { confine } = workspace;
  // This is how git passes on its own `-c`. Agents withhold variables with KEY in the name, so GIT_CONFIG_KEY_0 is lost.
  const word = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;
  const own = Object.entries(settings).map(([key, value]) => `${word(key)}=${word(value)}`);
  const inform = (command: Argv, env: Env): Argv => {
    // A sandbox withholds the settings that came in the environment.
    const given = confine ? [] : (env.GIT_CONFIG_PARAMETERS ?? []);
    return ['env', `GIT_CONFIG_PARAMETERS=${[given, own].flat().join(' ').trim()}`, ...command];
  };
  // With confinement switched off, it is still a task's workspace, whose files the agent controls.
  return {
    ...workspace,
    confine(command, where) {
      const informed = inform(command, where.env);
      return confine ? confine(informed, where) : informed;
    },
  };
}

/** Stands before git while the set-up runs. What `git config` cannot store in the clone, it stores for this task. */
const GIT_FOR_SETUP = `#!/bin/sh
here=\${0%/*}
PATH=$(printf '%s\\n' "$PATH" | tr : '\\n' | grep -vxF "$here" | paste -sd: -)
[ "$1" = config ] && [ "$(git rev-parse --absolute-git-dir 2>/dev/null)" = "\${here%/*}" ] || exec git "$@"
[ -w "$(git rev-parse --git-common-dir)" ] && exec git "$@"
git "$@" 2>/dev/null
status=$?
[ $status -gt 1 ] || exit $status
shift
for word; do
  shift
  case $word in --local | --worktree | --global) ;; *) set -- "$@" "$word" ;; esac
done
export GIT_CONFIG="\${here%/*}/setup-config"
exec git config "$@"
`;

/** The variables with which a `prepare` script can switch git's hooks on. */
export function setupVariables({ gitDir }: Worktree, { env }: Workspace): Env {
  const folder = join(gitDir, 'bin');
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  writeFileSync(join(folder, 'git'), GIT_FOR_SETUP, { mode: 0o755 });
  return { PATH: `${folder}${delimiter}${env.PATH}` };
}
