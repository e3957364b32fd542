import type { HeadlessRequest } from '../../agents/drivers/headless.ts';
import { SetupError } from '../../platform/errors.ts';
import { redact } from '../../platform/redact.ts';
import { endOf, oneLine, plainText } from '../../platform/text.ts';
import type { Session } from '../../session/session.ts';
import { passes } from '../passing-errors.ts';
import type { PipelineNode } from '../pipeline/graph.ts';
import { outwaiting } from './agent-waits.ts';
import { type Meter, StepOverBudget } from './meter.ts';
import { modelFor } from './models.ts';
import type { TaskRun } from './task-run.ts';

/** How much of the end of a step's output the context keeps. */
const MAX_RESULT = 6000;
/** The agent's last answer can be the whole result of a task, so more of it is kept. */
export const MAX_REPLY = 100_000;

export const tail = (text: string, length = MAX_RESULT): string =>
  endOf(redact(plainText(endOf(text, 4 * length))).trim(), length);

/** The end of a reply, in brackets, to go after why a step failed. */
export function lastWords(reply: string): string {
  const words = endOf(oneLine(tail(reply).replace(/\W*FAIL\W*$/, '')), 300);
  return words && ` (${words})`;
}

export interface AgentTurn {
  /** What its output is logged under. */
  readonly id: string;
  readonly node?: PipelineNode;
  /** It goes on with the task's latest conversation, if the agent still has that. */
  readonly continues: boolean;
  /** `again` after a wait, when part of the work may be there. It has to stand alone even where it `continues`. */
  prompt(again: boolean): string;
}

/** Runs the agent once, within the budgets. Only the end of the whole task throws. */
export async function runAgentTurn(
  run: TaskRun,
  session: Session,
  meter: Meter,
  { id, node, continues, prompt }: AgentTurn,
): Promise<{ reply: string; error?: string }> {
  const { agent: command, agentName } = run.options;
  const role = node?.kind === 'conditional' ? 'review' : 'build';
  const timeoutMs = node?.timeoutMs ?? session.workspace.settings.task.step_timeout_minutes * 60_000;
  const turn = { command, agentName, timeoutMs, role, model: modelFor(run, node), unattended: true } as const;
  const latest = run.stored('conversation');
  let conversation: HeadlessRequest['conversation'] = continues && latest?.agent === command[0] ? latest : {};
  try {
    const result = await outwaiting(run, id, async (onOutput, again) => {
      const attempt = () =>
        meter.within(node?.maxBudgetUsd, (signal) =>
          session.run({ ...turn, conversation, prompt: prompt(again), signal, onOutput }),
        );
      const first = await attempt();
      if (!conversation?.id || !first.error || first.reply || first.costUsd || passes(first.error)) return first;
      run.notice(`The agent could not go on with its conversation, and starts a new one: ${first.error}`, 'info');
      conversation = {};
      return attempt();
    });
    if (result.refused?.length) run.notice(`The agent's own permissions refused: ${result.refused.join(', ')}.`);
    if (result.conversation && role === 'build')
      run.store('conversation', { ...result.conversation, agent: command[0], node: id });
    return result;
  } catch (cause) {
    if (!(cause instanceof StepOverBudget || cause instanceof SetupError)) throw cause;
    return { reply: '', error: cause.message };
  }
}
