import { join } from 'node:path';
import { SetupError } from '../platform/errors.ts';
import { readText } from '../platform/files.ts';
import { directoryKey } from '../platform/project.ts';
import type { Workspace } from '../platform/workspace.ts';

export interface StepList {
  readonly title?: string;
  readonly steps: readonly { readonly text: string; readonly done: boolean }[];
}

const VERSION = 1;
const BOX = /^\s*(?:[-*+]|\d+[.)])\s+\[([ xX]?)\]\s+(\S.*)$/;

/** One list for each work tree, kept outside it so that git, checkpoints and pull requests never see it. */
export function stepsPath({ home, project }: Workspace): string {
  return join(home, 'steps', `${directoryKey(project.root)}.md`);
}

/** Until Reckoner has a list of its own for this work tree, `.pi/tasks.md` stands in for it. */
export function readSteps(workspace: Workspace): StepList {
  const path = stepsPath(workspace);
  const text = readText(path) ?? readText(join(workspace.project.root, '.pi', 'tasks.md')) ?? '';
  if (Number(/^<!-- reckoner steps (\d+) -->/.exec(text)?.[1]) > VERSION) {
    throw new SetupError(`${path} was written by a newer Reckoner. Upgrade, or remove the file.`);
  }
  const steps = text.split(/\r?\n/).flatMap((line) => {
    const [, mark, step] = BOX.exec(line) ?? [];
    return step ? { text: step.trimEnd(), done: mark?.toLowerCase() === 'x' } : [];
  });
  return { title: /^# +(\S.*)/m.exec(text)?.[1]?.trimEnd(), steps };
}

export function formatSteps({ title, steps }: StepList): string {
  const boxes = steps.map(({ text, done }) => `- [${done ? 'x' : ' '}] ${text}\n`);
  return `<!-- reckoner steps ${VERSION} -->\n${title ? `# ${title}\n\n` : ''}${boxes.join('')}`;
}

/** The list as agents and people read it. */
export function describeSteps({ title, steps }: StepList): string {
  if (steps.length === 0) return 'There is no step list.';
  const heading = `${title ?? 'Steps'} (${steps.filter(({ done }) => done).length}/${steps.length} done)`;
  return [heading, ...steps.map(({ text, done }, index) => `${index + 1}. [${done ? 'x' : ' '}] ${text}`)].join('\n');
}
