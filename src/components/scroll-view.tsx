import type { DOMElement } from 'ink';
import { Box, measureElement, useInput } from 'ink';
import type { ReactElement, ReactNode, Ref } from 'react';
import { createContext, useContext, useImperativeHandle, useLayoutEffect, useReducer, useRef } from 'react';
import { keyName } from './keys.ts';
import type { Extent, Position } from './scroll-position.ts';
import { endingAt, normalise, rowsThrough, settle, TOP } from './scroll-position.ts';
import { leftBar, Styled, useColors } from './text.tsx';
import type { Tone } from './theme.ts';

/** What the frame around a `ScrollView` tells it. */
export interface Viewport {
  /** The width of the content, and the most rows that it could ever get. */
  readonly cols: number;
  readonly rows: number;
  /** The scroll bar's thumb, and how many columns lie between it and the content. */
  readonly thumb?: { readonly mark: string; readonly tone: Tone; readonly gap: number };
  /** Set if there is a row beneath the content in which to say that more follows. */
  readonly moreTone?: Tone;
}

export const ViewportContext = createContext<Viewport>({ cols: 80, rows: 24 });

export interface ScrollHandle {
  /** The first item in view. */
  first(): number;
  jump(index: number): void;
}

interface ScrollViewProps {
  readonly count: number;
  /** Only the items in sight are ever asked for, so a long list costs no more than a short one. */
  readonly item: (index: number) => ReactNode;
  /** The least height of an item. */
  readonly itemRows?: number;
  /** It is kept in view. */
  readonly selected?: number;
  /** With this, the keys move the selection and not the window. */
  readonly onSelect?: (index: number) => void;
  /** Which of the scrolling keys to obey, if not all. */
  readonly obeys?: (name: string) => boolean;
  readonly ref?: Ref<ScrollHandle>;
}

type Move = readonly [names: string, unit: 'row' | 'page' | 'all', amount: number];

/** The wheel arrives as Shift and an arrow. */
const MOVES: readonly Move[] = [
  ['down j ctrl+n', 'row', 1],
  ['up k ctrl+p', 'row', -1],
  ['shift+down', 'row', 3],
  ['shift+up', 'row', -3],
  ['pagedown space ctrl+f', 'page', 1],
  ['pageup ctrl+b', 'page', -1],
  ['ctrl+d', 'page', 0.5],
  ['ctrl+u', 'page', -0.5],
  ['end G', 'all', 1],
  ['home g', 'all', -1],
];

/** For `obeys`: the keys that no text field has a use for. */
export const isArrowOrPage = (name: string): boolean => /^(page|shift\+)?(up|down)$/.test(name);

const range = (from: number, to: number): number[] =>
  Array.from({ length: Math.max(0, to - from) }, (_, at) => from + at);

/**
 * A window on a list of Ink elements. It lays out enough of them to fill itself, lets the overflow be clipped, and
 * measures them afterwards. It is drawn a second time only if that shows it to have run past an end.
 */
export function ScrollView({
  count,
  item,
  itemRows = 1,
  selected,
  onSelect,
  obeys,
  ref,
}: ScrollViewProps): ReactElement {
  const viewport = useContext(ViewportContext);
  const [, redraw] = useReducer((draws: number) => draws + 1, 0);
  const window = useRef<DOMElement>(null);
  const mounted = useRef(new Map<number, DOMElement>());
  const known = useRef({
    position: TOP,
    heights: new Map<number, number>(),
    rows: viewport.rows,
    inView: Math.ceil(viewport.rows / itemRows),
    more: count * itemRows > viewport.rows,
  }).current;
  const extent = (): Extent => ({ count, heights: known.heights, rows: known.rows });
  const moveTo = (position: Position): void => {
    known.position = position;
    redraw();
  };
  useImperativeHandle(ref, () => ({
    first: () => known.position.index,
    jump: (index) => moveTo({ index, offset: 0 }),
  }));

  useInput((input, key) => {
    const name = keyName(input, key);
    const [, unit, amount = 0] = MOVES.find(([names]) => names.split(' ').includes(name)) ?? [];
    if (!unit || count === 0 || obeys?.(name) === false) return;
    if (onSelect) {
      const step = { row: Math.sign(amount), page: Math.round(amount * known.inView), all: amount * count }[unit];
      onSelect(Math.max(0, Math.min(count - 1, (selected ?? 0) + step)));
    } else if (unit === 'all') moveTo(amount > 0 ? endingAt(count - 1, extent()) : TOP);
    else {
      const rows = unit === 'row' ? amount : Math.round(amount * Math.max(1, known.rows - 1));
      moveTo({ ...known.position, offset: known.position.offset + rows });
    }
  });

  const drawn = count === 0 ? TOP : settle(known.position, extent(), selected);
  const { index, offset } = drawn;
  const { more } = known;
  const scrolled = index > 0 || offset !== 0;

  useLayoutEffect(() => {
    known.heights = new Map([...mounted.current].map(([at, node]) => [at, measureElement(node).height]));
    const height = window.current ? measureElement(window.current).height : 0;
    known.rows = Math.max(1, height);
    const actual = normalise(drawn, extent());
    known.position = count === 0 ? TOP : settle(drawn, extent(), selected);
    const ends = (last: number): boolean => (rowsThrough(last, known.position, extent()) ?? height + 1) <= height;
    known.inView = Math.max(1, range(known.position.index, known.position.index + height).filter(ends).length);
    known.more = count > 0 && !ends(count - 1);
    const ranPast = drawn.offset < 0 && (rowsThrough(index - 1, actual, extent()) ?? 0) !== -drawn.offset;
    const moved = known.position.index !== actual.index || known.position.offset !== actual.offset;
    if (ranPast || moved || known.more !== more) redraw();
  });

  const items = (from: number, to: number): ReactElement[] =>
    range(Math.max(0, from), Math.min(count, to)).map((at) => (
      <Box
        key={at}
        ref={(node) => void (node ? mounted.current.set(at, node) : mounted.current.delete(at))}
        flexDirection="column"
        flexShrink={0}
      >
        {item(at)}
      </Box>
    ));
  const above = Math.max(0, index + offset / (known.heights.get(index) ?? itemRows));

  return (
    <Box flexDirection="column" flexGrow={1} minHeight={count > 0 ? 1 : 0}>
      <Box
        ref={window}
        flexDirection="column"
        flexGrow={1}
        overflowY="hidden"
        height={scrolled ? viewport.rows : undefined}
      >
        {offset < 0 && (
          <Box flexDirection="column" flexShrink={0} justifyContent="flex-end" height={-offset}>
            {items(index + Math.floor(offset / itemRows), index)}
          </Box>
        )}
        <Box flexDirection="column" flexShrink={0} marginTop={Math.min(0, -offset)}>
          {items(index, index + Math.ceil((offset + viewport.rows) / itemRows))}
        </Box>
      </Box>
      {(scrolled || more) && (
        <Thumb above={above} inView={known.inView} below={more ? Math.max(1, count - above - known.inView) : 0} />
      )}
      {more && viewport.moreTone && (
        <Box
          position="absolute"
          width="100%"
          height="100%"
          marginTop={1}
          alignItems="flex-end"
          justifyContent="flex-end"
        >
          <Styled tone={viewport.moreTone}>↓ more</Styled>
        </Box>
      )}
    </Box>
  );
}

/** Its three parts are in items. */
function Thumb({ above, inView, below }: Readonly<Record<'above' | 'inView' | 'below', number>>): ReactElement | null {
  const { thumb, cols } = useContext(ViewportContext);
  const colors = useColors();
  if (!thumb) return null;
  return (
    <Box position="absolute" height="100%" marginLeft={cols + thumb.gap} flexDirection="column">
      <Box flexGrow={above} />
      <Box flexGrow={inView} minHeight={1} {...leftBar(thumb.mark, colors[thumb.tone])} />
      <Box flexGrow={below} />
    </Box>
  );
}

/** A `ScrollView` on blocks that are all at hand. */
export function Scrollable({
  blocks,
  ...rest
}: { readonly blocks: readonly ReactNode[] } & Pick<ScrollViewProps, 'obeys' | 'ref'>): ReactElement {
  return <ScrollView count={blocks.length} item={(at) => blocks[at]} {...rest} />;
}
