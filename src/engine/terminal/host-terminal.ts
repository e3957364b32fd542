import { constants, openSync } from 'node:fs';
import type { ReadStream, WriteStream } from 'node:tty';
import type { Env } from '../platform/process.ts';
import type { Size } from './geometry.ts';
import { HostFacts } from './host-facts.ts';
import { changeModes, type HostModes, NO_MODES, PLAIN_DRAWING } from './host-modes.ts';
import { PtyWriter } from './pty-writer.ts';

/** Saves the title, takes the alternate screen and stops wrapping. */
const ENTER = '\x1b[22;0t\x1b[?1049h\x1b[?7l';
const LEAVE = '\x1b[?1049l\x1b[23;0t';

/** How long a stalled terminal may hold up an exit. */
const FLUSH_MS = 3000;

/** Node's own stdout blocks on a slow terminal, and keys would wait behind it. */
function openOutput(): number {
  try {
    return openSync('/dev/tty', constants.O_WRONLY | constants.O_NONBLOCK);
  } catch {
    return 1;
  }
}

/** The user's real terminal. Nothing else writes to it while the cockpit runs. */
export class HostTerminal {
  readonly facts = new HostFacts();
  readonly writer = new PtyWriter(openOutput());
  entered = false;
  private asked = false;
  private modes = NO_MODES;
  private readonly undoings = new Set<string>();

  constructor(
    readonly input: ReadStream,
    readonly output: WriteStream,
    readonly env: Env,
  ) {}

  get size(): Size {
    return { cols: Math.max(1, this.output.columns), rows: Math.max(1, this.output.rows) };
  }

  enter(): void {
    this.input.setRawMode(true);
    this.entered = true;
    this.write(this.asked ? ENTER : ENTER + this.facts.ask(this.env.TERM));
    this.asked = true;
  }

  /** Reads the size again. A process that is stopped, or in the background, is not told of a change. */
  measure(): void {
    (this.output as WriteStream & { _refreshSize(): void })._refreshSize();
  }

  /** `undoing` is written when the terminal is given back. */
  write(data: string | Uint8Array, undoing?: string): void {
    if (!this.entered || data.length === 0) return;
    this.writer.write(typeof data === 'string' ? Buffer.from(data) : data);
    if (undoing) this.undoings.add(undoing);
  }

  setModes(modes: HostModes): void {
    if (!this.entered) return;
    this.write(changeModes(this.modes, modes));
    this.modes = modes;
  }

  /** Synchronous, so that it can run as the process exits. `words` are left in the shell. */
  leave(words?: Uint8Array): void {
    if (this.entered) {
      this.setModes(NO_MODES);
      this.write(PLAIN_DRAWING + [...this.undoings].join('') + LEAVE);
      this.undoings.clear();
    }
    if (words) this.writer.write(words);
    this.writer.flush(FLUSH_MS);
    if (this.entered) this.input.setRawMode(false).pause();
    this.entered = false;
  }
}
