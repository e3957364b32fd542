import { lstatSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, SetupError } from '../../engine/platform/errors.ts';
import { directoryKey } from '../../engine/platform/project.ts';

/** macOS cuts a socket's path off at 104 bytes. This leaves room for a session's id and the socket's name. */
const MAX_RUN_FOLDER = 80;

export interface SessionPaths {
  readonly record: string;
  /** The prompts that its agent has not been given yet. */
  readonly queue: string;
  /** Held for as long as its process lives. */
  readonly lock: string;
  /** What its process wrote to stderr. */
  readonly log: string;
  /** Its sockets and generated files, for one launch. */
  readonly runtime: string;
  readonly socket: string;
}

/** The records are the list of sessions. Nothing else is in their folder, so that it can be watched. */
export const recordsFolder = (home: string): string => join(home, 'sessions');

export function sessionPaths(home: string, id: string): SessionPaths {
  const run = join(home, 'run');
  const runtime = join(Buffer.byteLength(run) > MAX_RUN_FOLDER ? shortcutTo(run) : run, id);
  return {
    record: join(recordsFolder(home), `${id}.json`),
    queue: join(home, 'queues', `${id}.json`),
    lock: join(run, `${id}.lock`),
    log: join(run, `${id}.log`),
    runtime,
    socket: join(runtime, 'control'),
  };
}

/** A short name for a folder. Whoever needs it makes it again, so a temp cleaner can take nothing. */
function shortcutTo(folder: string): string {
  const link = `/tmp/reckoner-${directoryKey(folder)}`;
  mkdirSync(folder, { recursive: true });
  try {
    symlinkSync(folder, link);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
    if (lstatSync(link).uid !== process.getuid?.()) {
      throw new SetupError(
        `${link} belongs to another user. Set RECKONER_HOME to a shorter path, which needs no link.`,
      );
    }
  }
  return link;
}
