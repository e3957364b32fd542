import { messageOf } from '../../platform/errors.ts';
import { redact } from '../../platform/redact.ts';
import type { Checked, Round } from '../state/documents.ts';
import { type Caveat, describeCaveats, describeChecks, prose } from './description.ts';
import { apiOf } from './feedback.ts';
import type { TaskRun } from './task-run.ts';

/**
 * Tells the pull request of a round: an answer in each thread, and one comment for the rest. `pushed` is the commit
 * that it ended with, if it changed anything.
 */
export async function postReplies(
  run: TaskRun,
  { label, requests, said = '' }: Round,
  pushed?: { readonly commit: string; readonly checked: Checked; readonly caveats: readonly Caveat[] },
): Promise<void> {
  if (!pushed && requests.length === 0) return;
  const when = pushed ? `as of ${pushed.commit}` : 'which changed nothing';
  const answered = requests.filter(({ answer }) => answer);
  const inThreads = pushed && answered.length === 0 ? requests : answered;
  const account = answered.length > 0 ? said.split(/^[\s#*>-]*Comment #?\d/im, 1)[0]?.trim() : said;
  const summary = [
    pushed && `Pushed ${pushed.commit}, for:\n\n${prose(label)}`,
    pushed && describeCaveats(pushed.caveats),
    account &&
      (pushed || answered.length === 0) &&
      `The agent's account${pushed ? '' : `, ${when}`}:\n\n${prose(account)}`,
    ...answered.flatMap(({ thread, author, url, answer = '' }) =>
      thread ? [] : `The agent's answer to [${author}](${url}), ${when}:\n\n${prose(answer)}`,
    ),
    pushed && `Checked before the push:\n\n${describeChecks(pushed.checked)}`,
  ].filter(Boolean);
  try {
    const api = apiOf(run);
    for (const { thread, answer } of inThreads.filter((request) => request.thread)) {
      const text = answer
        ? `The agent's answer, ${when}:\n\n${prose(answer)}`
        : `The agent was given this, and pushed ${pushed?.commit}.`;
      await api.comment(redact(text), thread);
    }
    if (summary.length > 0) await api.comment(redact(summary.join('\n\n')));
  } catch (error) {
    run.signal.throwIfAborted();
    run.notice(`The round is not told on the pull request: ${messageOf(error)}`);
  }
}
