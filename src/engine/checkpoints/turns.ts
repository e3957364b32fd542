import { writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { SetupError } from '../platform/errors.ts';
import { namesIn } from '../platform/files.ts';
import type { JsonFormat } from '../platform/json-file.ts';
import { JsonFile } from '../platform/json-file.ts';
import { count } from '../platform/text.ts';
import type { Change, Version } from './change.ts';
import type { SavedData } from './data/listing.ts';
import type { DataStep } from './data/wanted.ts';
import type { Position } from './git/position.ts';
import type { BytePath } from './paths.ts';

/** The work tree at one moment. */
export interface Snapshot {
  /** A git tree hash: equal hashes mean equal files. */
  readonly tree: string;
  /** The blob that holds its `Details`. */
  readonly details: string;
  /** The name of its listing of data, if it has any. */
  readonly data?: string;
}

/** A path that someone other than the agent changed during a turn. */
export interface Share {
  readonly bytePath: BytePath;
  /** `session` is another Reckoner's turn or restore. `both` is the agent and any of the others. */
  readonly author: 'user' | 'git' | 'session' | 'both';
  /** The file with that change and without the agent's. Absent where it would not exist. */
  readonly base?: Version;
  /** The two changed the same lines, so there is no such version. */
  readonly tangled?: boolean;
  /** The other of `both` is git. */
  readonly withGit?: boolean;
  /** The turn was recorded late, and the path may have changed after it. */
  readonly late?: boolean;
}

export interface OpenTurn {
  readonly id: string;
  /** Milliseconds since the epoch. */
  readonly time: number;
  /** The prompt or the label: redacted, and cut to one line. */
  readonly prompt: string;
  /** The session that ran it, which keeps its name through a restart, or else the process. */
  readonly session?: string;
  readonly before: Snapshot;
  /** Where git stood at `before`. */
  readonly git?: Position;
}

/** An entry of the timeline: a turn, a checkpoint that the user asked for, or a return to an earlier entry. */
export interface TurnRecord extends OpenTurn {
  readonly kind: 'turn' | 'manual' | 'restore';
  readonly after: Snapshot;
  readonly gitAfter?: Position;
  /** How many paths it changed. */
  readonly files: number;
  /** Whether undo stops at it. It passes over what only the user changed. */
  readonly undoable: boolean;
  readonly shares?: readonly Share[];
  /** The paths that only tools which named them have changed. Present where hooks showed who changed what. */
  readonly edited?: readonly BytePath[];
  /** What the user saved during it and the agent removed again, so that its snapshots do not show it. */
  readonly erased?: readonly Change[];
  /** Data as the user saved it during the turn, before the agent changed it. Undo goes back to that. */
  readonly savedData?: readonly SavedData[];
  /** Files that it moved or copied in from where no checkpoint has them. Undo leaves them. */
  readonly arrivals?: readonly BytePath[];
  /** What it changed that undo cannot reverse, in sentences. */
  readonly gaps?: readonly string[];
  /** What a `restore` did. */
  readonly applied?: readonly Change[];
  readonly appliedData?: readonly DataStep[];
  /** When it was undone, while it is. */
  readonly undoneAt?: number;
  /** What the undo did. Redo reverses exactly that. */
  readonly undoSteps?: readonly Change[];
  readonly undoData?: readonly DataStep[];
  /** The steps of a forced redo that overwrote later edits. The next undo brings those back. */
  readonly overwritten?: readonly Change[];
}

const FORMAT: JsonFormat<TurnRecord> = { version: 4, isWhole: ({ before, after }) => Boolean(before && after) };

/** One file an entry, so that processes never wait for each other. */
const timelineDirectory = (dir: string): string => join(dir, 'timeline');

const fileOf = (dir: string, { time, id }: OpenTurn): JsonFile<TurnRecord> =>
  new JsonFile(join(timelineDirectory(dir), `${time}-${encodeURIComponent(id)}.json`), FORMAT);

/**
 * The timeline of the store in `dir`, oldest first. Damaged entries are set aside, and the call that finds them throws,
 * so that no undo passes over one without a word.
 */
export function readTurns(dir: string): TurnRecord[] {
  const directory = timelineDirectory(dir);
  const names = namesIn(directory).filter((name) => name.endsWith('.json'));
  const damaged: string[] = [];
  const turns = names.sort().flatMap((name) => {
    const file = new JsonFile(join(directory, name), FORMAT);
    return file.read(() => void damaged.push(file.setAside())) ?? [];
  });
  if (damaged.length === 0) return turns;
  const what = count(damaged.length, 'damaged checkpoint');
  throw new SetupError(`Set aside ${what} in ${directory}. The others still work: see reckoner checkpoints.`);
}

/** Whether the timeline has this entry. It reads none, and so leaves the news of damaged ones to `readTurns`. */
export function hasTurn(dir: string, id: string): boolean {
  return namesIn(timelineDirectory(dir)).some((name) => name.endsWith(`-${encodeURIComponent(id)}.json`));
}

/** An entry as it is stored now. */
export function rereadTurn(dir: string, turn: OpenTurn): TurnRecord | undefined {
  return fileOf(dir, turn).read(() => {});
}

/** Adds an entry, or replaces the one with its time and id. */
export function saveTurn(dir: string, turn: TurnRecord): Promise<void> {
  return fileOf(dir, turn).writeDurably(turn);
}

export function dropTurn(dir: string, turn: OpenTurn): Promise<void> {
  return rm(fileOf(dir, turn).path, { force: true });
}

/** Notes a turn that began without a checkpoint. The note is an empty file, for which even a full disk has room. */
export function noteMissedTurn(dir: string, { time, id }: Pick<OpenTurn, 'time' | 'id'>): void {
  writeFileSync(join(dir, `missed.${time}.${id}`), '');
}

/** Hands each noted turn to `record`, and then drops its note. */
export async function takeMissedTurns(
  dir: string,
  record: (turn: Pick<OpenTurn, 'time' | 'id'>) => Promise<void>,
): Promise<void> {
  for (const name of namesIn(dir).filter((each) => each.startsWith('missed.'))) {
    const [, time, id = ''] = name.split('.');
    await record({ time: Number(time), id });
    await rm(join(dir, name), { force: true });
  }
}
