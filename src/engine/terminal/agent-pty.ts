import { existsSync, readSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { SocketConstructorOpts } from 'node:net';
import { dirname, join } from 'node:path';
import { ReadStream } from 'node:tty';
import { readText } from '../platform/files.ts';
import { type Argv, type Env, killGroup } from '../platform/process.ts';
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

  /** Lets a stopped agent go on. The second signal is for a script that had not yet stopped at the first. */
  wake(): void {
    killGroup(this.pty.pid, 'SIGCONT');
    setTimeout(() => this.running && killGroup(this.pty.pid, 'SIGCONT'), 200).unref();
  }

  /** Signals the agent and the processes of its job. */
  kill(signal: 'SIGHUP' | 'SIGKILL'): void {
    const job = Number(readText(this.pidFile));
    killGroup(job, signal);
    if (this.running) killGroup(this.pty.pid, job && signal === 'SIGHUP' ? 'SIGCONT' : signal);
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
    if (length > 0) this.listener(this.buffer.subarray(0, length), last >= FULL_READ || length === BATCH);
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
