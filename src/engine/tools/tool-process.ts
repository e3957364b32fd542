import { availableParallelism, constants, setPriority } from 'node:os';
import { installedPath } from '../platform/install.ts';
import { runProcess } from '../platform/process.ts';
import { clip, oneLine } from '../platform/text.ts';
import type { Workspace } from '../platform/workspace.ts';
import type { ToolInput, ToolResult } from './catalog.ts';

export type ToolWork =
  | { readonly name: 'repo_map'; readonly workspace: Workspace; readonly input: ToolInput<'repo_map'> }
  | { readonly name: 'sg_search'; readonly workspace: Workspace; readonly input: ToolInput<'sg_search'> }
  | { readonly name: 'markdown'; readonly html: string; readonly url: string };

/** When a job stops taking on files and answers with what it has. Many clients give up on a call after a minute. */
export const WORK_MS = 45_000;
const KILL_AFTER_MS = 58_000;

/**
 * Runs heavy work in a process of its own at low priority. Typing and the footer do not wait for it, a crash in a
 * parser ends nothing else, and its memory goes back to the system.
 */
export async function runInProcess(job: ToolWork, signal: AbortSignal): Promise<string> {
  const { code, stdout, stderr, timedOut } = await runProcess(
    [process.execPath, installedPath('dist/tool-process.js')],
    {
      cwd: '/',
      env: { UV_THREADPOOL_SIZE: String(Math.max(4, Math.min(availableParallelism(), 8))) },
      input: JSON.stringify(job),
      signal,
      timeoutMs: KILL_AFTER_MS,
      onStart: lowerPriority,
    },
  );
  const cause = timedOut ? 'took too long' : `crashed (${clip(oneLine(stderr.toString()), 200) || 'it was killed'})`;
  if (code !== 0) throw new Error(`The work ${cause}. Try a narrower path, or a smaller page.`);
  // Libraries may log to stdout. The answer is the last line.
  const { text, failed } = JSON.parse(stdout.toString('utf8', stdout.lastIndexOf('\n') + 1)) as ToolResult;
  if (failed) throw new Error(text);
  return text;
}

function lowerPriority(pid: number): void {
  try {
    setPriority(pid, constants.priority.PRIORITY_BELOW_NORMAL);
  } catch {
    // Reckoner already runs at a lower priority than that.
  }
}
