import { locateStore } from '../../../engine/checkpoints/location.ts';
import { readTurns, type TurnRecord } from '../../../engine/checkpoints/turns.ts';
import { localTime } from '../../../engine/platform/local-time.ts';
import { clip, count } from '../../../engine/platform/text.ts';
import type { Handler } from '../types.ts';
import { shortId } from './find.ts';

export const list: Handler = async ({ workspace }) => {
  const turns = readTurns(locateStore(workspace.home, workspace.project)).reverse();
  const data = turns.map(({ id, kind, time, prompt, files, undoneAt }) => {
    return { id, kind, time: new Date(time).toISOString(), label: prompt, files, undone: Boolean(undoneAt) };
  });
  return { text: turns.map(line).join('\n') || 'No checkpoints yet. Each turn that changes a file leaves one.', data };
};

function line(turn: TurnRecord): string {
  const { kind, time, files, prompt, undoneAt } = turn;
  const size = kind === 'manual' ? 'manual' : count(files, 'file');
  return `${shortId(turn)}  ${localTime(time)}  ${size.padEnd(10)}${clip(prompt, 70)}${undoneAt ? '  (undone)' : ''}`;
}
