import { appendFileSync, existsSync, realpathSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import type { Language } from '../../languages/language.ts';
import { messageOf } from '../../platform/errors.ts';
import { readText } from '../../platform/files.ts';
import { count } from '../../platform/text.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { bringIncluded } from '../../worktrees/included.ts';
import { copyPackages } from '../../worktrees/packages.ts';
import { readDonor } from '../../worktrees/prepare.ts';
import { setupCommand } from '../../worktrees/setup.ts';
import { FORGE_WAITS } from '../forge/gh.ts';
import { outwaitThrown } from '../passing-errors.ts';
import { fetchBase, withRepoLock } from '../repos/clone.ts';
import { leftOut, ownCloneOf } from '../repos/own-clone.ts';
import { noteSetup } from '../repos/save.ts';
import { requireSetup } from '../repos/setup.ts';
import type { Repo } from '../state/records.ts';
import { setupVariables } from './git-settings.ts';
import { enterTask } from './sandbox.ts';
import type { TaskRun } from './task-run.ts';

interface Base {
  readonly branch: string;
  readonly commit: string;
}

async function checkOutDefault(run: TaskRun): Promise<Base> {
  // A task that is resumed before it began starts from a new fetch too.
  const since = run.database.transitions(run.id).findLast(({ to }) => to === 'pending')?.at ?? Date.now();
  const base = await run.worktree.createFresh(since, run.signal);
  const { typedIn } = run.options;
  const unseen = typedIn ? await leftOut(typedIn, run.host.env, base.branch, base.commit).catch(() => []) : [];
  for (const line of unseen) run.notice(line);
  return base;
}

async function checkOutBase(run: TaskRun, name: string): Promise<Base> {
  const { database, repo, git, options, signal } = run;
  const base = await withRepoLock(database, repo.name, () => fetchBase(git, repo, name, options.typedIn), signal);
  if (base.unpushed > 0)
    run.notice(
      `The task's branch will carry ${count(base.unpushed, 'commit')} of your ${name} that ${base.branch} on the origin lacks.`,
    );
  await run.worktree.createAt(base.commit, signal);
  return base;
}

/** Gives the task a worktree with its files in it, new or as it was left. */
export async function openWorktree(run: TaskRun): Promise<Workspace> {
  const { worktree, signal } = run;
  if (worktree.exists && run.stored('worktree')) {
    worktree.reclaim();
    return enterTask(run);
  }
  const fresh = !run.stored('start');
  run.store('worktree', undefined);
  run.move('provisioning', fresh ? `fetching ${run.repo.name}` : 'checking the branch out again', {
    worktree: worktree.root,
  });
  if (fresh) {
    const { base } = run.options;
    const { branch, commit } = await outwaitThrown(run, FORGE_WAITS, () =>
      base ? checkOutBase(run, base) : checkOutDefault(run),
    );
    run.update({ baseBranch: branch, baseCommit: commit });
  } else {
    await worktree.restore(signal);
    const notes = join(run.log.directory, 'notes');
    if (existsSync(notes)) await cp(notes, worktree.root, { recursive: true, force: false }).catch(() => {});
  }
  await worktree.addSubmodules(signal).catch((error) => run.notice(`Submodules are missing: ${messageOf(error)}`));
  worktree.reclaim();
  const workspace = await enterTask(run, fresh);
  run.store('worktree', 'checked-out');
  return workspace;
}

/** Copies what `.worktreeinclude` names, and the packages that fit. Returns the languages that need no set-up. */
async function bringFromOwnClone({ repo, host, worktree, signal }: TaskRun): Promise<Language[]> {
  const clone = ownCloneOf(repo);
  if (!clone || !existsSync(join(clone, '.git'))) return [];
  const donor = await readDonor(realpathSync(clone), host.env);
  const brought = await bringIncluded(donor, worktree.root, host.env, []);
  const copied = await copyPackages([donor], worktree.root, signal);
  keepOutOfCommits(repo, [...brought, ...copied.flatMap(({ folders }) => folders)]);
  return copied.map(({ language }) => language);
}

/** The bare clone is Reckoner's own, so its ignore file can name them. */
function keepOutOfCommits({ path }: Repo, files: readonly string[]): void {
  const file = join(path, 'info', 'exclude');
  const known = new Set(readText(file)?.split('\n'));
  const lines = files.map((name) => `/${name.replace(/[\\*?[\] ]/g, '\\$&')}`).filter((line) => !known.has(line));
  if (lines.length > 0) appendFileSync(file, `${lines.join('\n')}\n`);
}

/** Runs the set-up step, unless it has succeeded in this worktree. */
export async function prepareWorktree(run: TaskRun, workspace: Workspace): Promise<void> {
  if (run.stored('worktree') === 'prepared') return;
  const untouched = run.task.state === 'provisioning' || !run.stored('start');
  if (run.task.state !== 'provisioning') run.move('provisioning', 'repeating the set-up');
  const served = untouched ? await bringFromOwnClone(run) : [];
  const command = setupCommand(workspace, served, run.repo.setup ?? undefined);
  if (command) run.notice(`set-up: ${command}`, 'info');
  const env = command ? setupVariables(run.worktree, workspace) : {};
  await run.capturing('set-up', (onOutput) =>
    requireSetup(run.repo, workspace, command, { env, onOutput, signal: run.signal }),
  );
  if (command && untouched) await noteSetup(run.worktree, workspace);
  run.store('worktree', 'prepared');
}
