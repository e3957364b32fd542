import { join } from 'node:path';
import type { JsonFormat } from '../platform/json-file.ts';
import { JsonFile } from '../platform/json-file.ts';
import { redact } from '../platform/redact.ts';
import type { Workspace } from '../platform/workspace.ts';
import { stateDirectory } from './state.ts';
import type { Verdict } from './types.ts';

export interface LastVerdict {
  verdict?: Verdict;
  /** Milliseconds since the epoch. */
  time?: number;
}

const FORMAT: JsonFormat<LastVerdict> = { version: 1, isWhole: ({ verdict }) => Array.isArray(verdict?.results) };

const fileOf = (workspace: Workspace): JsonFile<LastVerdict> =>
  new JsonFile(join(stateDirectory(workspace), 'last.json'), FORMAT);

export function readLast(workspace: Workspace): LastVerdict {
  return fileOf(workspace).read() ?? {};
}

/** Returns the time that it is stored with. */
export function saveLast(workspace: Workspace, verdict: Verdict): number {
  const time = Date.now();
  const results = verdict.results.map(({ check: { name, kind, language, command }, findings: _, ...result }) => ({
    ...result,
    check: { name, kind, language, command: redact(command) },
  }));
  fileOf(workspace).update({}, (last) => Object.assign(last, { verdict: { ...verdict, results }, time }));
  return time;
}
