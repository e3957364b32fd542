import type { ChildProcess } from 'node:child_process';
import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { shellQuote } from './text.ts';

/**
 * The one way to tie something to this process: a small shell that outlives it. Each line that the shell reads replaces
 * its script. Its input ends when we do, however that comes about, and it then runs the last one.
 */
const WATCHDOG = `newline='
'
while IFS= read -r line; do script=$line; done
eval "$script"`;

const commands = new Set<readonly string[]>();
let watchdog: Socket | undefined;

/** Call it before starting a process, which would otherwise run untethered while the watchdog starts. */
export function prepareTether(): void {
  watchdog ??= startWatchdog();
}

/** Has a command run if this process ends, even by SIGKILL. The latest runs first. Returns what cancels it. */
export function atDeath(command: readonly string[]): () => void {
  prepareTether();
  commands.add(command);
  sendScript();
  return () => {
    commands.delete(command);
    sendScript();
  };
}

/** Has a child's process group killed if this process ends first. The child must have been started `detached`. */
export function tether(child: ChildProcess): void {
  if (child.pid) child.on('close', atDeath(['kill', '-KILL', `-${child.pid}`]));
}

function sendScript(): void {
  const quote = (word: string): string => shellQuote(word).replaceAll('\n', `'"$newline"'`);
  const script = [...commands].reverse().map((command) => command.map(quote).join(' '));
  watchdog?.write(`${script.join('; ')}\n`);
}

function startWatchdog(): Socket {
  const child = spawn('/bin/sh', ['-c', WATCHDOG], { cwd: '/', detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  const forget = (): void => {
    if (watchdog === child.stdin) watchdog = undefined;
  };
  child.on('error', forget).on('exit', forget).unref();
  return (child.stdin as Socket).on('error', forget).unref();
}

/** How long it may take, after this process has died, until what it had tethered is gone. */
export const TETHER_MS = 600;
