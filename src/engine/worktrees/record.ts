import { join } from 'node:path';
import { namesIn, readText } from '../platform/files.ts';
import { parseObject } from '../platform/json.ts';
import { JsonFile } from '../platform/json-file.ts';
import { directoryKey } from '../platform/project.ts';

/** What Reckoner knows of a session's worktree. It is kept under the home, out of the agent's way. */
export interface WorktreeRecord {
  readonly root: string;
  /** The top of the user's work tree, from which it was made. */
  readonly origin: string;
  /** The branch that it was made with. */
  readonly branch?: string;
  /** The branch that its work lands on, if that is clear. */
  base?: string;
  /** The newest commit of the base's own that it is known to have. */
  builtOn?: string;
  /** The agent made it, so it is the agent's to remove. */
  readonly agentsOwn?: boolean;
  readonly port?: number;
  /** The files that were brought along or written by the set-up, which no commit may have. */
  readonly carried: readonly string[];
  /** When it was ready. A file that has changed since is the agent's work. */
  readonly readyAt: number;
  /** The last commit of its own that was landed or published, and the session's last prompt at that time. */
  landed?: { readonly commit: string; readonly prompt?: string };
  /** The last commit that was pushed, and the address of its pull request. */
  pushed?: { readonly commit: string; readonly url?: string };
  /** What the latest landing is doing, or how it ended. */
  landing?: { readonly line: string; readonly time: number };
  /** Why it outlived its session, and its size then. */
  kept?: { readonly why: string; readonly bytes: number };
}

const FOLDER = 'worktree-records';

export function worktreeFile(home: string, root: string): JsonFile<WorktreeRecord> {
  return new JsonFile(join(home, FOLDER, `${directoryKey(root)}.json`), {
    version: 1,
    isWhole: ({ root: stored, origin, carried, readyAt }) =>
      typeof stored === 'string' && typeof origin === 'string' && Array.isArray(carried) && typeof readyAt === 'number',
  });
}

export function changeWorktree(home: string, record: WorktreeRecord, fields: Partial<WorktreeRecord>): void {
  worktreeFile(home, record.root).update({ ...record }, (stored) => Object.assign(stored, fields));
}

/** The ports that the worktrees of every project were given. */
export function promisedPorts(home: string): number[] {
  const texts = namesIn(join(home, FOLDER)).map(
    (name) => (name.endsWith('.json') && readText(join(home, FOLDER, name))) || '',
  );
  return texts.flatMap((text) => parseObject<WorktreeRecord>(text)?.port ?? []);
}
