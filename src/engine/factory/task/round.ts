import { findInstruction } from '../../memory/instructions/standing.ts';
import { shellQuote } from '../../platform/text.ts';
import { labelOf, ordersChange, tidyLabel } from '../intent/prompt.ts';
import type { Pipeline } from '../pipeline/graph.ts';
import { freshProgress } from '../pipeline/progress.ts';
import { findVerdict, PASS_OR_FAIL } from '../pipeline/verdict.ts';
import { treeOf } from '../repos/save.ts';
import type { PastRound, Round } from '../state/documents.ts';
import { lastWords, MAX_REPLY, runAgentTurn, tail } from './agent-turn.ts';
import { briefRound, UNCHANGED } from './briefing.ts';
import { commitUnfinished } from './commits.ts';
import { type Finishing, leftInConflict } from './finish.ts';
import { whyExhausted } from './meter.ts';
import type { TaskRun } from './task-run.ts';

// A round is more work on a task whose pipeline has ended: one turn of the agent's, then the task's end all over again.

const MAX_ACCOUNT = 6000;

/** The pipeline is the first round. */
const roundNumber = (run: TaskRun): number => (run.stored('rounds')?.length ?? 0) + 2;

/** The round for what the user typed. What an earlier round has not done or posted yet stays part of it. */
export function roundOfPrompt(prompt: string, earlier?: Round): Round {
  if (!earlier) return { label: labelOf(prompt), prompt, requests: [], failures: [], conflicts: [] };
  if (earlier.said !== undefined) return { ...earlier, prompt, said: undefined };
  const label = tidyLabel(`${earlier.label}; ${labelOf(prompt)}`);
  return { ...earlier, label, prompt: `${earlier.prompt}\n\n# What the user adds\n\n${prompt}` };
}

export function beginRound(run: TaskRun, round: Round): void {
  const { state, prUrl } = run.task;
  run.store('round', round);
  // Work that was never finished still goes into the commit that is named for the task.
  if (run.stored('result') && (state === 'done' || prUrl)) run.store('subject', round.label);
  // A task that only answered a question is named for its first work.
  if (state === 'done' && !run.stored('checked')) run.update({ label: round.label });
}

/** The paragraphs of a reply that start with "Comment N:", by that number. */
export function answersIn(reply: string): Map<number, string> {
  const parts = reply.split(/^[ \t#*>-]*Comment #?(\d+)\b(?: ?\([^)\n]*\))?[*]*(?:[:.]| [-–—]|$)[*]*/im);
  const answers = new Map<number, string>();
  for (let at = 1; at < parts.length; at += 2) answers.set(Number(parts[at]), parts[at + 1]?.trim() ?? '');
  return answers;
}

/** A reviewer's words are not the user's, so they are only offered, however lasting they sound. */
function offerToMemory(run: TaskRun, { requests }: Round): void {
  for (const { author, text } of requests) {
    const lasting = findInstruction(text)?.text;
    const keep = lasting && `reckoner memory keep ${shellQuote(lasting)}`;
    if (keep) run.notice(`What ${author} asks sounds lasting. To keep it, run in your clone: ${keep}`, 'info');
  }
}

/** Files the round under those that are over. Its prompt goes, since that is kept as it was typed. */
export function closeRound(run: TaskRun, status: PastRound['status']): void {
  const round = run.stored('round');
  if (!round) return;
  const { label, said = '', failures, requests } = round;
  const past = {
    label,
    status,
    said: tail(said, MAX_ACCOUNT),
    failures,
    remarks: requests.flatMap(({ keys }) => keys),
  };
  run.store('rounds', [...(run.stored('rounds') ?? []), past]);
  run.store('round', undefined);
}

/** Runs the agent for the round, unless it has done its part. Gives why the task stops here, if it does. */
export async function runRound(
  run: TaskRun,
  { session, meter, intent }: Finishing,
  pipeline: Pipeline,
): Promise<string | undefined> {
  const round = run.stored('round');
  if (!round || round.said !== undefined) return undefined;
  const progress = run.stored('progress') ?? freshProgress(pipeline);
  const exhausted = whyExhausted(run, progress.steps);
  if (exhausted) return exhausted;
  const number = roundNumber(run);
  const id = `round_${number}`;
  const before = round.before ?? (await treeOf(run.worktree, session.workspace));
  run.store('round', { ...round, before });
  run.store('progress', { ...progress, steps: progress.steps + 1 });
  run.move('running', run.options.agent[0], { node: id, steps: progress.steps + 1 });
  run.beginStep({ node: id, label: round.label, done: number - 1, total: number });
  offerToMemory(run, round);

  const prompt = (again: boolean): string => briefRound(run, round.prompt, intent, again || Boolean(round.before));
  const { reply, error } = await runAgentTurn(run, session, meter, { id, continues: true, prompt });
  if (error) return `Round ${number} failed: ${error}.`;
  const { tree: after, commit } = await commitUnfinished(run, session.workspace);
  const said = tail(reply, MAX_REPLY).replace(
    new RegExp(`\\W*\\b${UNCHANGED}\\W*$`),
    (end) => /^[.!?]/.exec(end)?.[0] ?? '',
  );
  const answers = answersIn(said);
  // A comment may be a mere question, and so may the user's prompt. A red build is not answered by words.
  const mayAsk = round.requests.length === 0 && !ordersChange(round.prompt);
  const answered = mayAsk || answers.size > 0 || findVerdict(reply, [UNCHANGED]);
  const idle = after === before && round.conflicts.length === 0;
  const unmet = idle && (!answered || (round.failures.length > 0 && round.requests.length === 0));
  const marked = await leftInConflict(run, commit);
  if (marked) return `Round ${number} left conflict markers in ${marked}.`;

  if (after === round.gaveUpAt) {
    const ways = `Finish or undo it with resume --prompt, or push it as it is: reckoner publish ${run.id}`;
    return `The work that round ${number} gave up on is as it was${lastWords(said)}. ${ways}`;
  }

  const gaveUp = findVerdict(reply, PASS_OR_FAIL) === 'FAIL';
  const requests = round.requests.map((request, at) => ({ ...request, answer: answers.get(at + 1) ?? request.answer }));
  const halfDone = gaveUp && after !== before;
  run.store('round', { ...round, before, ...(halfDone ? { gaveUpAt: after } : { requests, said }) });
  if (!gaveUp && !unmet) {
    run.update({ node: null });
    return undefined;
  }
  // With no work to go on from, the next round starts afresh from what the pull request then asks.
  if (after === before) closeRound(run, 'failed');
  return `Round ${number} ${gaveUp ? 'gave up' : 'changed nothing'}${lastWords(said)}.`;
}
