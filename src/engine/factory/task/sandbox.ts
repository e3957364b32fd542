import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { agentStatePaths } from '../../agents/registry.ts';
import { withoutRedirects } from '../../platform/git.ts';
import { locateProject } from '../../platform/project.ts';
import { loadSettings } from '../../platform/settings/load.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { confineTask } from '../confine/confine.ts';
import { checkOutFiltered, filtersOf } from '../repos/filters.ts';
import { gitInside } from '../repos/save.ts';
import type { Worktree } from '../repos/worktree.ts';
import { withGitSettings } from './git-settings.ts';
import type { TaskRun } from './task-run.ts';

const PROJECT_CONFIG = join('.reckoner', 'config.toml');

/** The workspace in which everything of a worktree's runs confined. */
export async function enterWorktree(
  host: Workspace,
  worktree: Worktree,
  agentState: readonly string[] = [],
  settingsRoot = worktree.root,
): Promise<Workspace> {
  const { root: cwd, project } = worktree;
  const env = { ...withoutRedirects(host.env), PWD: cwd };
  const workspace = await confineTask(
    { ...host, cwd, env, project, settings: loadSettings(host.home, settingsRoot) },
    agentState,
  );
  return withGitSettings(worktree, workspace);
}

/** The project's settings are those that the task started with, whatever the agent has since done to their file. */
export async function enterTask(run: TaskRun, untouched = false): Promise<Workspace> {
  const { host, repo, worktree, options, log, id } = run;
  const [live, kept] = [join(worktree.root, PROJECT_CONFIG), join(log.directory, 'start')];
  if (untouched && existsSync(live)) cpSync(live, join(kept, PROJECT_CONFIG), { dereference: true });
  const clones = [repo.localDir, repo.workingDir].flatMap((path) =>
    path && existsSync(path) ? locateProject(path).mainRoot : [],
  );
  const marked = { ...host, clones, env: { ...host.env, RECKONER_TASK_ID: id } };
  const agentState = agentStatePaths(options.agent, host, options.agentName);
  const workspace = await worktree.onBranch(() =>
    enterWorktree(marked, worktree, agentState, untouched ? worktree.root : kept),
  );
  const justCheckedOut = !run.stored('worktree');
  if (justCheckedOut) await checkOutFiltered(gitInside(worktree, workspace), await filtersOf(repo, workspace));
  return workspace;
}
