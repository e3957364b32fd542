import { shortId } from '../../../engine/checkpoints/find.ts';
import { Shadow } from '../../../engine/checkpoints/shadow.ts';
import { readTurns } from '../../../engine/checkpoints/turns.ts';
import { localTime } from '../../../engine/platform/local-time.ts';
import { clip, count, oneLine } from '../../../engine/platform/text.ts';
import { readStory, type StoryEntry, withSizes } from '../../../engine/review/timeline.ts';
import type { Handler } from '../types.ts';

export const list: Handler = async ({ workspace }) => {
  const shadow = new Shadow(workspace);
  const story = await withSizes(shadow, await readStory(workspace, readTurns(shadow.dir).reverse()));
  const data = story.flatMap((entry) => {
    if (!entry.turn) return [];
    const { id, kind, time, prompt, files, undoneAt } = entry.turn;
    const facts = { verdict: entry.outcome, agent: entry.agent, ...entry.size };
    return { id, kind, time: new Date(time).toISOString(), label: prompt, files, undone: Boolean(undoneAt), ...facts };
  });
  return { text: story.map(line).join('\n') || 'No checkpoints yet. Each turn that changes a file leaves one.', data };
};

function line(entry: StoryEntry): string {
  if (!entry.turn) {
    const what = entry.commit ? `commit    ${entry.commit.slice(0, 7)}` : 'git      ';
    return `        ${localTime(entry.time)}  ${what} ${clip(oneLine(entry.text), 70)}`;
  }
  const { turn, outcome, agent, size } = entry;
  const { kind, time, files, prompt, undoneAt } = turn;
  const extent = kind === 'manual' ? 'manual' : count(files, 'file');
  const facts = [outcome, agent, size && size.added + size.removed > 0 && `+${size.added} -${size.removed}`]
    .filter(Boolean)
    .join(', ');
  return `${shortId(turn)}  ${localTime(time)}  ${extent.padEnd(10)}${clip(prompt, 70)}${undoneAt ? '  (undone)' : ''}${facts && `  [${facts}]`}`;
}
