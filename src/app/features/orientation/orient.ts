import { MemoryStore } from '../../../engine/memory/store.ts';
import { readGitStatus } from '../../../engine/platform/git-status.ts';
import { clip, oneLine } from '../../../engine/platform/text.ts';
import { readSteps } from '../../../engine/tools/steps.ts';
import type { Handler } from '../types.ts';
import { overview } from './overview.ts';

const RECENT = 5;

export const orient: Handler = async ({ workspace }) => {
  const status = readGitStatus(workspace);
  const memory = new MemoryStore(workspace);
  const [plan, entries] = [readSteps(workspace), memory.entries()];
  const git = await status;
  const facts = overview(workspace, { git, plan, entries, memoryDirectory: memory.directory });
  const recent = entries.slice(0, RECENT);
  const lessons = recent.map(({ summary }, at) => [at === 0 ? 'latest' : '', clip(oneLine(summary), 100)] as const);
  return {
    text: [...facts, ...lessons].map(([label, value]) => `${label.toUpperCase().padEnd(11)}${value}`).join('\n'),
    data: {
      project: workspace.project.root,
      git,
      plan,
      memory: { directory: memory.directory, entries: entries.length, recent },
    },
  };
};
