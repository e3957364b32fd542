import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { SetupError } from '../../engine/platform/errors.ts';
import { LineGatherer } from '../../engine/platform/line-gatherer.ts';
import type { Argv } from '../../engine/platform/process.ts';
import { requireProgram } from '../../engine/platform/programs.ts';
import { plainText } from '../../engine/platform/text.ts';
import type { Workspace } from '../../engine/platform/workspace.ts';
import { POLICIES } from '../../engine/session/turn-policy.ts';
import { stateDirectory } from '../../engine/verify/state.ts';
import { removeIfLanded } from '../../engine/worktrees/clean-up.ts';
import { createWorktree } from '../../engine/worktrees/create.ts';
import { freeNames, listSessions } from './records.ts';
import type { SessionOrder } from './start.ts';

const tell = (text: string): void => void process.stderr.write(plainText(text));

/** A relative path that means nothing from the worktree, such as an untracked script's, is spelt out. */
function commandFrom(command: Argv, before: string, now: string): Argv {
  const spell = (word: string): string =>
    word.includes('/') && !existsSync(resolve(now, word)) && existsSync(resolve(before, word))
      ? resolve(before, word)
      : word;
  return [spell(command[0]), ...command.slice(1).map(spell)];
}

/** It only saves time, so a failure is no reason not to start. */
async function borrowBaseline(user: Workspace, worktree: Workspace): Promise<void> {
  // Loading a session takes longer than the checkout, and a tree that was never checked has nothing to lend.
  if (!existsSync(stateDirectory(user))) return;
  const { Session } = await import('../../engine/session/session.ts');
  const [lender, borrower] = [new Session(user, POLICIES.run), new Session(worktree, POLICIES.run)];
  await borrower.checking.borrowBaseline(lender.checking).catch(() => {});
  await Promise.all([lender.dispose(), borrower.dispose()]);
}

/** Makes a worktree, with its progress on stderr, and has `start` begin the session there. */
export async function startInWorktree<T>(
  order: SessionOrder,
  base: string | undefined,
  start: (order: SessionOrder) => Promise<T>,
): Promise<T> {
  const { workspace: user, command } = order;
  requireProgram(command, user.env);
  const names = freeNames(listSessions(user.home), user.project.root, order.name);
  const output = new LineGatherer(tell);
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort(new SetupError('Interrupted. The worktree was removed again.'));
  process.once('SIGINT', interrupt);
  const { name, record, workspace, warnings, isLikeOrigin } = await createWorktree(user, {
    names,
    base,
    signal: interruption.signal,
    report: (line) => tell(`${line}\n`),
    onOutput: (chunk) => output.write(chunk, 'stderr'),
  }).finally(() => {
    process.off('SIGINT', interrupt);
    output.flush();
  });
  tell([`${name} works in ${record.root}, on ${record.branch}.`, ...warnings, ''].join('\n'));
  try {
    if (isLikeOrigin) await borrowBaseline(user, workspace);
    return await start({ ...order, name, workspace, warnings, command: commandFrom(command, user.cwd, workspace.cwd) });
  } catch (error) {
    await removeIfLanded(user.home, record, user.env);
    throw error;
  }
}
