import { type Key, legacyText } from '../../engine/terminal/keys.ts';
import type { ToPanel } from './protocol.ts';

export interface TypingTargets {
  send(keys: readonly Key[]): void;
  sample(): void;
  tell(message: ToPanel): void;
}

/** The panel hears of plain typing after its echo, so that its thread does not wake while the echo is on its way. */
const BATCH_MS = 20;
const HOLD_MS = 5000;

const NOT_TYPING = new Set(['mouse', 'wheelup', 'wheeldown', 'modifier', 'focus', 'blur']);
const INTERRUPTS = new Set(['escape', 'ctrl+c']);

export const isTyping = ({ name, released }: Key): boolean => !released && !NOT_TYPING.has(name);

function typedText(key: Key): string {
  // A line end in a paste is no Enter.
  if (key.name === 'paste') return (key.text ?? '').replace(/[\x00-\x1f\x7f]/g, ' ');
  return legacyText(key) ?? key.raw;
}

/** Gives the agent its keys, tells the panel of them, and holds an Enter back when the panel has asked for that. */
export class Typing {
  private holding = false;
  private held?: Key[];
  private holdTimer?: NodeJS.Timeout;
  private untold: Key[] = [];
  private sentAt = 0;
  private batchTimer?: NodeJS.Timeout;

  constructor(private readonly targets: TypingTargets) {}

  type(keys: readonly Key[]): void {
    if (this.held) {
      this.held = this.held.concat(keys);
      if (keys.some(({ name, released }) => INTERRUPTS.has(name) && !released)) this.release(true);
      return;
    }
    const enter = this.holding ? keys.findIndex(({ name, released }) => name === 'enter' && !released) : -1;
    this.deliver(enter < 0 ? keys : keys.slice(0, enter));
    if (enter < 0) return;
    this.held = keys.slice(enter);
    this.holdTimer = setTimeout(() => this.release(true), HOLD_MS);
    this.report();
    this.targets.sample();
    this.targets.tell({ type: 'held' });
  }

  holdEnter(holding: boolean): void {
    this.holding = holding;
  }

  /** Lets the held Enter go. A second one behind it is held in its turn, unless `all` go. */
  release(all = false): void {
    const keys = this.held ?? [];
    clearTimeout(this.holdTimer);
    this.held = undefined;
    this.deliver(all ? keys : keys.slice(0, 1));
    if (!all) this.type(keys.slice(1));
  }

  private deliver(keys: readonly Key[]): void {
    if (keys.length === 0) return;
    this.sentAt = Date.now();
    this.targets.send(keys);
    const typed = keys.filter(isTyping);
    for (const key of typed) this.untold.push(key);
    const entered = typed.some(({ name }) => name === 'enter');
    if (entered) this.targets.sample();
    if (entered || typed.some(({ name }) => INTERRUPTS.has(name))) this.report();
    else if (typed.length > 0) this.batchTimer ??= setTimeout(() => this.report(), BATCH_MS);
  }

  private report(): void {
    clearTimeout(this.batchTimer);
    this.batchTimer = undefined;
    const keys = this.untold.splice(0);
    if (keys.length === 0) return;
    this.targets.tell({
      type: 'typed',
      text: keys.map(typedText).join(''),
      keys: keys.map(({ name }) => name),
      time: this.sentAt,
    });
  }

  dispose(): void {
    clearTimeout(this.holdTimer);
    this.report();
  }
}
