import type { Rect, Size } from '../../engine/terminal/compositor.ts';

export const MIN_SIZE: Size = { cols: 40, rows: 8 };

const FOOTER_ROWS = 2;
const PANE_COLS = 38;
const DOCK_FROM_COLS = 140;

export interface Layout {
  readonly agent: Size;
  readonly footer: Rect;
  /** Present when the window is wide enough to dock the lessons pane. */
  readonly pane?: Rect;
}

/** Depends on the window and the user's choice alone, so that nothing Reckoner shows ever resizes the agent. */
export function layoutFor({ cols, rows }: Size, showsPane = false): Layout {
  const paneCols = showsPane && cols >= DOCK_FROM_COLS ? PANE_COLS : 0;
  const agent = { cols: Math.max(2, cols - paneCols), rows: Math.max(1, rows - FOOTER_ROWS) };
  return {
    agent,
    footer: { x: 0, y: agent.rows, cols, rows: FOOTER_ROWS },
    pane: paneCols > 0 ? { x: agent.cols, y: 0, cols: paneCols, rows: agent.rows } : undefined,
  };
}
