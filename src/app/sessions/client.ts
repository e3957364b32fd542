import { existsSync, mkdtempSync, rmSync, statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isatty } from 'node:tty';
import { messageOf, SetupError } from '../../engine/platform/errors.ts';
import { requireProgram } from '../../engine/platform/programs.ts';
import { atDeath } from '../../engine/platform/tether.ts';
import type { Workspace } from '../../engine/platform/workspace.ts';
import { REPAIR } from '../../engine/terminal/host-modes.ts';
import { keepLineSettingsAtExit } from '../../engine/terminal/line-settings.ts';
import { MIN_SIZE } from '../cockpit/layout.ts';
import type { CommandResult } from '../features/types.ts';
import { ask, eventually } from './ask.ts';
import { attachTo, terminalSize } from './attachment.ts';
import { sessionPaths } from './paths.ts';
import type { SessionOrder } from './start.ts';
import { lastError, startSession } from './start.ts';
import type { Departure } from './wire.ts';

/** How long a hand-over may take to stop one agent and start the next. */
const RESTART_MS = 40_000;
const HUNG_UP = 129;

export function requireTerminal(): void {
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    throw new SetupError('The cockpit needs a terminal. In a script, use: reckoner run --prompt TEXT -- AGENT');
  }
  const { cols, rows } = terminalSize();
  if (cols < MIN_SIZE.cols || rows < MIN_SIZE.rows) {
    throw new SetupError(`The window is ${cols}×${rows}. Make it at least ${MIN_SIZE.cols}×${MIN_SIZE.rows}.`);
  }
}

/** Starts a session for this terminal, and returns its id. */
export async function startHere(order: SessionOrder): Promise<string> {
  requireProgram(order.command, order.workspace.env);
  requireTerminal();
  return (await startSession({ ...order, size: terminalSize(), awaitsClient: true })).id;
}

/** Room for a copy of Reckoner, and to spare. */
const NEEDED_BYTES = 16 * 1024 * 1024;

/** Starts a session and shows it. A full disk must not keep the agent from starting, so it then ends with the terminal. */
export async function startAndShow(order: SessionOrder): Promise<CommandResult> {
  const { workspace } = order;
  const { bavail, bsize, blocks } = statfsSync(workspace.home);
  // Some network disks give no figures at all.
  if (blocks === 0 || bavail * bsize >= NEEDED_BYTES) return runClient(workspace, await startHere(order));
  const listedIn = mkdtempSync(join(tmpdir(), 'reckoner-'));
  const forget = atDeath(['rm', '-rf', listedIn]);
  try {
    const id = await startHere({ ...order, listedIn, ephemeral: true });
    const notice = 'The home disk is full, so this session ends with its terminal. Free some space.';
    return await runClient({ ...workspace, home: listedIn }, id, notice);
  } finally {
    rmSync(listedIn, { recursive: true, force: true, maxRetries: 5 });
    forget();
  }
}

/** The session that the user wants to see next, started if it has to be. */
export async function arriveAt(departure: Exclude<Departure, { type: 'detach' }>, here: Workspace): Promise<string> {
  const { isRunning, listSessions } = await import('./records.ts');
  if (departure.type === 'switch' && isRunning(here.home, departure.id)) return departure.id;
  const { restartOrder, workspaceAt } = await import('./restart.ts');
  if (departure.type === 'start') {
    const { cwd, command, name } = departure;
    const order = { workspace: await workspaceAt(cwd, here), command, name };
    return departure.worktree
      ? (await import('./in-worktree.ts')).startInWorktree(order, undefined, startHere)
      : startHere(order);
  }
  const record = listSessions(here.home).find(({ id }) => id === departure.id);
  if (!record) throw new SetupError('That session has ended.');
  return startHere(await restartOrder(record, here));
}

/** Shows a session in this terminal, and each one that the user goes on to, until they leave. */
export async function runClient(here: Workspace, first: string, firstNotice?: string): Promise<CommandResult> {
  const { home, env } = here;
  // A terminal that has gone refuses every call. The session sees this process end, and goes on.
  const hangUp = (): never => {
    keepLineSettingsAtExit();
    return process.exit(HUNG_UP);
  };
  process.on('SIGHUP', hangUp);
  process.stdin.on('error', hangUp);
  let id = first;
  let notice = firstNotice;
  for (;;) {
    const farewell = await attachTo(home, id, env, notice);
    notice = undefined;
    if (!isatty(0)) hangUp();
    if (!farewell || (farewell.type === 'ended' && farewell.untidy)) process.stdout.write(REPAIR);
    if (farewell?.type === 'ended') {
      process.stdout.write(Buffer.from(farewell.words, 'base64'));
      return { text: await keptNotice(home, id), exitCode: farewell.code };
    }
    if (farewell?.type === 'switch' || farewell?.type === 'start') {
      try {
        id = await arriveAt(farewell, here);
      } catch (error) {
        notice = messageOf(error);
      }
    } else if (farewell?.type !== 'restarting' || !(await comesBack(home, id))) return leave(home, id, farewell?.type);
  }
}

async function keptNotice(home: string, id: string): Promise<string> {
  if (!existsSync(sessionPaths(home, id).record)) return '';
  const record = (await import('./records.ts')).recordFile(home, id).read();
  return (record && (await import('./retire.ts')).describeKept(home, record)) ?? '';
}

function comesBack(home: string, id: string): Promise<boolean> {
  return eventually(async () => (await ask(home, id, { type: 'peek' })) !== undefined, RESTART_MS);
}

async function leave(home: string, id: string, why: string | undefined): Promise<CommandResult> {
  const name = (await import('./records.ts')).recordFile(home, id).read()?.name;
  const back = name ? ` To go back: reckoner attach ${name}` : '';
  if (why === 'detach') return { text: `Detached.${back}` };
  if (why === 'replaced') return { text: `Another terminal has taken the session over.${back}` };
  return { text: `${lastError(sessionPaths(home, id).log)}${back}`, exitCode: 1 };
}
