import { existsSync } from 'node:fs';
import type { SimpleGit } from 'simple-git';
import { gitAt, openGit } from '../../platform/git.ts';
import { hasCockpit } from '../../platform/presence.ts';
import type { Workspace } from '../../platform/workspace.ts';
import type { TaskObserver } from '../task/events.ts';
import { remoteRef } from './clone.ts';

async function reasonToStay(git: SimpleGit, home: string, directory: string): Promise<string | undefined> {
  if (hasCockpit(home, directory)) return 'a cockpit is open there';
  const status = await git.status(['--untracked-files=normal']);
  if (!status.isClean()) return 'it has uncommitted work';
  return status.detached ? 'it is on no branch' : undefined;
}

/** Brings a pushed branch to the user's clone, and checks it out unless that would disturb them. Says what it did. */
export async function handOff(
  directory: string,
  branch: string,
  { env, home }: Workspace,
  { signal, queues }: Pick<TaskObserver, 'signal' | 'queues'>,
): Promise<string> {
  if (!existsSync(directory)) throw new Error(`${directory} is gone. Set another with: reckoner repo set-working-dir`);
  const refspec = `+refs/heads/${branch}:${remoteRef(branch)}`;
  await gitAt(directory, env, signal)(['fetch', '--quiet', '--no-write-fetch-head', 'origin', refspec]);
  const git = await openGit({ cwd: directory, env }, signal);
  const { all: branches } = await git.branchLocal();
  if (!branches.includes(branch)) await git.branch([branch, remoteRef(branch)]);
  const reason = queues ? 'the task ran in the background' : await reasonToStay(git, home, directory);
  if (reason) return `Fetched the branch into ${directory}, but did not check it out: ${reason}.`;
  await git.checkout(['--no-overwrite-ignore', branch, '--']);
  // A later round adds to a branch that the clone has.
  await git.merge(['--ff-only', '--no-overwrite-ignore', remoteRef(branch)]);
  return `Checked the branch out in ${directory}.`;
}
