import { createContext, useContext, useLayoutEffect } from 'react';

/** The mouse, in cells from the view's top-left corner. */
export interface Pointer {
  readonly x: number;
  readonly y: number;
  readonly action: 'press' | 'drag' | 'wheelup' | 'wheeldown';
}

/** What a mounted root does for its views, beyond what Ink does. */
export interface Root {
  /** Puts rows of exactly `cols` cells where `Painted` left room for them. */
  paint(rows: readonly string[], cols: number): void;
  /** Keeps further keys back until `work` has settled, so that none acts on what is not shown yet. */
  holdKeys(work: Promise<unknown>): void;
  /** Without one, the wheel arrives as Shift and an arrow. */
  onPointer?: (pointer: Pointer) => void;
}

export const RootContext = createContext<Root>({ paint() {}, holdKeys() {} });

export function usePointer(listener: Root['onPointer']): void {
  const root = useContext(RootContext);
  useLayoutEffect(() => {
    root.onPointer = listener;
    return () => {
      root.onPointer = undefined;
    };
  });
}
