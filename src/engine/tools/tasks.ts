import { appendFile } from 'node:fs/promises';
import { writeAtomic } from '../platform/durable.ts';
import { SetupError } from '../platform/errors.ts';
import { withLock } from '../platform/lock.ts';
import { redact } from '../platform/redact.ts';
import { count, oneLine } from '../platform/text.ts';
import type { Workspace } from '../platform/workspace.ts';
import type { ToolInput } from './catalog.ts';
import { describeSteps, formatSteps, readSteps, type StepList, stepsPath } from './steps.ts';

const MAX_STEPS = 200;
const MAX_STEP_LENGTH = 1000;

/** Runs one action of the `tasks` tool. A list that is closed or replaced goes to a log beside the current one. */
export function runTasks(workspace: Workspace, input: ToolInput<'tasks'>): Promise<{ plan: StepList; text: string }> {
  const path = stepsPath(workspace);
  return withLock(`${path}.lock`, async () => {
    const before = readSteps(workspace);
    const plan = apply(before, input);
    if (plan.steps.length > MAX_STEPS) throw new SetupError(`A list holds ${MAX_STEPS} steps at most. Merge some.`);
    if (before.steps.length > 0 && (input.action === 'plan' || input.action === 'done')) {
      await appendFile(
        path.replace(/md$/, 'done.md'),
        `${formatSteps(before)}\nClosed ${new Date().toISOString()}\n\n`,
      );
    }
    if (plan !== before) await writeAtomic(path, formatSteps(plan));
    if (input.action !== 'done' || before.steps.length === 0) return { plan, text: describeSteps(plan) };
    const open = before.steps.filter(({ done }) => !done).length;
    return { plan, text: `Closed the list${open > 0 ? `, with ${count(open, 'step')} not done` : ''}.` };
  });
}

function apply(plan: StepList, { action, title = '', steps = [], step = '' }: ToolInput<'tasks'>): StepList {
  if (action === 'view') return plan;
  if (action === 'done') return { steps: [] };
  const texts = [...steps, step].map(clean).filter(Boolean);
  if (texts.length === 0) throw new SetupError(`${action} needs "${action === 'plan' ? 'steps' : 'step'}".`);
  if (action === 'check') return texts.reduce(check, plan);
  const added = texts.map((text) => ({ text, done: false }));
  if (action === 'add') return { ...plan, steps: [...plan.steps, ...added] };
  return { title: clean(title) || undefined, steps: added };
}

function clean(text: string): string {
  if (text.length > MAX_STEP_LENGTH) throw new SetupError(`Keep each step under ${MAX_STEP_LENGTH} characters.`);
  return redact(oneLine(text));
}

/** By number, else by the whole text, else the first open step that contains it. Checking twice changes nothing. */
function check(plan: StepList, wanted: string): StepList {
  const needle = wanted.toLowerCase();
  const open = plan.steps.filter(({ done }) => !done);
  const step = /^\d+$/.test(wanted)
    ? plan.steps[Number(wanted) - 1]
    : ([...open, ...plan.steps].find(({ text }) => text.toLowerCase() === needle) ??
      [...open, ...plan.steps].find(({ text }) => text.toLowerCase().includes(needle)));
  if (!step) throw new SetupError(`No step matches "${wanted}".\n${describeSteps(plan)}`);
  return { ...plan, steps: plan.steps.map((other) => (other === step ? { ...step, done: true } : other)) };
}
