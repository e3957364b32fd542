import type { ToolCall } from '../agents/events.ts';
import { messageOf } from '../platform/errors.ts';
import { isWithin } from '../platform/real-path.ts';
import { redact } from '../platform/redact.ts';
import { clip, firstFew } from '../platform/text.ts';
import { splitScript } from '../verify/declared/shell.ts';
import { describeFailure } from '../verify/describe.ts';
import type { Round, TurnChecks } from '../verify/turn-checks.ts';
import type { Veto } from './gate.ts';
import type { Parts } from './parts.ts';

/** What the push check needs of the turn that is running. */
export interface PushingTurn {
  readonly attended: boolean;
  /** `undefined` if the turn is not one that is checked. */
  judging(): Promise<TurnChecks | undefined>;
  /** Checkpoints the turn as it stands. `undefined` without checkpoints. */
  record(): Promise<Round | undefined>;
}

interface Objection {
  readonly cause: string;
  readonly lines: readonly string[];
  /** What the agent should do instead. */
  readonly instead: string;
}

const MAX_LINES = 8;

const unanswered = (why: string): Objection => ({
  cause: 'The checks gave no answer',
  lines: [why],
  instead: 'Tell the user, and leave the push to them.',
});

async function objectionTo(
  { verification }: Parts,
  turn: PushingTurn,
  signal: AbortSignal,
): Promise<Objection | undefined> {
  const checks = await turn.judging();
  if (!checks) return undefined;
  const round = await turn.record();
  const verdict = await checks.checkBeforePush(round, signal);
  const { failures, review } = verification;
  if (failures.length > 0) {
    return { cause: 'The checks fail', lines: failures.map(describeFailure), instead: 'Fix that first.' };
  }
  if (review.length > 0) {
    const lines = review.map(({ summary }) => summary);
    return {
      cause: 'Changes to the checks wait for review',
      lines,
      instead: 'Only the user can accept them. Tell them, and stop.',
    };
  }
  return verdict?.status === 'unknown' ? unanswered(verdict.note ?? '') : undefined;
}

/** These record or publish the files, and change none of them. */
const LEAVES_FILES = /^(?:gh|glab|jj|gt) |^git (?:\S+ )*?(?:add|commit|fetch|remote|config|checkout -b|switch -c)\b/;

/** Whether the command line may change the project's files before it pushes, and so after the checks have seen them. */
async function editsFirst({ gate, workspace }: Parts, call: ToolCall): Promise<boolean> {
  let before = '';
  for (const { text } of splitScript(call.command ?? '') ?? []) {
    if ((await gate.outline({ ...call, command: text })).publishes) {
      const { writes, unbounded } = await gate.outline({ ...call, command: before });
      const writesHere = writes.some((path) => isWithin(path, workspace.project.root));
      return writesHere || unbounded.some((words) => !LEAVES_FILES.test(words.join(' ')));
    }
    before += `${text}\n`;
  }
  return false;
}

/** Keeps an agent from pushing, or opening a pull request, while its work is red, unless the user says yes. */
export async function checkPush(
  parts: Parts,
  turn: PushingTurn,
  call: ToolCall,
  signal: AbortSignal,
): Promise<Veto | undefined> {
  const { gate, verification, ask } = parts;
  if (!call.command || !verification.enabled || !(await gate.outline(call)).publishes) return undefined;
  if ((await turn.judging()) && (await editsFirst(parts, call))) {
    const cause = 'The checks would not see what is pushed';
    return {
      cause,
      reason: `${cause}, so Reckoner stopped this command. Run the rest of it first, then push on its own.`,
    };
  }
  const objection = await objectionTo(parts, turn, signal).catch((error) => unanswered(messageOf(error)));
  if (!objection) return undefined;
  const { cause, instead } = objection;
  const lines = firstFew(objection.lines, MAX_LINES, (line) => line);
  const question = {
    title: `${cause}. Let the agent push?`,
    lines: [clip(redact(call.command), 500), '', ...lines],
    choices: [
      { key: 'y', label: 'push anyway' },
      { key: 'n', label: 'no' },
    ],
  };
  if (turn.attended && !signal.aborted && (await ask(question, signal)) === 'y') return undefined;
  return { cause, reason: [`${cause}, so Reckoner stopped this command.`, ...lines, instead].join('\n') };
}
