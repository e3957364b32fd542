import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { SetupError } from '../../engine/platform/errors.ts';
import { namesIn } from '../../engine/platform/files.ts';
import { JsonFile } from '../../engine/platform/json-file.ts';
import { isLocked, tryLock } from '../../engine/platform/lock.ts';
import type { Question } from '../../engine/platform/notices.ts';
import type { Argv } from '../../engine/platform/process.ts';
import { clip, oneLine } from '../../engine/platform/text.ts';
import type { Verdict } from '../../engine/verify/types.ts';
import { recordsFolder, sessionPaths } from './paths.ts';

export type SessionState = 'working' | 'verifying' | 'waiting' | 'idle' | 'stopped';

/** What others can know of a session, and what it needs to start again. Only its own process writes it while it runs. */
export interface SessionRecord {
  readonly id: string;
  readonly name: string;
  /** The agent's name, or its program's. */
  readonly agent: string;
  /** The known agent that the command starts, if any. */
  readonly agentName?: string;
  /** Absent if it held a secret. */
  readonly command?: Argv;
  readonly cwd: string;
  /** The top of the work tree that its agent is in, which may be one that the agent made. */
  readonly path: string;
  readonly plan: boolean;
  readonly startedAt: number;
  readonly pid: number;
  /** The copy of Reckoner that it runs from. */
  readonly build: string;
  readonly state: SessionState;
  readonly attached: boolean;
  /** A turn has ended since the user last had it on screen. */
  readonly unseen?: boolean;
  readonly verdict?: Verdict['status'];
  /** What `reckoner run` would have exited with for the last turn. */
  readonly exitCode?: number;
  readonly branch?: string;
  /** The files that its turns have changed. */
  readonly files: readonly string[];
  /** The percentage of the context window that is left. */
  readonly context?: number;
  readonly costUsd?: number;
  /** The start of the agent's last message, or why the session waits. */
  readonly said?: string;
  readonly question?: Question & { readonly id: number };
  /** The agent's own id for its conversation. */
  readonly conversation?: string;
  /** What an agent that exited by itself left on its screen. */
  readonly lastScreen?: string;
  /** The first prompt and the latest ones. */
  readonly prompts: readonly string[];
  /** The id of its first turn that changed a file. */
  readonly firstTurn?: string;
}

const NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_.-]{0,39}$/u;
const NAMING_WAIT_MS = 10_000;
/** Each is two processes or more, so a script that has gone wrong would soon use up the machine's memory. */
const MAX_RUNNING = 100;

export function recordFile(home: string, id: string): JsonFile<SessionRecord> {
  return new JsonFile(sessionPaths(home, id).record, {
    version: 1,
    isWhole: ({ id: stored, name, agent, cwd, path, startedAt, files, prompts }) =>
      stored === id &&
      typeof startedAt === 'number' &&
      [name, agent, cwd, path].every((text) => typeof text === 'string') &&
      [files, prompts].every(Array.isArray),
  });
}

export const isRunning = (home: string, id: string): boolean => isLocked(sessionPaths(home, id).lock);

/** Oldest first, as they were stored. One from a newer Reckoner must not hide the others, and is left out. */
function readRecords(home: string): SessionRecord[] {
  const ids = namesIn(recordsFolder(home)).flatMap((file) => /^(\w+)\.json$/.exec(file)?.[1] ?? []);
  const records = ids.flatMap((id) => {
    try {
      return recordFile(home, id).read() ?? [];
    } catch (error) {
      if (error instanceof SetupError) return [];
      throw error;
    }
  });
  return records.sort((a, b) => a.startedAt - b.startedAt);
}

/** Oldest first. One whose process is gone is `stopped`, whatever it last wrote. */
export function listSessions(home: string): SessionRecord[] {
  return readRecords(home).map((record) =>
    isRunning(home, record.id) ? record : { ...record, state: 'stopped', attached: false, question: undefined },
  );
}

/** Throws if no other session may start beside the one with this id. */
export function requireRoom(home: string, id: string): void {
  const others = namesIn(recordsFolder(home))
    .map((file) => basename(file, '.json'))
    .filter((each) => each !== id);
  if (others.length >= MAX_RUNNING && others.filter((each) => isRunning(home, each)).length >= MAX_RUNNING)
    throw new SetupError(`${MAX_RUNNING} sessions are running already. End one: reckoner stop NAME`);
}

/** Letter case does not matter. */
const sameName = (one: string, other: string): boolean => one.toLowerCase() === other.toLowerCase();

export function findSession(home: string, name: string): SessionRecord {
  const all = listSessions(home);
  const found = all.find((each) => sameName(each.name, name));
  if (found) return found;
  const others = clip(all.map((each) => each.name).join(', '), 200);
  const next = others ? `Choose from ${others}.` : 'Start one: reckoner -- AGENT';
  throw new SetupError(`There is no session "${clip(oneLine(name), 60)}". ${next}`);
}

/** Whether the user has something to answer, to settle or to look at. */
export function needsYou({ state, attached, unseen }: SessionRecord): boolean {
  return state === 'waiting' || (state === 'idle' && !attached && unseen === true);
}

/** The names that a new session beside `others` may take: the `wanted` one, or else those made from its folder. */
export function freeNames(others: readonly SessionRecord[], folder: string, wanted?: string): Iterable<string> {
  const isTaken = (name: string): boolean => others.some((other) => sameName(other.name, name));
  if (wanted === undefined) return numberedNames(folder, isTaken);
  if (!NAME.test(wanted)) {
    throw new SetupError(
      `"${clip(oneLine(wanted), 60)}" cannot name a session. Use up to 40 letters, digits, dots and dashes.`,
    );
  }
  if (isTaken(wanted)) {
    throw new SetupError(`A session is named ${wanted} already. Choose another name, or: reckoner attach ${wanted}`);
  }
  return [wanted];
}

function* numberedNames(folder: string, isTaken: (name: string) => boolean): Generator<string> {
  const plain = basename(folder)
    .replace(/[^\p{L}\p{N}_]+/gu, '-')
    .replace(/^-|-$/g, '');
  const stem = [...plain].slice(0, 30).join('') || 'session';
  for (let number = 1; ; number++) {
    const name = number > 1 ? `${stem}-${number}` : stem;
    if (!isTaken(name)) yield name;
  }
}

/** Stores a record under a name that no other has: the `wanted` one, or else that of its folder. */
export function saveNamed(home: string, record: Omit<SessionRecord, 'name'>, wanted?: string): SessionRecord {
  const release = tryLock(join(home, 'run', 'names.lock'), NAMING_WAIT_MS);
  try {
    const others = readRecords(home).filter(({ id }) => id !== record.id);
    const [name = ''] = freeNames(others, record.path, wanted);
    const named = { ...record, name };
    recordFile(home, record.id).write(named);
    return named;
  } finally {
    release?.();
  }
}

/** Takes a session off the list. Its checkpoints and lessons are the project's, and stay. */
export function forgetSession(home: string, id: string): void {
  const { record, queue, lock, log, runtime } = sessionPaths(home, id);
  for (const path of [record, queue, lock, log, runtime]) rmSync(path, { recursive: true, force: true });
}

/** For an agent that starts beside `other`. */
export const sharingNotice = (other: SessionRecord): string =>
  `${other.name} works here too. --worktree keeps agents apart.`;
