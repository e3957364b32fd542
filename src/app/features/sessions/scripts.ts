import { SetupError } from '../../../engine/platform/errors.ts';
import { ask } from '../../sessions/ask.ts';
import type { SessionRecord } from '../../sessions/records.ts';
import { findSession, listSessions } from '../../sessions/records.ts';
import type { Handler } from '../types.ts';
import { describeQuestion, sessionData } from './list.ts';

function stopped({ name }: SessionRecord): never {
  throw new SetupError(`${name} has stopped. Start it again: reckoner attach ${name}`);
}

export const send: Handler = async ({ workspace: { home }, args: [name = '', ...words], agent: afterDashes = [] }) => {
  const record = findSession(home, name);
  const text = [...words, ...afterDashes].join(' ');
  if (!text.trim()) throw new SetupError('The prompt is empty. Give some text after the name.');
  const reply = (await ask(home, record.id, { type: 'send', text })) ?? stopped(record);
  return { text: reply.text ?? '' };
};

export const wait: Handler = async ({ workspace: { home }, args: [name = ''] }) => {
  const before = findSession(home, name);
  const reply = await ask(home, before.id, { type: 'wait' });
  const record = listSessions(home).find(({ id }) => id === before.id) ?? { ...before, state: 'stopped' as const };
  const { state, verdict, question, said, lastScreen } = record;
  // A session that was killed may have left its turn half done.
  const exitCode = reply?.exitCode ?? (lastScreen === undefined ? 1 : (record.exitCode ?? 0));
  const text =
    state === 'waiting'
      ? `waiting: ${question ? describeQuestion(question) : (said ?? 'the agent asks something')}`
      : `${state}${verdict ? `: ${verdict}` : ''}`;
  return { text, data: sessionData(home, record), exitCode };
};

export const peek: Handler = async ({ workspace: { home }, args: [name = ''] }) => {
  const record = findSession(home, name);
  const text = (await ask(home, record.id, { type: 'peek' }))?.text ?? record.lastScreen ?? stopped(record);
  return { text, data: { name: record.name, screen: text } };
};
