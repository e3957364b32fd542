import { isDeepStrictEqual } from 'node:util';
import type { Frame } from '../../components/sheet.tsx';
import { FrameContext } from '../../components/sheet.tsx';
import type { Rect } from '../../engine/terminal/geometry.ts';
import type { Key } from '../../engine/terminal/keys.ts';
import type { Layout } from '../cockpit/layout.ts';
import { InkRoot } from './ink-root.tsx';
import { groundOf, type LayerLink } from './layer.ts';
import { inPanel } from './mount.tsx';
import type { Overlay, Shape } from './overlays.ts';
import type { Panel } from './panel.ts';
import { layoutOf } from './state.ts';

/** From this height on, an overlay has blank rows around its frame. */
const ROOMY_ROWS = 18;
/** Slivers of the agent beside an overlay are clutter. With fewer columns than this to spare, it takes them all. */
const MIN_MARGINS = 12;
/** The height of an overlay that keeps its height whatever it holds. */
const STEADY_ROWS = 34;
/** No overlay that stands on the footer is taller, and Ink's time goes with the area that it is given. */
const LOW_ROWS = 14;

function frameFor({ cols, stance }: Shape, { agent: room, pane, footer }: Layout): Frame {
  if (stance === 'full') return { cols: footer.cols, rows: room.rows, steady: true };
  if (stance === 'pane' && pane) return { cols: pane.cols, rows: pane.rows, docked: true };
  const steady = stance === 'tall' || stance === 'pane';
  return {
    cols: room.cols - cols < MIN_MARGINS ? room.cols : cols,
    rows: Math.min(room.rows, steady ? STEADY_ROWS : stance === 'low' ? LOW_ROWS : room.rows),
    steady,
    airy: room.rows >= ROOMY_ROWS && stance !== 'low',
  };
}

function rectFor({ stance }: Shape, frame: Frame, text: string, { agent: room, pane }: Layout): Rect {
  if (frame.docked && pane) return pane;
  const { cols } = frame;
  // Until it has something to show, it covers nothing.
  if (stance === 'full') return { x: 0, y: 0, cols, rows: text.trim() ? frame.rows : 0 };
  const rows = Math.min(frame.rows, text.trimEnd().split('\n').length + (frame.airy ? 1 : 0));
  const place =
    stance === 'low' ? { x: 0, y: room.rows - rows } : { x: (room.cols - cols) >> 1, y: (room.rows - rows) >> 1 };
  return { ...place, cols, rows };
}

/** Keeps overlays mounted while they are open, and shows one of them as a layer. */
export class OverlayLayer {
  private readonly mounted = new Map<Overlay, { readonly root: InkRoot; frame?: Frame }>();
  private shown?: Overlay;

  /** Without `close`, its overlays never have the keyboard. */
  constructor(
    private readonly panel: Panel,
    private readonly link: LayerLink,
    private readonly close?: (overlay: Overlay) => void,
  ) {}

  /** `open` is all that it should keep, and `shown` the one in sight. */
  update(open: readonly Overlay[], shown: Overlay | undefined): void {
    for (const [overlay, { root }] of this.mounted) {
      if (open.includes(overlay)) continue;
      this.mounted.delete(overlay);
      root.dispose();
    }
    this.shown = shown;
    if (shown) this.mount(shown);
    this.paint();
  }

  press(key: Key): void {
    if (this.shown) this.mounted.get(this.shown)?.root.press(key);
  }

  private mount(overlay: Overlay): void {
    const { panel, close } = this;
    const error = (cause: unknown): void => {
      panel.store.fault('panel', cause);
      close?.(overlay);
    };
    const entry = this.mounted.get(overlay) ?? { root: new InkRoot({ frame: () => this.paint(), error }) };
    this.mounted.set(overlay, entry);
    const frame = frameFor(overlay, layoutOf(panel.store.state));
    if (isDeepStrictEqual(frame, entry.frame)) return;
    entry.frame = frame;
    const value = { ...frame, close: close && (() => close(overlay)) };
    entry.root.render(inPanel(panel, <FrameContext value={value}>{overlay.view}</FrameContext>), frame.cols);
  }

  private paint(): void {
    const { state } = this.panel.store;
    const { root, frame } = (this.shown && this.mounted.get(this.shown)) ?? {};
    if (!this.shown || !root || !frame) this.link.hide();
    else this.link.show(rectFor(this.shown, frame, root.text, layoutOf(state)), root.text, groundOf(state.theme));
  }
}
