import type { Step } from '../../../engine/agents/events.ts';
import { CATEGORIES, type Entry } from '../../../engine/memory/entry.ts';
import type { GitStatus } from '../../../engine/platform/git-status.ts';
import { count } from '../../../engine/platform/text.ts';
import type { Workspace } from '../../../engine/platform/workspace.ts';
import type { StepList } from '../../../engine/tools/steps.ts';
import { homePath } from '../../panel/status.ts';

/** A path from the project's root if it lies there. */
export function shortPath(path: string, workspace: Workspace): string {
  const root = `${workspace.project.root}/`;
  return path.startsWith(root) ? path.slice(root.length) : homePath(path, workspace);
}

export interface Sources {
  readonly git?: GitStatus;
  readonly plan: StepList;
  readonly entries: readonly Entry[];
  readonly memoryDirectory: string;
}

/** Where things stand in a project, by label: the overview of the overlay and of `reckoner orient`. */
export function overview(workspace: Workspace, { git, plan, entries, memoryDirectory }: Sources): [string, string][] {
  const { steps, title = 'untitled' } = plan;
  const open = (step: Step): boolean => !step.done;
  const kinds = CATEGORIES.map((name) => [name, entries.filter(({ category }) => category === name).length] as const);
  const held = kinds.flatMap(([name, amount]) => (amount > 0 ? `${name} ${amount}` : [])).join(', ');
  const changes = git?.dirty.length ? `${count(git.dirty.length, 'file')} changed` : 'clean';
  return [
    ['project', homePath(workspace.project.root, workspace)],
    ['branch', git ? `${git.branch}, ${changes}` : 'none'],
    [
      'task',
      steps.length > 0 ? `${title} (${steps.length - steps.filter(open).length}/${steps.length} done)` : 'no step list',
    ],
    ['next step', steps.find(open)?.text ?? 'none'],
    ['memory', `${held || 'empty'}, in ${shortPath(memoryDirectory, workspace)}`],
  ];
}
