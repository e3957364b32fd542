import type { DOMElement } from 'ink';
import { Box, Text } from 'ink';
import type { ReactElement, ReactNode } from 'react';
import { useLayoutEffect, useRef } from 'react';
import { footerRows } from './footer-rows.ts';
import type { Phrase, Span } from './phrase.ts';
import type { Status } from './status.ts';
import { Styled } from './text.tsx';

/** Where each moving part stands in the footer. */
export type Slots = Partial<Record<NonNullable<Span['moves']>, { readonly x: number; readonly y: number }>>;

export interface FooterProps {
  readonly status: Status;
  readonly variant: 'braille' | 'nerd';
  readonly cols: number;
  /** The moving parts are drawn still. Layers of their own move them, so that a frame does not redraw two whole rows. */
  onSlots?(slots: Slots): void;
}

function placeOf(node: DOMElement | undefined): { x: number; y: number } {
  if (!node?.yogaNode) return { x: 0, y: 0 };
  const { x, y } = placeOf(node.parentNode);
  return { x: x + node.yogaNode.getComputedLeft(), y: y + node.yogaNode.getComputedTop() };
}

function PhraseText({ phrase }: { readonly phrase: Phrase }): ReactElement {
  return (
    <Text wrap="truncate">
      {phrase.map(({ text, tone, bold }, at) => (
        <Styled key={at} tone={tone} bold={bold}>
          {text}
        </Styled>
      ))}
    </Text>
  );
}

/** Two rows of instruments. */
export function Footer({ status, variant, cols, onSlots }: FooterProps): ReactElement {
  const nodes = useRef(new Map<string, DOMElement>()).current;
  useLayoutEffect(() => onSlots?.(Object.fromEntries([...nodes].map(([name, node]) => [name, placeOf(node)]))));

  function side(phrase: Phrase): ReactNode {
    const at = phrase.findIndex(({ moves }) => moves);
    const name = phrase[at]?.moves;
    if (!name) return <PhraseText phrase={phrase} />;
    return (
      <>
        {at > 0 && <PhraseText phrase={phrase.slice(0, at)} />}
        <Box flexShrink={0} ref={(node) => void (node ? nodes.set(name, node) : nodes.delete(name))}>
          <PhraseText phrase={phrase.slice(at, at + 1)} />
        </Box>
        <PhraseText phrase={phrase.slice(at + 1)} />
      </>
    );
  }

  return (
    <Box flexDirection="column" paddingX={1}>
      {footerRows(status, variant, cols - 2).map(({ start, end }, y) => (
        <Box key={y} height={1} justifyContent="space-between" gap={1}>
          <Box>{side(start)}</Box>
          <Box flexShrink={0}>{side(end)}</Box>
        </Box>
      ))}
    </Box>
  );
}
