import type { Env } from '../../engine/platform/process.ts';
import { count } from '../../engine/platform/text.ts';
import { isLanding } from '../../engine/worktrees/landing/queue.ts';
import { worktreeFile } from '../../engine/worktrees/record.ts';
import { readQueued } from './queued.ts';
import { listSessions, type SessionRecord } from './records.ts';

export const sharesFolder = (home: string, session: SessionRecord): boolean =>
  listSessions(home).some(({ id, path }) => id !== session.id && path === session.path);

/**
 * Sees to the worktree of a session that has stopped, and says whether the session stays on the list. It does if it is
 * `resumable` and has landed nothing yet, and always while its queue or worktree holds what would be lost.
 */
export async function retire(home: string, session: SessionRecord, env: Env, resumable: boolean): Promise<boolean> {
  if (readQueued(home, session.id).length > 0) return true;
  const record = worktreeFile(home, session.path).read();
  if (!record || sharesFolder(home, session)) return resumable;
  if (isLanding(home, record.root) || (resumable && !record.landed)) return true;
  const { removeIfLanded } = await import('../../engine/worktrees/clean-up.ts');
  return (await removeIfLanded(home, record, env)) !== undefined;
}

/** What the user is told of a stopped session whose queue or worktree was kept. */
export function describeKept(home: string, { id, name, path }: SessionRecord): string | undefined {
  const { length } = readQueued(home, id);
  if (length > 0) {
    return [
      `${name} stays on the list, with ${count(length, 'queued prompt')}.`,
      `To send or delete what is queued: reckoner attach ${name}`,
    ].join('\n');
  }
  const { kept } = worktreeFile(home, path).read() ?? {};
  if (!kept) return undefined;
  return [
    `${name} stays on the list, since its worktree (${megabytes(kept.bytes)}) holds ${kept.why}.`,
    `It is at ${path}. Land or save what you need. To delete the rest: reckoner stop ${name} --discard`,
  ].join('\n');
}

export const megabytes = (bytes: number): string => `${Math.max(1, Math.round(bytes / 1024 / 1024))} MB`;
