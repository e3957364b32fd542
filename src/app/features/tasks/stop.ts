import { existsSync } from 'node:fs';
import { withDatabase } from '../../../engine/factory/state/database.ts';
import { isActive } from '../../../engine/factory/state/records.ts';
import type { TaskObserver } from '../../../engine/factory/task/events.ts';
import { cancelTask, pruneTask } from '../../../engine/factory/task/stop.ts';
import { runProcess } from '../../../engine/platform/process.ts';
import type { Workspace } from '../../../engine/platform/workspace.ts';
import { bytes, columns } from '../../cli/columns.ts';
import type { CommandContext, Handler } from '../types.ts';
import { taskData } from './status.ts';

function quietly({ signal, print, options }: CommandContext): TaskObserver {
  return { signal, emit: (event) => event.type === 'notice' && !options.json && print(event.message) };
}

export const cancel: Handler = (context) =>
  withDatabase(context.workspace, async (database) => {
    const { id, branch, status } = database.task(context.args[0] ?? '');
    await cancelTask(database, id, context.workspace, quietly(context));
    const data = taskData(database, database.task(id));
    if (status === 'watching' && data.state === 'done') return { text: `${id} is not watched any more.`, data };
    if (data.state === 'done') return { text: `${id} is done, so there is nothing to cancel.`, data, exitCode: 1 };
    return {
      text: `Cancelled ${id}. ${data.baseCommit ? `Its work is on ${branch}.` : 'It had not begun.'}\nTo go on: reckoner resume ${id}`,
      data,
    };
  });

async function sizeOf(path: string, { home, env }: Workspace): Promise<number> {
  if (!existsSync(path)) return 0;
  const { stdout } = await runProcess(['du', '-sk', path], { cwd: home, env });
  return (Number.parseInt(stdout.toString(), 10) || 0) * 1024;
}

export const prune: Handler = (context) =>
  withDatabase(context.workspace, async (database) => {
    const { workspace, args, options, signal } = context;
    const stopped = database.tasks().filter(({ status }) => !isActive(status) && status !== 'waiting');
    const results: { id: string; status: string; bytes: number; removed: boolean; kept?: string }[] = [];
    for (const { id, status, worktree } of args[0] ? [database.task(args[0])] : stopped) {
      signal.throwIfAborted();
      if (!worktree) continue;
      const size = await sizeOf(worktree, workspace);
      const kept = options.dryRun ? undefined : await pruneTask(database, id, workspace, quietly(context));
      results.push({ id, status, bytes: size, removed: !options.dryRun && !kept, kept });
    }
    const rows = results.map(({ id, status, bytes: size, removed, kept }) => [
      ...[id, status, bytes(size)],
      removed ? 'removed; its branch stays' : kept ? `kept: ${kept}` : '',
    ]);
    return {
      text: columns(rows) || 'There is no worktree to remove.',
      data: results,
      exitCode: results.some(({ kept }) => kept) ? 1 : 0,
    };
  });
