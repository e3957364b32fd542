import { cpSync, existsSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { messageOf } from '../../platform/errors.ts';
import { expandHome } from '../../platform/home.ts';
import { locateProject } from '../../platform/project.ts';
import { clip, endOf, plainText } from '../../platform/text.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { MAX_SUBJECT, wrapped } from '../../worktrees/commit.ts';
import { type Convention, readConvention, subjectOf } from '../../worktrees/convention.ts';
import { closingNothing } from '../intent/prompt.ts';
import { authorOf } from '../repos/clone.ts';
import { bareGit } from '../repos/git.ts';
import { ownCloneOf } from '../repos/own-clone.ts';
import { commitWithHooks, gitInside, type Saved, saveWork, UNFINISHED } from '../repos/save.ts';
import { signCommits, signsCommits } from '../repos/signing.ts';
import { setupConfigOf } from './git-settings.ts';
import type { TaskRun } from './task-run.ts';

const MAX_BODY = 1000;
const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg'];
const LATER_HOOKS = /^(?:post-|reference-transaction$)/;

export class HooksRefused extends Error {}

export function conventionIn({ repo, host, task }: TaskRun): Promise<Convention> {
  return readConvention(bareGit(repo.path, host.env), task.baseCommit ?? '');
}

/** The subject for the task as a whole. An issue's title names a problem, so its labels tell the type better. */
export function subjectOfTask(run: TaskRun, convention: Convention): string {
  return subjectOf(run.task.label, convention, run.stored('intent')?.issue?.type);
}

/** What the subject leaves out of what was asked. Anyone may have written an issue, so that is only named. */
function reasonFor(run: TaskRun, label: string, isCut: boolean): string {
  const intent = label === run.task.label ? run.stored('intent') : undefined;
  const text = intent && !intent.issue ? intent.text.replace(/^#+ /, '') : label;
  const rest = !isCut && text.startsWith(label) ? text.slice(label.length) : text;
  const lines = closingNothing(clip(rest.trim(), MAX_BODY)).split('\n').map(wrapped);
  return [lines.join('\n'), intent?.issue && `For ${intent.closes.join(', ')}.`].filter(Boolean).join('\n\n');
}

function messageFor(run: TaskRun, subject: string, label: string, suffix = ''): string {
  const short = clip(subject, MAX_SUBJECT).replace(/(?<=.{40}) \S*…$/, '…');
  const parts = [short + suffix, reasonFor(run, label, short !== subject), `Task: ${run.id}\n`];
  return parts.filter(Boolean).join('\n\n');
}

async function save(run: TaskRun, workspace: Workspace, message: string): Promise<Saved> {
  return saveWork(run.worktree, workspace, message, authorOf(workspace, await run.usersConfig()));
}

const labelOf = (run: TaskRun): string => run.stored('subject') ?? run.task.label;

/** Keeps the work safe on the branch, in a commit that gives way to the next one. No hook runs. */
export function commitUnfinished(run: TaskRun, workspace: Workspace): Promise<Saved> {
  const label = labelOf(run);
  return save(run, workspace, messageFor(run, `reck: ${label}`, label, UNFINISHED));
}

/** Where the hooks are that the set-up switched on, or else those that the user's own commits go through. */
async function hooksFolder(run: TaskRun, workspace: Workspace): Promise<string | undefined> {
  const { worktree, repo, host } = run;
  if (!workspace.settings.git.run_hooks) return undefined;
  const file = setupConfigOf(worktree);
  const read = ['config', '--file', file, 'core.hooksPath'];
  const bySetup = existsSync(file) && (await gitInside(worktree, workspace)(read, { accept: [0, 1] }));
  const configured = bySetup || (await run.usersConfig()).get('core.hookspath');
  if (configured) return expandHome(configured, host.userHome);
  const clone = ownCloneOf(repo);
  const own = clone && join(locateProject(clone).commonDir ?? clone, 'hooks');
  if (!own || !COMMIT_HOOKS.some((name) => existsSync(join(own, name)))) return undefined;
  // The sandbox may not see the user's clone. A hook may read the files beside it.
  const copy = join(worktree.gitDir, 'commit-hooks');
  rmSync(copy, { recursive: true, force: true });
  const wanted = (path: string): boolean => existsSync(path) && !LATER_HOOKS.test(basename(path));
  cpSync(own, copy, { recursive: true, dereference: true, filter: wanted });
  return copy;
}

/** Commits the work as the repository's own people would. Its hooks run in the sandbox, and may change the files. */
export async function commitFinished(run: TaskRun, workspace: Workspace, label = labelOf(run)): Promise<Saved> {
  const [convention, hooks] = await Promise.all([conventionIn(run), hooksFolder(run, workspace)]);
  const message = messageFor(
    run,
    label === run.task.label ? subjectOfTask(run, convention) : subjectOf(label, convention),
    label,
  );
  if (!hooks) return save(run, workspace, message);
  const before = await commitUnfinished(run, workspace);
  const attempt = async (): Promise<unknown> =>
    commitWithHooks(run.worktree, workspace, { message, hooks, signal: run.signal }).catch((error) => error);
  let failure = await attempt();
  // A hook that reformats files fails, and passes the second time.
  if (failure && (await commitUnfinished(run, workspace)).tree !== before.tree) failure = await attempt();
  if (!failure) return save(run, workspace, message);
  await commitUnfinished(run, workspace);
  run.signal.throwIfAborted();
  const said = endOf(plainText(messageOf(failure)).replace('git commit failed: ', ''), 1000);
  throw new HooksRefused(
    `The repository's commit hooks refused the work: ${said}. Mend it in the worktree and resume, or set git.run_hooks = false.`,
  );
}

/** Signs the branch if the user signs their own commits, and gives its tip. */
export async function signBranch(run: TaskRun, commit: string): Promise<string> {
  const { baseCommit } = run.task;
  const config = await run.usersConfig();
  if (!signsCommits(config)) return commit;
  const signed = await signCommits(run.git, config, baseCommit ?? '', commit);
  await run.worktree.moveBranch(run.git, signed);
  return signed;
}
