import { join } from 'node:path';
import type { Check } from '../languages/check.ts';
import type { CheckRun } from '../languages/language.ts';
import { CHECKED_LANGUAGES, openFolder } from '../languages/registry.ts';
import type { Env } from '../platform/process.ts';
import type { Workspace } from '../platform/workspace.ts';

/** A run of a check, as a language sees it. */
export function checkRunOf(check: Check, workspace: Workspace, copy: string | undefined, scratch: string): CheckRun {
  const { env, project, confine } = workspace;
  return {
    check,
    project: openFolder(project.root, env),
    mainRoot: project.mainRoot,
    copy,
    env,
    scratch,
    // A task's worktree is fresh, and its toolchain may have yet to fetch the dependencies.
    mayDownload: confine !== undefined,
  };
}

export function environmentOf(run: CheckRun): Env {
  const { check, env, project, copy: root = project.root } = run;
  const { directory = '' } = check;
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
