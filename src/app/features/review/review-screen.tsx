import { isDeepStrictEqual } from 'node:util';
import { Box } from 'ink';
import type { ReactElement } from 'react';
import { useContext, useMemo, useRef } from 'react';
import { Tally } from '../../../components/diff.tsx';
import { FileTree } from '../../../components/file-tree.tsx';
import { useKeys } from '../../../components/keys.ts';
import { Painted } from '../../../components/painted.tsx';
import { type Pointer, usePointer } from '../../../components/root.ts';
import { FrameContext, Hints } from '../../../components/sheet.tsx';
import type { Message } from '../../../components/status.ts';
import { leftBar, Prose, Spread, Styled, useColors } from '../../../components/text.tsx';
import { count } from '../../../engine/platform/text.ts';
import { type Counts, sumCounts } from '../../../engine/review/comparison.ts';
import type { Review } from '../../../engine/review/review.ts';
import { useObserved } from '../../panel/use-panel.ts';
import type { Actions } from './actions.ts';
import { wrapWords } from './cells.ts';
import { ENTRY_ROWS, type Entry, EntryLine } from './entry-line.tsx';
import { hintsFor } from './hints.ts';
import { actingKeys, goBack, goToFile, type KeyActions, movingKeys, searchingKeys, WHEEL_LINES } from './keys.ts';
import type { Reader } from './reader.ts';
import { Tree } from './tree.ts';

/** With less room than this for code, the file tree shows only while it has the keyboard. */
const MIN_CODE_COLS = 52;
/** Each side then has room for 80 characters. */
const SIDE_BY_SIDE_COLS = 175;
const MIN_TREE_COLS = 25;
const MAX_MESSAGE_ROWS = 3;

/** How the user has arranged the screen. It outlasts a change of range. */
export interface Arrangement {
  readonly hidesTree?: boolean;
  readonly inTree?: boolean;
  /** Absent while the width decides. */
  readonly sideBySide?: boolean;
}

interface ReviewScreenProps {
  readonly reader: Reader;
  readonly actions: Actions;
  readonly arrangement: Arrangement;
  readonly message?: Message;
  readonly entry?: Entry;
  /** The keys that leave this screen. */
  readonly keys: KeyActions;
  onArrange(arrangement: Arrangement): void;
  ask(entry?: Entry): void;
  /** Runs what a key does, and shows what it says. */
  attempt(action: () => unknown): void;
}

/** A fifth of the window, or less where that lets the two sides stand side by side. */
function mostTreeCols(cols: number): number {
  const share = Math.max(MIN_TREE_COLS, Math.round(cols / 5));
  const spare = cols - SIDE_BY_SIDE_COLS;
  return spare >= MIN_TREE_COLS ? Math.min(share, spare) : share;
}

function totalsOf({ files, counts }: Review): Counts & { files: number; seen: number } {
  const changed = files.filter(({ unchanged }) => !unchanged);
  const lines = sumCounts(changed.map(({ bytePath }) => counts?.get(bytePath)));
  return { files: changed.length, seen: changed.filter(({ seen }) => seen).length, ...lines };
}

/** What `select` makes of the reader. An equal value keeps its identity, so that moving the cursor has Ink draw nothing. */
function useSteady<T>(reader: Reader, select: () => T): T {
  const last = useRef<T>(undefined);
  return useObserved(reader.changes, () => {
    const next = select();
    if (!isDeepStrictEqual(next, last.current)) last.current = next;
    return last.current as T;
  });
}

/** The range's name on top, the file tree beside the code, and the keys or a line of input beneath. */
export function ReviewScreen(props: ReviewScreenProps): ReactElement {
  const { reader, actions, arrangement, message, entry, onArrange, ask, attempt } = props;
  const { review } = reader;
  const colors = useColors();
  const { cols, rows, close } = useContext(FrameContext);
  const tree = useMemo(() => new Tree(review), [review]);

  const { inTree = false } = arrangement;
  const wantedCols = Math.min(tree.cols, mostTreeCols(cols));
  const hasRoom = cols - wantedCols >= MIN_CODE_COLS && !arrangement.hidesTree;
  const treeCols = review.files.length === 0 ? 0 : hasRoom ? wantedCols : inTree ? Math.min(wantedCols, cols >> 1) : 0;
  const messageRows = Math.min(MAX_MESSAGE_ROWS, wrapWords(message?.text ?? '', cols - 2, { tone: 'text' }).length);
  const height = Math.max(1, rows - 1 - (entry ? ENTRY_ROWS : messageRows));
  const sideBySide = arrangement.sideBySide ?? cols - treeCols >= SIDE_BY_SIDE_COLS;
  reader.fit(cols - treeCols, height, colors, sideBySide);

  const shown = useSteady(reader, () => ({
    title: review.scope.title,
    totals: totalsOf(review),
    isEmpty: review.files.length === 0,
    selected: reader.cursor.file,
    tree: treeCols > 0 ? tree.rows(reader.cursor.file, height) : [],
    hints: hintsFor(reader, review.drafts.length, inTree, cols),
  }));

  const acting = actingKeys(reader, actions, ask);
  const keys: KeyActions = {
    escape: () => goBack(reader, close),
    'h left': () => onArrange({ ...arrangement, inTree: true }),
    [inTree ? 'l right enter' : 'l right']: () => onArrange({ ...arrangement, inTree: false }),
    f: () =>
      onArrange({
        ...arrangement,
        hidesTree: treeCols > 0,
        inTree: treeCols === 0 && cols - wantedCols < MIN_CODE_COLS,
      }),
    '|': () => onArrange({ ...arrangement, sideBySide: !sideBySide }),
    ...searchingKeys(reader, ask),
    ...movingKeys(reader, height, inTree),
    ...acting,
    ...props.keys,
  };
  useKeys(
    Object.fromEntries(Object.entries(keys).map(([names, action]) => [names, action && (() => attempt(action))])),
    !entry,
  );

  function point({ x, y, action }: Pointer): unknown {
    const wheel = { wheelup: -1, wheeldown: 1, press: 0, drag: 0 }[action];
    if (x < treeCols && action !== 'drag')
      return goToFile(reader, wheel ? reader.cursor.file + wheel : (shown.tree[y - 1]?.file?.index ?? -1));
    if (wheel) return reader.scroll(wheel * WHEEL_LINES);
    const spot = reader.spotAt(y - 1);
    if (!spot) return undefined;
    if (inTree) onArrange({ ...arrangement, inTree: false });
    reader.point(spot, action === 'drag');
    const opens = action === 'press' && (reader.row?.kind === 'gap' || reader.row?.kind === 'remark');
    return opens ? acting.enter?.() : undefined;
  }
  usePointer((pointer) => entry || attempt(() => point(pointer)));

  const { files, seen, added, removed } = shown.totals;
  const totals = (
    <Styled tone="muted">
      {seen > 0 ? `${seen} of ${files} seen` : count(files, 'file')}
      <Tally added={added} removed={removed} />
    </Styled>
  );
  return (
    <Box flexDirection="column" height={rows}>
      <Box height={1} flexShrink={0} paddingX={1}>
        <Spread end={totals}>
          <Styled tone="dim">{'REVIEW  '}</Styled>
          <Styled tone="peak" bold>
            {shown.title}
          </Styled>
        </Spread>
      </Box>
      <Box height={height} flexShrink={0}>
        {treeCols > 0 && (
          <>
            <Box width={treeCols - 1} flexShrink={0} paddingRight={1}>
              <FileTree rows={shown.tree} selected={shown.selected} focused={inTree} />
            </Box>
            <Box width={1} flexShrink={0} {...leftBar('│', colors.rule)} />
          </>
        )}
        {shown.isEmpty ? (
          <Box padding={1}>
            <Prose tone="muted">No file differs. r chooses another range.</Prose>
          </Box>
        ) : (
          <Painted
            cols={cols - treeCols}
            height={height}
            rows={() => reader.lines()}
            subscribe={reader.changes.subscribe}
          />
        )}
      </Box>
      {entry ? (
        <EntryLine
          key={entry.prompt}
          entry={entry}
          cols={cols}
          onNext={ask}
          onSubmit={(text) => {
            ask();
            attempt(() => entry.submit(text));
          }}
        />
      ) : message ? (
        <Box paddingX={1} height={messageRows} overflowY="hidden">
          <Prose tone={message.tone}>{message.text}</Prose>
        </Box>
      ) : (
        <Hints hints={shown.hints} />
      )}
    </Box>
  );
}
