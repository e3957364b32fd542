import { clock } from '../../engine/terminal/clock.ts';
import { canonicalName, type Key } from '../../engine/terminal/keys.ts';

export interface KeyTargets {
  /** Keys for the agent's side of the screen: the agent itself, or its history. */
  agentView(keys: readonly Key[]): void;
  panel(key: Key, serial: number): void;
  report(raw: string): void;
}

/** Ctrl+C takes the keyboard back from a panel that has left a key unanswered for this long. */
const STUCK_MS = 3000;

/** Nobody types this many characters between two reads. */
const BURST = 64;

/** The panel draws a frame for each key, so the rest of a burst, such as an unbracketed paste, goes as one. */
function joinBursts(keys: readonly Key[]): Key[] {
  const joined: Key[] = [];
  let run = 0;
  for (const key of keys) {
    run = key.text !== undefined && key.name !== 'paste' && !key.released ? run + 1 : 0;
    const last = run > BURST ? joined.pop() : undefined;
    joined.push(last ? { name: 'text', raw: last.raw + key.raw, text: `${last.text}${key.text}` } : key);
  }
  return joined;
}

/**
 * Decides who gets each key. From a hotkey on, all keys go to the panel, which passes back those that it does not
 * want. Direct delivery resumes once the panel has caught up, so the agent gets its keys in the order typed.
 */
export class KeyRouter {
  focused = true;
  private hotkeys = new Set<string>();
  private captured = false;
  private serial = 0;
  private waitingSince?: number;
  /** Keys that are down and went to the panel. The agent must not see them come up. */
  private readonly taken = new Set<string | undefined>();

  constructor(private readonly targets: KeyTargets) {}

  setHotkeys(names: readonly string[]): void {
    this.hotkeys = new Set(names.map(canonicalName));
  }

  route(keys: readonly Key[]): void {
    let direct: Key[] = [];
    for (const key of this.captured || keys.some(({ name }) => this.hotkeys.has(name)) ? joinBursts(keys) : keys) {
      const target = this.targetOf(key);
      if (target === 'agentView') direct.push(key);
      else if (target === 'report') this.targets.report(key.raw);
      else if (target === 'panel') {
        if (direct.length > 0) this.targets.agentView(direct);
        direct = [];
        this.captured = true;
        this.waitingSince ??= clock();
        this.targets.panel(key, ++this.serial);
      }
    }
    if (direct.length > 0) this.targets.agentView(direct);
  }

  /** The panel is about to show something that takes keys. */
  take(): void {
    this.captured = true;
  }

  capture(captured: boolean, serial: number): void {
    this.waitingSince = undefined;
    if (captured || serial === this.serial) this.captured = captured;
  }

  /** The panel is gone: every key is the agent's. */
  release(): void {
    this.hotkeys.clear();
    this.captured = false;
  }

  private targetOf({ name, base, released, mouse }: Key): keyof KeyTargets | undefined {
    if (name === 'report') return 'report';
    if (name === 'focus' || name === 'blur') {
      this.focused = name === 'focus';
      return 'agentView';
    }
    if (released) return this.taken.delete(base) ? undefined : 'agentView';
    if (this.captured && mouse?.left && mouse.action !== 'release') return 'panel';
    if (name === 'mouse' || name === 'modifier') return this.captured ? undefined : 'agentView';
    if (name === 'ctrl+c' && clock() - (this.waitingSince ?? Number.POSITIVE_INFINITY) > STUCK_MS) {
      this.captured = false;
    }
    const forPanel = this.captured || this.hotkeys.has(name);
    this.taken[forPanel ? 'add' : 'delete'](base);
    return forPanel ? 'panel' : 'agentView';
  }
}
