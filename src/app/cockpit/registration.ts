import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { SetupError } from '../../engine/platform/errors.ts';
import { installedPath } from '../../engine/platform/install.ts';
import { tryLock } from '../../engine/platform/lock.ts';
import { takeNumber } from '../sessions/numbers.ts';
import { sessionPaths } from '../sessions/paths.ts';
import type { SessionRecord } from '../sessions/records.ts';
import { forgetSession, recordFile, requireRoom, saveNamed } from '../sessions/records.ts';
import type { StartRequest } from '../sessions/wire.ts';

/** Whoever lists the sessions holds the lock for an instant. */
const LOCK_WAIT_MS = 500;

/** This process's place on the list of sessions. */
export interface Registration {
  readonly record: SessionRecord;
  /** For when the panel thread, which keeps the record, has failed. */
  note(fields: Partial<SessionRecord>): void;
  /** Takes the lock again if its file has been deleted, which makes the session look stopped. */
  renew(): void;
  /** Takes the session off the list, or with `keep` leaves it there as stopped. */
  leave(keep: boolean): void;
}

/** Puts this process on the list, with an empty runtime folder. A session that starts again keeps what it had done. */
export function register(request: StartRequest, agentName: string | undefined): Registration {
  const { id, workspace, command, again, plan = false, listedIn: home } = request;
  const { cwd, project } = workspace;
  const { lock, runtime } = sessionPaths(home, id);
  let release = tryLock(lock, LOCK_WAIT_MS);
  if (!release) throw new SetupError('That session has just been started elsewhere. Try again.');
  const earlier = again ? recordFile(home, id).read() : undefined;
  const leave = (keep: boolean): void => {
    rmSync(runtime, { recursive: true, force: true });
    if (!keep) forgetSession(home, id);
    release?.();
  };
  const renew = (): void => {
    if (!existsSync(home)) throw new Error(`${home} is gone.`);
    // This also makes the short link to a long folder again.
    sessionPaths(home, id);
    if (existsSync(lock)) return;
    mkdirSync(dirname(lock), { recursive: true, mode: 0o700 });
    release?.();
    release = tryLock(lock, LOCK_WAIT_MS);
  };
  try {
    requireRoom(home, id);
    rmSync(runtime, { recursive: true, force: true });
    mkdirSync(runtime, { mode: 0o700 });
    const record = {
      startedAt: Date.now(),
      files: [],
      prompts: [],
      ...earlier,
      ...(again === 'handover' && { command: undefined, conversation: undefined, context: undefined }),
      path: earlier && existsSync(earlier.path) ? earlier.path : project.root,
      ...({ id, cwd, plan, agentName, agent: agentName ?? basename(command[0]) } as const),
      ...({ pid: process.pid, build: installedPath('.'), state: request.prompt ? 'working' : 'idle' } as const),
      ...({ lastScreen: undefined, attached: request.awaitsClient === true, question: undefined } as const),
    };
    const saved = saveNamed(home, record, earlier?.name ?? request.name);
    takeNumber(home, id);
    const file = recordFile(home, id);
    return { record: saved, note: (fields) => file.write({ ...(file.read() ?? saved), ...fields }), renew, leave };
  } catch (error) {
    leave(again !== undefined);
    throw error;
  }
}
