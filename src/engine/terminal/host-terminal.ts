import type { Writable } from 'node:stream';
import type { Env } from '../platform/process.ts';
import type { Size } from './geometry.ts';
import { HostFacts } from './host-facts.ts';
import { changeModes, type HostModes, NO_MODES, PLAIN_DRAWING } from './host-modes.ts';

/** Saves the title, takes the alternate screen and stops wrapping. */
const ENTER = '\x1b[22;0t\x1b[?1049h\x1b[?7l';
const LEAVE = '\x1b[?1049l\x1b[23;0t';

/**
 * A terminal that reads nothing is sent no frames, but titles and clipboard writes pile up. Past this much it is given
 * up for dead, so that a lost connection never holds the agent back.
 */
const MAX_UNREAD_BYTES = 32 * 1024 * 1024;

/** The user's real terminal, while there is one. Between terminals it keeps the size of the last, and writes nothing. */
export class HostTerminal {
  readonly facts = new HostFacts();
  /** Called when a terminal that was `backedUp` has caught up. */
  onDrain?: () => void;
  private output?: Writable;
  private behind = false;
  private asked = false;
  private modes = NO_MODES;
  private readonly undoings = new Set<string>();

  constructor(
    public size: Size,
    public env: Env,
  ) {}

  get entered(): boolean {
    return this.output !== undefined;
  }

  get backedUp(): boolean {
    return this.behind;
  }

  /** The next terminal is another one, of which nothing is known yet. */
  meet(env: Env): void {
    this.env = env;
    this.asked = false;
    this.facts.forget();
  }

  /** Takes the screen over. The caller has put the keyboard in raw mode. */
  enter(output: Writable): void {
    this.output = output;
    this.write(this.asked ? ENTER : ENTER + this.facts.ask(this.env.TERM));
    this.asked = true;
  }

  /** The caller may reuse `data` afterwards. `undoing` is written when the terminal is given back. */
  write(data: string | Uint8Array, undoing?: string): void {
    const { output } = this;
    if (!output?.writable || data.length === 0) return;
    output.write(typeof data === 'string' ? data : Buffer.from(data), this.written);
    this.behind = output.writableLength > 0;
    if (output.writableLength > MAX_UNREAD_BYTES) output.destroy();
    if (undoing) this.undoings.add(undoing);
  }

  setModes(modes: HostModes): void {
    if (!this.entered) return;
    this.write(changeModes(this.modes, modes));
    this.modes = modes;
  }

  leave(): void {
    this.setModes(NO_MODES);
    this.write(PLAIN_DRAWING + [...this.undoings].join('') + LEAVE);
    this.undoings.clear();
    this.output = undefined;
    this.behind = false;
  }

  private readonly written = (): void => {
    if (!this.behind || this.output?.writableLength !== 0) return;
    this.behind = false;
    this.onDrain?.();
  };
}
