import { join } from 'node:path';
import type { Check } from '../languages/check.ts';
import type { CheckRun } from '../languages/language.ts';
import { CHECKED_LANGUAGES, openFolder } from '../languages/registry.ts';
import type { Env } from '../platform/process.ts';
import type { Workspace } from '../platform/workspace.ts';

/** The environment of a check that runs in `root`, which is the project or a copy of it. */
export function environmentOf(check: Check, workspace: Workspace, root: string, scratch: string): Env {
  const { directory = '' } = check;
  const { env, project, confine } = workspace;
  const run: CheckRun = {
    check,
    project: openFolder(project.root, env),
    copy: root === project.root ? undefined : root,
    env,
    scratch,
    // A task's worktree is fresh, and its toolchain may have yet to fetch the dependencies.
    mayDownload: confine !== undefined,
  };
  return {
    ...env,
    // Keeps runners from watching, asking and writing snapshots.
    CI: 'true',
    PATH: openFolder(root, env, directory).searchPath(),
    PWD: join(root, directory),
    RECKONER_REPO_ROOT: root,
    ...Object.assign({}, ...CHECKED_LANGUAGES.map(({ checking }) => checking.environment?.(run))),
    ...check.env,
  };
}
