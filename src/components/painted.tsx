import { Box, Text } from 'ink';
import type { ReactElement } from 'react';
import { useContext, useLayoutEffect } from 'react';
import { RootContext } from './root.ts';

/** Starts the place of a painted row in Ink's frame. It is no character, and `visible` lets none through. */
export const PLACE_MARK = '\ufdd0';

interface PaintedProps {
  readonly cols: number;
  readonly height: number;
  /** The rows, each of exactly `cols` cells, and a way to hear that they have changed. */
  rows(): readonly string[];
  subscribe(listener: () => void): () => void;
}

/**
 * Rows that are coloured already, at most one block to a root. Ink lays out their room, and the root fills it in. Ink
 * itself reads every cell's colours anew for each frame, which for a large window of code takes several frames' time.
 */
export function Painted({ cols, height, rows, subscribe }: PaintedProps): ReactElement {
  const root = useContext(RootContext);
  useLayoutEffect(() => {
    const paint = (): void => root.paint(rows(), cols);
    paint();
    return subscribe(paint);
  });
  return (
    <Box width={cols} height={height} flexShrink={0}>
      <Text>{Array.from({ length: height }, () => PLACE_MARK).join('\n')}</Text>
    </Box>
  );
}
