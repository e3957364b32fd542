import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../platform/errors.ts';
import { findProgram } from '../../platform/programs.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { runShell } from '../../worktrees/setup.ts';
import { withRepoLock } from '../repos/clone.ts';
import { handOff } from '../repos/hand-off.ts';
import type { TaskRun } from './task-run.ts';

const FOUNDRY_TIMEOUT_MS = 60 * 60_000;

/** What follows the work cannot fail the task. */
async function attempt(run: TaskRun, what: string, work: () => Promise<string | undefined>): Promise<void> {
  try {
    const said = await work();
    if (said) run.notice(said, 'info');
  } catch (error) {
    if (!run.signal.aborted) run.notice(`${what}: ${messageOf(error)}`);
  }
}

export async function closeEpic(run: TaskRun): Promise<void> {
  const epic = run.stored('epic');
  if (!epic) return;
  await attempt(run, 'The Beads issues are still open', async () => {
    const { prUrl, branch } = run.task;
    const { closeIssues } = await import('../intent/beads.ts');
    const idle = (run.stored('steps') ?? []).filter(({ status }) => status !== 'done');
    const open = epic.issues.filter((issue) => idle.some(({ label }) => label.startsWith(`${issue} `)));
    const done = epic.issues.filter((issue) => !open.includes(issue));
    if (open.length > 0) run.notice(`Left open in Beads, since nothing was changed for them: ${open.join(', ')}.`);
    if (done.length === 0) return undefined;
    await closeIssues({ cwd: epic.directory, env: run.host.env }, done, `Done in ${prUrl ?? branch}`);
    run.store('epic', undefined);
    return `Closed in Beads: ${done.join(', ')}.`;
  });
}

/** The hand-off and Foundry, once the branch is pushed. */
export async function afterPublishing(run: TaskRun, workspace: Workspace): Promise<void> {
  const { database, repo, host, signal } = run;
  const { workingDir } = database.repo(repo.name);
  if (workingDir && run.options.handOff) {
    await attempt(run, 'The working clone was left as it is', () =>
      withRepoLock(
        database,
        `${repo.name}+working`,
        () => handOff(workingDir, run.task.branch, host, run.observer),
        signal,
      ),
    );
  }
  if (!findProgram('foundry', workspace.env)) return;
  await attempt(run, 'Foundry', async () => {
    const { failure } = await run.capturing('foundry', (onOutput) =>
      runShell(workspace, 'foundry run post-feature', { signal, onOutput, timeoutMs: FOUNDRY_TIMEOUT_MS }),
    );
    if (failure && existsSync(join(workspace.project.root, 'foundry.yaml'))) throw new Error(failure);
    return failure ? undefined : 'Foundry: post-feature passed.';
  });
}
