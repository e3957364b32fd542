import { spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { SetupError } from '../../engine/platform/errors.ts';
import { readText } from '../../engine/platform/files.ts';
import { parseObject } from '../../engine/platform/json.ts';
import { clip, oneLine } from '../../engine/platform/text.ts';
import type { Size } from '../../engine/terminal/geometry.ts';
import { sessionPaths } from './paths.ts';
import { pinBuild } from './pinned-build.ts';
import type { Reply, StartRequest } from './wire.ts';

/** The window of a session that no terminal has shown yet. */
const DETACHED_SIZE: Size = { cols: 120, rows: 40 };

/** It only has to differ from the user's other sessions. */
export const newId = (): string => Math.random().toString(36).slice(2, 10).padEnd(8, '0');

type Defaulted = 'id' | 'size' | 'listedIn';
export type SessionOrder = Omit<StartRequest, Defaulted> & Partial<Pick<StartRequest, Defaulted>>;

/** Starts a session's process, which outlives this one. Resolves once it can be reached. */
export async function startSession(order: SessionOrder): Promise<{ id: string; name: string }> {
  const { id = newId(), size = DETACHED_SIZE, workspace, listedIn = workspace.home } = order;
  const { log } = sessionPaths(listedIn, id);
  mkdirSync(dirname(log), { recursive: true, mode: 0o700 });
  const stderr = openSync(log, 'a', 0o600);
  const script = join(pinBuild(listedIn), 'dist/session.cjs');
  const options = { cwd: '/', env: workspace.env, detached: true };
  const child = spawn(process.execPath, [...process.execArgv, script], { ...options, stdio: ['pipe', 'pipe', stderr] });
  closeSync(stderr);
  child.unref();
  child.stdin?.on('error', () => {}).end(JSON.stringify({ ...order, id, size, listedIn }));
  const answer = await new Promise<string>((resolve, reject) => {
    child.on('error', reject);
    child.stdout?.once('data', (line) => resolve(String(line))).once('close', () => resolve(''));
  });
  child.stdout?.destroy();
  const { text: name, error = lastError(log) } = parseObject<Reply>(answer) ?? {};
  if (name) return { id, name };
  if (!order.again) rmSync(log, { force: true });
  throw new SetupError(error);
}

/** Why a session's process died, as far as it said. */
export function lastError(log: string): string {
  const said = readText(log)
    ?.match(/^\w*Error\b.*/gm)
    ?.at(-1);
  return `The session's process ended${said ? ` (${clip(oneLine(said), 300)})` : ''}.`;
}
