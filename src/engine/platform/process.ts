import { spawn } from 'node:child_process';
import { startAwakeClock } from './awake.ts';
import { codeOf, SetupError } from './errors.ts';
import { prepareTether, tether } from './tether.ts';

export type Env = Readonly<Record<string, string | undefined>>;

/** A program and its arguments. */
export type Argv = readonly [string, ...string[]];

/** Rewrites a command so that it runs in a task's sandbox. */
export type Confine = (command: Argv, where: { readonly cwd: string; readonly env: Env }) => Argv;

export interface ProcessOptions {
  readonly cwd: string;
  readonly env: Env;
  /** Written to stdin, which is then closed. */
  readonly input?: string | Buffer;
  /** Ends the whole process group and rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  /** Time in which the machine sleeps does not count. */
  readonly timeoutMs?: number;
  readonly confine?: Confine;
  /** Lets it finish if Reckoner is killed. Otherwise it is ended, since nothing would hold it to its time limit. */
  readonly untethered?: boolean;
  /** Bytes kept of each stream. Past this, the oldest output is dropped. */
  readonly maxOutput?: number;
  readonly onStart?: (pid: number) => void;
  readonly onOutput?: (chunk: Buffer, stream: 'stdout' | 'stderr') => void;
}

export interface ProcessResult {
  /** `null` when a signal ended the process. */
  readonly code: number | null;
  readonly stdout: Buffer;
  readonly stderr: Buffer;
  readonly timedOut: boolean;
  readonly truncated: boolean;
}

/** How long a finished program's pipes may be held open by something it left running. */
const STRAGGLER_MS = 500;

/** Signals a process group, which may already be gone. */
export function killGroup(pid: number | undefined, signal: NodeJS.Signals = 'SIGKILL'): void {
  try {
    if (pid) process.kill(-pid, signal);
  } catch (error) {
    if (codeOf(error) !== 'ESRCH' && codeOf(error) !== 'EPERM') throw error;
  }
}

/** Runs a program in a process group of its own. A non-zero exit is a result; a missing program throws. */
export function runProcess(command: Argv, options: ProcessOptions): Promise<ProcessResult> {
  const { cwd, env, input, signal, timeoutMs, maxOutput = Number.POSITIVE_INFINITY, onOutput } = options;
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const [program, ...args] = options.confine?.(command, { cwd, env }) ?? command;
    if (!options.untethered) prepareTether();
    const child = spawn(program, args, { cwd, env, detached: true });
    if (!options.untethered) tether(child);
    if (child.pid) options.onStart?.(child.pid);
    const output = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
    const timers: NodeJS.Timeout[] = [];
    let timedOut = false;
    let truncated = false;

    const end = (): void => killGroup(child.pid);
    const expire = (): void => {
      timedOut = true;
      end();
    };
    signal?.addEventListener('abort', end);
    const clock = timeoutMs ? startAwakeClock(timeoutMs, expire) : undefined;

    for (const name of ['stdout', 'stderr'] as const) {
      let size = 0;
      child[name].on('data', (chunk: Buffer) => {
        onOutput?.(chunk, name);
        output[name].push(chunk);
        size += chunk.length;
        while (size > maxOutput && output[name].length > 1) {
          size -= output[name].shift()?.length ?? 0;
          truncated = true;
        }
      });
    }
    // A program may exit without reading its input.
    child.stdin.on('error', () => {}).end(input);

    const letGo = (): void => {
      end();
      child.stdout.destroy();
      child.stderr.destroy();
    };
    // The immediate lets output that is already in the pipe be read first, however late the timer fires.
    child.on('exit', () => timers.push(setTimeout(() => setImmediate(letGo), STRAGGLER_MS)));
    child.on('error', (error) => {
      reject(codeOf(error) === 'ENOENT' ? new SetupError(`Cannot find "${program}". Install it or fix PATH.`) : error);
    });
    child.on('close', (code) => {
      timers.forEach(clearTimeout);
      clock?.stop();
      signal?.removeEventListener('abort', end);
      if (signal?.aborted) return reject(signal.reason);
      const joined = (chunks: Buffer[]): Buffer => {
        const bytes = Buffer.concat(chunks);
        // Dropping the oldest output may have cut a character in two.
        return truncated
          ? bytes.subarray(
              Math.max(
                0,
                bytes.findIndex((byte) => byte >> 6 !== 0b10),
              ),
            )
          : bytes;
      };
      resolve({ code, stdout: joined(output.stdout), stderr: joined(output.stderr), timedOut, truncated });
    });
  });
}
