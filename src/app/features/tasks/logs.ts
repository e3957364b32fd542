import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { withDatabase } from '../../../engine/factory/state/database.ts';
import { LogTail, rowOf } from '../../../engine/factory/state/log-reader.ts';
import { SetupError } from '../../../engine/platform/errors.ts';
import { isLocked } from '../../../engine/platform/lock.ts';
import type { Env } from '../../../engine/platform/process.ts';
import { plainText } from '../../../engine/platform/text.ts';
import { bytes, clock, columns } from '../../cli/columns.ts';
import type { CommandResult, Given, Handler } from '../types.ts';

const APP = ['stdout.jsonl', 'stderr.log'];
const LINT = ['toolchain.jsonl', 'linter.jsonl', 'fix-loop-summary.jsonl'];
const POLL_MS = 200;
const LATEST_EVENTS = 20;

function filesFor({ app, lint, filter }: Given['options']): string[] {
  if (app || lint) return [...(app ? APP : []), ...(lint ? LINT : [])];
  return ['events.jsonl', ...APP, ...(filter === undefined ? [] : LINT)];
}

function readable(line: string): string {
  const { time, msg, failures, remediation } = rowOf(line);
  const details = [failures ?? [], remediation ?? []].flat().map((detail) => `\n            ${detail}`);
  return plainText(`${time ? `${clock(time)}  ` : ''}${msg}${details.join('')}`);
}

function summary(directory: string): CommandResult {
  const files = readdirSync(directory).flatMap((name) => {
    const stats = statSync(join(directory, name));
    return stats.isFile() ? [{ name, bytes: stats.size }] : [];
  });
  const events = [...new LogTail(join(directory, 'events.jsonl')).read()].flat();
  const latest = events.filter((line) => rowOf(line).level !== 'debug').slice(-LATEST_EVENTS);
  const listing = columns(files.map((file) => [`  ${file.name}`, bytes(file.bytes)]));
  return { text: [directory, listing, '', ...latest.map(readable)].join('\n'), data: { directory, files } };
}

/** Where the rows go: to `hl` if it is installed and a person is reading. */
async function pager(env: Env): Promise<{ input: Writable; closed: Promise<unknown> } | undefined> {
  const program = process.stdout.isTTY && (await import('../../../engine/platform/programs.ts')).findProgram('hl', env);
  if (!program) return undefined;
  const child = spawn(program, ['-P'], { env, stdio: ['pipe', 'inherit', 'inherit'] });
  return { input: child.stdin.on('error', () => {}), closed: once(child, 'close') };
}

export const logs: Handler = ({ workspace, args: [id = ''], options }) =>
  withDatabase(workspace, async (database) => {
    const task = database.task(id);
    const directory = join(database.places.logs, task.id);
    if (!existsSync(directory)) throw new SetupError(`The logs of ${task.id} are not in ${directory}. Check logs_dir.`);
    const { app, lint, filter, follow, json } = options;
    if (!app && !lint && filter === undefined && !follow) return summary(directory);

    const wanted = String(filter ?? '').toLowerCase();
    const matches = (line: string): boolean =>
      !wanted ||
      line.toLowerCase().includes(wanted) ||
      (line.includes('\\') && readable(line).toLowerCase().includes(wanted));
    const tails = filesFor(options).map((name) => new LogTail(join(directory, name)));
    const hl = json ? undefined : await pager(workspace.env);
    const output = hl?.input ?? process.stdout;
    const render = json || hl ? (line: string): string => JSON.stringify(rowOf(line)) : readable;
    const rows: object[] = [];
    let shown = 0;

    for (let live = true; live && output.writable; ) {
      live = Boolean(follow) && [database.taskLock(task.id), database.watchLock(task.id)].some(isLocked);
      for (const tail of tails) {
        for (const batch of tail.read()) {
          const lines = batch.filter(matches);
          shown += lines.length;
          if (json && !follow) rows.push(...lines.map(rowOf));
          else if (lines.length > 0)
            await new Promise((done) => output.write(`${lines.map(render).join('\n')}\n`, done));
        }
      }
      if (live) await delay(POLL_MS);
    }
    hl?.input.end();
    await hl?.closed;
    return { text: shown > 0 ? '' : 'No log lines match.', data: follow ? database.task(task.id) : rows };
  });
