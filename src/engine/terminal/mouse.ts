import { clamp, type Size } from './geometry.ts';
import type { Core } from './xterm/internals.ts';

export interface Mouse {
  /** The button, modifier and motion bits, as the terminal sent them. */
  readonly code: number;
  readonly x: number;
  readonly y: number;
  readonly action: 'press' | 'move' | 'release';
  readonly left: boolean;
  readonly wheel?: 'wheelup' | 'wheeldown';
}

const MOTION = 32;
const NO_BUTTON = 3;
const BUTTON_BITS = 0b11000011;
const WHEELS = { 64: 'wheelup', 65: 'wheeldown' } as const;

/** The old encoding adds this to each number, to send it as one byte. */
const OFFSET = 32;

export function parseMouse(raw: string): Mouse | undefined {
  const old = raw.length === 6 && raw.startsWith('\x1b[M');
  const numbers = old
    ? [3, 4, 5].map((at) => raw.charCodeAt(at) - OFFSET)
    : /^\x1b\[<(\d+);(-?\d+);(-?\d+)[Mm]$/.exec(raw)?.slice(1).map(Number);
  if (!numbers) return undefined;
  const [code, column, row] = numbers as [number, number, number];
  const button = code & BUTTON_BITS;
  const released = old ? button === NO_BUTTON : raw.endsWith('m');
  const action = code & MOTION ? 'move' : released ? 'release' : 'press';
  return { code, x: column - 1, y: row - 1, action, left: button === 0, wheel: WHEELS[button as 64] };
}

/** The event as the agent has asked for it. A drag that leaves its share of the screen stops at the edge. */
export function encodeMouse(mouse: Mouse, wish: Core['coreMouseService'], { cols, rows }: Size): string {
  const { code, action } = mouse;
  const hover = action === 'move' && (code & BUTTON_BITS) === NO_BUTTON;
  const wanted = { NONE: false, X10: action === 'press', VT200: action !== 'move', DRAG: !hover, ANY: true };
  const outside = mouse.x >= cols || mouse.y >= rows;
  if (!wanted[wish.activeProtocol] || (outside && (hover || action === 'press'))) return '';
  const [column, row] = [clamp(mouse.x + 1, 1, cols), clamp(mouse.y + 1, 1, rows)];
  if (wish.activeEncoding === 'SGR') return `\x1b[<${code};${column};${row}${action === 'release' ? 'm' : 'M'}`;
  const bytes = [action === 'release' ? code | NO_BUTTON : code, column, row].map((value) => value + OFFSET);
  return bytes.some((byte) => byte > 255) ? '' : `\x1b[M${String.fromCharCode(...bytes)}`;
}
