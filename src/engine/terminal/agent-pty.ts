import { existsSync, readSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { SocketConstructorOpts } from 'node:net';
import { dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { ReadStream } from 'node:tty';
import { readText } from '../platform/files.ts';
import { type Argv, type Env, killGroup, runProcess } from '../platform/process.ts';
import { shellLaunch } from './agent-launch.ts';
import type { Size } from './geometry.ts';
import { PtyWriter } from './pty-writer.ts';

export interface AgentPtyOptions {
  readonly command: Argv;
  readonly cwd: string;
  readonly env: Env;
  readonly size: Size;
  /** A private directory that lasts for this launch. */
  readonly runtimeDir: string;
}

/** node-pty's native part. Its own wrapper writes through the thread pool, and can lose the last output at an exit. */
interface NativePty {
  fork(
    file: string,
    args: string[],
    env: string[],
    cwd: string,
    cols: number,
    rows: number,
    uid: -1,
    gid: -1,
    utf8: true,
    helper: string,
    onExit: (code: number, signal: number) => void,
  ): { readonly fd: number; readonly pid: number };
  resize(fd: number, cols: number, rows: number, pixelWidth: number, pixelHeight: number): void;
}

function loadNative(): { native: NativePty; helper: string } {
  const require = createRequire(import.meta.url);
  const root = dirname(require.resolve('node-pty'));
  const built = join(root, '../build/Release');
  const folder = existsSync(join(built, 'pty.node'))
    ? built
    : join(root, `../prebuilds/${process.platform}-${process.arch}`);
  return { native: require(join(folder, 'pty.node')) as NativePty, helper: join(folder, 'spawn-helper') };
}

/** A read that fills the pty's buffer is the start of something longer. */
const FULL_READ = process.platform === 'darwin' ? 1024 : 4095;

/** The most that is taken in at a time, which is also about what a pty can hold. Keys are read in between. */
const BATCH = 1 << 16;

/** The waits between looks at an agent that may be about to stop. It has its screen to put away first. */
const STOP_LOOKS_MS = [100, 100, 200, 400, 800, 1600];

/** `more` is true when the agent is surely in the middle of printing. The bytes are reused afterwards. */
export type OutputListener = (data: Uint8Array, more: boolean) => void;

/** The agent's process, in a terminal of its own. */
export class AgentPty {
  /** The agent's exit code, or 128 plus the signal that ended it. */
  readonly exited: Promise<number>;
  private readonly native: NativePty;
  private readonly pty: ReturnType<NativePty['fork']>;
  private readonly reader: ReadStream;
  private readonly writer: PtyWriter;
  private readonly pidFile: string;
  private readonly buffer = new Uint8Array(BATCH);
  /** What an agent printed that exited before anyone listened. */
  private readonly early: Uint8Array[] = [];
  private listener: OutputListener = (data) => void this.early.push(data.slice());
  private open = true;
  private running = true;
  private jobId = 0;
  /** The agent has stopped, and the shell above it does not know. */
  private unnoticed = false;

  constructor({ command, cwd, env, size, runtimeDir }: AgentPtyOptions) {
    const { native, helper } = loadNative();
    let exit: (code: number) => void;
    this.exited = new Promise((resolve) => {
      exit = resolve;
    });
    this.native = native;
    this.pidFile = join(runtimeDir, 'agent.pid');
    const shell = shellLaunch(command, { ...env, PWD: cwd, TERM: 'xterm-256color' }, this.pidFile);
    this.pty = native.fork(
      '/bin/sh',
      shell.args,
      shell.env,
      cwd,
      size.cols,
      size.rows,
      -1,
      -1,
      true,
      helper,
      (code, signal) => {
        this.running = false;
        this.close();
        exit(signal ? 128 + signal : code);
      },
    );
    this.writer = new PtyWriter(this.pty.fd);
    const onread = { buffer: this.buffer, callback: (length: number) => void this.take(length, FULL_READ) };
    this.reader = new ReadStream(this.pty.fd, { onread } as SocketConstructorOpts);
    this.reader.on('end', () => this.close()).on('error', () => this.close());
  }

  listen(listener: OutputListener): void {
    this.listener = listener;
    for (const data of this.early.splice(0)) listener(data, false);
    if (this.open) this.take(0, 0);
    if (this.open) this.reader.resume();
  }

  write(data: Uint8Array): void {
    if (!this.reader.destroyed) this.writer.write(data);
  }

  resize({ cols, rows }: Size): void {
    if (!this.reader.destroyed) this.native.resize(this.pty.fd, cols, rows, 0, 0);
  }

  /**
   * Whether the agent has stopped without a word from its shell, or with `soon` does so in the next seconds. The /bin/sh
   * of macOS never notices a stopped job. One that does takes the terminal back at once, so that the job is not seen
   * twice as both stopped and in front.
   */
  async stopsUnnoticed(soon: boolean): Promise<boolean> {
    let seen = false;
    for (const ms of STOP_LOOKS_MS) {
      await delay(ms, undefined, { ref: false });
      const stopped = /^\s*T.*\+/.test(await this.jobState());
      if (stopped && seen) {
        this.unnoticed = true;
        return true;
      }
      if (!stopped && !soon) break;
      seen = stopped;
    }
    return false;
  }

  /** Lets a stopped agent go on. The second signal is for a script that had not yet stopped at the first. */
  wake(): void {
    if (this.unnoticed) killGroup(this.job, 'SIGCONT');
    this.unnoticed = false;
    killGroup(this.pty.pid, 'SIGCONT');
    setTimeout(() => this.running && killGroup(this.pty.pid, 'SIGCONT'), 200).unref();
  }

  /** Writes the agent's process id again, which its shell reads after each stop. */
  restorePidFile(): void {
    if (this.job) writeFileSync(this.pidFile, `${this.job}\n`);
  }

  /** Signals the agent and the processes of its job. */
  kill(signal: 'SIGHUP' | 'SIGKILL'): void {
    const { job } = this;
    killGroup(job, signal);
    if (this.unnoticed) killGroup(job, 'SIGCONT');
    if (this.running) killGroup(this.pty.pid, job && signal === 'SIGHUP' ? 'SIGCONT' : signal);
  }

  /** Remembered, since its file may be deleted. */
  private get job(): number {
    this.jobId ||= Number(readText(this.pidFile));
    return this.jobId;
  }

  /** As `ps` gives it: `T` for stopped, and `+` for having the terminal. Empty if there is no telling. */
  private async jobState(): Promise<string> {
    if (!this.running) return '';
    const asking = runProcess(['/bin/ps', '-o', 'stat=', '-p', String(this.job)], {
      cwd: '/',
      env: {},
      untethered: true,
    });
    return asking.then(
      ({ stdout }) => stdout.toString(),
      () => '',
    );
  }

  /** Reads on for as long as reads are this long, so that a frame of the agent's is parsed and painted whole. */
  private take(first: number, full: number): void {
    let length = first;
    let last = first;
    try {
      while (last >= full && length < BATCH) {
        last = readSync(this.pty.fd, this.buffer, length, BATCH - length, null);
        length += last;
        if (last === 0) break;
      }
    } catch {
      // EAGAIN or EIO: there is no more for now, or for good.
    }
    if (length === 0) return;
    // The shell has written it by the time that the agent prints.
    this.jobId ||= this.job;
    this.listener(this.buffer.subarray(0, length), last >= FULL_READ || length === BATCH);
  }

  /** Node takes a hang-up for the end of the stream, while the agent's last words may still be unread. */
  private close(): void {
    if (!this.open) return;
    this.open = false;
    this.writer.close();
    for (let batches = 0; batches < 4 && !this.reader.destroyed; batches++) this.take(0, 0);
    this.reader.destroy();
  }
}
