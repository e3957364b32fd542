import { isDeepStrictEqual } from 'node:util';
import type { Theme } from '../../components/theme.ts';
import type { Layer, Rect } from '../../engine/terminal/geometry.ts';
import type { FromPanel } from '../cockpit/protocol.ts';
import { backgroundCode } from './colour.ts';

/** The theme's background, or nothing where that is the terminal's own, which may well be a picture. */
export const groundOf = ({ followsTerminal, colors }: Theme): string | undefined =>
  followsTerminal === 'does' ? undefined : colors.background;

/** A frame of `rows` rows on a ground. `Box` would fill that a cell at a time, where a terminal erases a row at once. */
export function onGround(frame: string, rows: number, ground: string | undefined): string {
  const code = ground ? backgroundCode(ground) : '\x1b[49m';
  const lines = frame.replaceAll('\x1b[49m', code).split('\n');
  return Array.from({ length: rows }, (_, y) => `${code}\x1b[K${lines[y] ?? ''}`).join('\n');
}

/** One layer of the main thread's compositor. It sends only what has changed. */
export class LayerLink {
  private shown?: Layer;

  constructor(
    private readonly id: string,
    private readonly z: number,
    private readonly post: (message: FromPanel) => void,
  ) {}

  show(rect: Rect, frame: string, ground: string | undefined): void {
    const layer = { rect, z: this.z, text: onGround(frame, rect.rows, ground) };
    if (isDeepStrictEqual(layer, this.shown)) return;
    this.shown = layer;
    this.post({ type: 'layer', id: this.id, layer });
  }

  hide(): void {
    if (this.shown) this.post({ type: 'layer', id: this.id });
    this.shown = undefined;
  }
}
