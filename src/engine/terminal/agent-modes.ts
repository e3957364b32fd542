import { GRAPHEMES, type HostFacts, SCHEME_REPORTS, WHEEL_KEYS } from './host-facts.ts';
import type { HostModes } from './host-modes.ts';
import type { Emulator } from './xterm/emulator.ts';

/** Who may take the mouse from the terminal: Reckoner and the agent, the agent alone, or nobody. */
export type MouseCapture = 'on' | 'agent' | 'off';

const MOUSE_MODES = { NONE: 0, X10: 1000, VT200: 1000, DRAG: 1002, ANY: 1003 };
const [CURSOR_KEYS, FOCUS, SGR_MOUSE, PASTE] = [1, 1004, 1006, 2004];
/** Nearly every frame switches these two, and neither concerns the real terminal's modes. */
const DRAWING_MODES = [25, 2026];

const MAX_KEYBOARD_STACK = 16;
const KITTY_FLAGS = 31;
/** Every key is reported as a sequence, with its text and its base key. */
const BASE_KEYS = 0b11101;

/** The input modes that the agent has asked for, beyond those that xterm tracks. */
export class AgentModes {
  /** Set when `forHost` may have a new answer. */
  changed = true;
  otherKeys = 0;
  schemeReports = false;
  /** Reckoner waits for a key of its own, which it must know on any layout. */
  wantsBaseKeys = false;
  /** Kitty keyboard flags, for the main screen and for the alternate one. */
  private stacks: [number[], number[]] = [[0], [0]];

  constructor(
    private readonly screen: Emulator,
    private readonly capture: MouseCapture,
  ) {
    const on = (id: string, handle: (first: number, second: number, all: Int32Array) => boolean): void => {
      const [prefix, intermediates] = id[0] === '!' ? [undefined, '!'] : [id[0], undefined];
      screen.onCsi({ prefix, intermediates, final: id[1] as string }, (given) => {
        const [first, second] = [given.params[0] as number, given.length > 1 ? (given.params[1] as number) : 0];
        if (given.length === 1 && prefix === '?' && DRAWING_MODES.includes(first)) return false;
        this.changed = true;
        return handle(first, second, given.params.subarray(0, given.length));
      });
    };
    on('>u', (flags) => this.setFlags(flags, 'push'));
    on('<u', (count) => this.popFlags(count || 1));
    on('=u', (flags, how) => this.setFlags(how === 2 ? this.kitty | flags : how === 3 ? this.kitty & ~flags : flags));
    on('>m', (resource, level) => this.setOtherKeys(resource, level));
    on('>n', (resource) => this.setOtherKeys(resource, 0));
    on('?h', (_first, _second, modes) => this.setPrivate(modes, true));
    on('?l', (_first, _second, modes) => this.setPrivate(modes, false));
    on('!p', () => false);
    for (const final of '=>c') {
      screen.terminal.parser.registerEscHandler({ final }, () => {
        this.changed = true;
        if (final === 'c') [this.stacks, this.otherKeys, this.schemeReports] = [[[0], [0]], 0, false];
        return false;
      });
    }
  }

  get kitty(): number {
    return this.stack.at(-1) ?? 0;
  }

  get hasMouse(): boolean {
    return this.capture !== 'off' && this.screen.mouse.activeProtocol !== 'NONE';
  }

  /** Pastes and focus are always reported to us, and the mouse in one encoding. The agent gets what it asked for. */
  forHost(facts: HostFacts): HostModes {
    const { modes } = this.screen;
    const mouse = this.hasMouse ? MOUSE_MODES[this.screen.mouse.activeProtocol] : this.capture === 'on' ? 1002 : 0;
    const flipped = [PASTE, FOCUS, ...(mouse ? [SGR_MOUSE, mouse] : [])];
    if (modes.applicationCursorKeys) flipped.push(CURSOR_KEYS);
    if (facts.modes.get(GRAPHEMES) === false) flipped.push(GRAPHEMES);
    if (this.schemeReports && facts.modes.get(SCHEME_REPORTS) === false) flipped.push(SCHEME_REPORTS);
    // On our alternate screen the wheel would press Up, which at a prompt means the last command.
    if (!mouse && !this.screen.alternate && facts.modes.get(WHEEL_KEYS)) flipped.push(-WHEEL_KEYS);
    const keypad = modes.applicationKeypad;
    const kitty = this.kitty | (this.wantsBaseKeys ? BASE_KEYS : 0);
    return { flipped, keypad, kitty: facts.kitty ? kitty : 0, otherKeys: this.otherKeys };
  }

  private get stack(): number[] {
    return this.stacks[this.screen.alternate ? 1 : 0];
  }

  private setFlags(flags: number, push?: 'push'): boolean {
    if (!push) this.stack.pop();
    if (this.stack.push(flags & KITTY_FLAGS) > MAX_KEYBOARD_STACK) this.stack.shift();
    return true;
  }

  private popFlags(count: number): boolean {
    this.stack.splice(-count);
    return true;
  }

  private setOtherKeys(resource: number, level: number): boolean {
    if (resource === 4 || resource === 0) this.otherKeys = Math.min(level, 2);
    return true;
  }

  private setPrivate(modes: Int32Array, on: boolean): boolean {
    if (modes.includes(SCHEME_REPORTS)) this.schemeReports = on;
    // Mouse positions are known by the cell only, so xterm must not see the mode for pixels.
    if (modes.includes(1016)) modes[modes.indexOf(1016)] = 0;
    return false;
  }
}
