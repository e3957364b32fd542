import { once } from 'node:events';
import type { Author } from '../../../engine/worktrees/landing/land.ts';
import { ask } from '../../sessions/ask.ts';
import { listSessions, type SessionRecord } from '../../sessions/records.ts';

/** A session, as a landing waits for it and sends it what to fix. */
export function authorOf(
  home: string,
  { id, name, path }: SessionRecord,
  signal: AbortSignal,
  report: (line: string) => void,
): Author {
  const interrupted = once(signal, 'abort').then(() => undefined);
  const current = (): SessionRecord | undefined => listSessions(home).find((each) => each.id === id);
  const stopped = `${name} has stopped, so its agent cannot be sent that. Run reckoner attach ${name}, and land again.`;

  /** Any session in those files may be changing them. */
  async function atRest(quietly = false): Promise<string | undefined> {
    for (const session of listSessions(home).filter((each) => each.path === path && each.state !== 'stopped')) {
      if (!quietly && session.state !== 'idle' && session.state !== 'waiting')
        report(`Waiting for the turn of ${session.name} to end.`);
      await Promise.race([ask(home, session.id, { type: 'wait' }), interrupted]);
      signal.throwIfAborted();
    }
    const waiting = listSessions(home).find((each) => each.path === path && each.state === 'waiting');
    return waiting && `${waiting.name} is waiting for you. Run reckoner attach ${waiting.name}, and land again.`;
  }

  return {
    atRest,
    unreachable() {
      const { state = 'stopped', plan } = current() ?? {};
      if (state === 'stopped') return stopped;
      return plan
        ? `${name} is in plan mode, so its agent cannot fix that. Leave plan mode, and land again.`
        : undefined;
    },
    fix: async (text) => ((await ask(home, id, { type: 'send', text })) ? atRest(true) : stopped),
  };
}
