import { clip, oneLine } from '../../platform/text.ts';
import { quote } from '../pipeline/quote.ts';

export interface PlannedStep {
  readonly title: string;
  readonly prompt: string;
}

/** What an intent comes to: a goal, and the steps towards it in order. */
export interface WorkList {
  /** Names the task, its branch and its pull request. */
  readonly label: string;
  /** Given to the agent at every step. */
  readonly goal: string;
  readonly steps: readonly PlannedStep[];
}

/** The plan as a pipeline that a person can read, edit and run again. */
export function workListToDot({ label, goal, steps }: WorkList): string {
  const ids = steps.map((_step, index) => (steps.length === 1 ? 'work' : `step_${index + 1}`));
  const nodes = steps.map(
    ({ title, prompt }, index) =>
      `  ${ids[index]} [\n    label=${quote(clip(oneLine(title), 80))}\n    prompt=${quote(prompt)}\n  ]`,
  );
  const edges = [...ids, 'done'].map((id, index) => `  ${ids[index - 1] ?? 'start'} -> ${id}`);
  return [
    `digraph task {\n  label=${quote(label)}\n  expand_variables=false${steps.length > 1 ? '\n  commit_steps=true' : ''}${goal && `\n  goal=${quote(goal)}`}`,
    '  start [shape=Mdiamond]\n  done [shape=Msquare]',
    ...nodes,
    `${edges.join('\n')}\n}\n`,
  ].join('\n\n');
}
