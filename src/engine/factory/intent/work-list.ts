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
  /** A prompt may only ask a question. The tasks of a spec or an epic always ask for changes. */
  readonly asksForChanges: boolean;
}

/** The plan as a pipeline that a person can read, edit and run again. */
export function workListToDot({ label, goal, steps, asksForChanges }: WorkList): string {
  const ids = steps.map((_step, index) => (steps.length === 1 ? 'work' : `step_${index + 1}`));
  const nodes = steps.map(
    ({ title, prompt }, index) =>
      `  ${ids[index]} [\n    label=${quote(clip(oneLine(title), 80))}\n    prompt=${quote(prompt)}\n  ]`,
  );
  const edges = [...ids, 'done'].map((id, index) => `  ${ids[index - 1] ?? 'start'} -> ${id}`);
  const attributes = [
    `label=${quote(label)}`,
    'expand_variables=false',
    steps.length > 1 && 'commit_steps=true',
    asksForChanges && 'require_changes=true',
    goal && `goal=${quote(goal)}`,
  ];
  return [
    ['digraph task {', ...attributes.filter(Boolean)].join('\n  '),
    '  start [shape=Mdiamond]\n  done [shape=Msquare]',
    ...nodes,
    `${edges.join('\n')}\n}\n`,
  ].join('\n\n');
}
