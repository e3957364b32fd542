import type { Env } from '../platform/process.ts';
import { PALETTE, RGB } from './xterm/internals.ts';

/** How many colours a terminal can show. */
export type Depth = 'true' | '256' | '16';

/** Node's own test is no use here: it reports no colour under `CI`, and 256 in every tmux, which converts by itself. */
export function detectDepth({ COLORTERM = '', TERM = '', TMUX }: Env): Depth {
  if (TMUX || /truecolor|24bit/.test(COLORTERM) || /direct|kitty|ghostty|alacritty|wezterm|foot/.test(TERM)) {
    return 'true';
  }
  return TERM.includes('256') ? '256' : '16';
}

/** xterm's sixteen. */
const BASIC = [
  0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5, 0x7f7f7f, 0xff0000, 0x00ff00,
  0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff,
];

export const pack = (red: number, green: number, blue: number): number => (red << 16) | (green << 8) | blue;

export const channels = (rgb: number): [number, number, number] => [(rgb >> 16) & 255, (rgb >> 8) & 255, rgb & 255];

export const fromHex = (hex: string): number => Number.parseInt(hex.slice(1), 16);

/** `share` of the way from one colour to another. */
export function blend(from: number, to: number, share: number): number {
  const target = channels(to);
  const mixed = channels(from).map((value, at) => Math.round(value + ((target[at] as number) - value) * share));
  return pack(...(mixed as [number, number, number]));
}

/** The red, green and blue of one of xterm's colour words, other than the default. */
export function rgbOf(colour: number): number {
  if ((colour & RGB) === RGB) return colour & 0xffffff;
  const index = colour & 255;
  if (index < 16) return BASIC[index] as number;
  if (index >= 232) return 0x010101 * (8 + 10 * (index - 232));
  const level = (place: number): number => {
    const step = Math.floor((index - 16) / place) % 6;
    return step && 55 + 40 * step;
  };
  return pack(level(36), level(6), level(1));
}

/** Perceived brightness, from 0 to 1. */
export function luma(rgb: number): number {
  return (0.299 * ((rgb >> 16) & 255) + 0.587 * ((rgb >> 8) & 255) + 0.114 * (rgb & 255)) / 255;
}

/** How far a colour is from grey, from 0 to 1. */
export function saturation(rgb: number): number {
  const most = Math.max((rgb >> 16) & 255, (rgb >> 8) & 255, rgb & 255);
  return most && (most - Math.min((rgb >> 16) & 255, (rgb >> 8) & 255, rgb & 255)) / most;
}

/** The straight distance between two colours in RGB, from 0 to 441. */
export function distance(a: number, b: number): number {
  const others = channels(b);
  return Math.hypot(...channels(a).map((value, at) => value - (others[at] as number)));
}

function nearestOf256(rgb: number): number {
  const [red, green, blue] = channels(rgb);
  const step = (value: number): number => (value < 48 ? 0 : value < 115 ? 1 : Math.floor((value - 35) / 40));
  const cube = 16 + 36 * step(red) + 6 * step(green) + step(blue);
  const grey = 232 + Math.max(0, Math.min(23, Math.round(((red + green + blue) / 3 - 8) / 10)));
  return distance(rgb, rgbOf(PALETTE | grey)) < distance(rgb, rgbOf(PALETTE | cube)) ? grey : cube;
}

/** Goes by hue, since the nearest of sixteen to any pastel is grey, and red must not look like green. */
function nearestOf16(rgb: number, ink: boolean): number {
  const values = channels(rgb);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  if (most < (ink ? 32 : 96)) return 0;
  if (saturation(rgb) < 0.25) return most < 160 ? 8 : most < 240 ? 7 : 15;
  const hue = values.reduce((bits, value, at) => bits | (value > (least + most) / 2 ? 1 << at : 0), 0);
  return most > 220 ? hue + 8 : hue;
}

/** The closest colour that a terminal of this depth has, for text (`ink`) or for a background. */
export function degrade(colour: number, depth: Depth, ink: boolean): number {
  const indexed = (colour & RGB) !== RGB;
  if (colour === 0 || depth === 'true' || (indexed && (depth === '256' || (colour & 255) < 16))) return colour;
  return PALETTE | (depth === '256' ? nearestOf256(rgbOf(colour)) : nearestOf16(rgbOf(colour), ink));
}
