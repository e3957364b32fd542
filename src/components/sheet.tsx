import { Box } from 'ink';
import type { ReactElement, ReactNode } from 'react';
import { createContext, useContext } from 'react';
import { useKeys } from './keys.ts';
import type { Viewport } from './scroll-view.tsx';
import { ViewportContext } from './scroll-view.tsx';
import { leftBar, Spread, Styled, useColors } from './text.tsx';
import type { Tone } from './theme.ts';

export type Hint = readonly [key: string, label: string];

export const CLOSE: Hint = ['esc', 'close'];

/** The room that an overlay has been given. */
export interface Frame {
  readonly cols: number;
  /** The most rows that it may take. */
  readonly rows: number;
  /** It takes them all, whatever it holds. */
  readonly steady?: boolean;
  /** There is room for a blank row on each side of its top and bottom edges. */
  readonly airy?: boolean;
  /** It stands beside the agent, with a rule in place of a frame. */
  readonly docked?: boolean;
  /** Absent while it does not have the keyboard. */
  readonly close?: () => void;
}

export const FrameContext = createContext<Frame>({ cols: 80, rows: 24 });

export interface SheetProps {
  /** The silkscreen label in the frame, and the words next to it. */
  readonly label: string;
  readonly title?: string;
  /** At the other end of the top edge. */
  readonly aside?: ReactNode;
  /** The frame's colour, for an overlay that needs an answer. */
  readonly tone?: Tone;
  /** What stays in place above and below the content. */
  readonly head?: ReactNode;
  readonly foot?: ReactNode;
  readonly hints: readonly Hint[];
  /** The keys that close it, if not the usual ones. */
  readonly closeKeys?: string;
  readonly children?: ReactNode;
}

/** What every overlay and the pane are drawn in. It closes on Esc, `q` and Ctrl+C. */
export function Sheet(props: SheetProps): ReactElement {
  const { docked, close } = useContext(FrameContext);
  useKeys({ [props.closeKeys ?? 'escape q ctrl+c']: close });
  return docked ? <Docked {...props} /> : <Floating {...props} />;
}

/** Keys and what they do, on as many rows as they need. Each brings its own spaces, to cover a border with. */
export function Hints({ hints }: { readonly hints: readonly Hint[] }): ReactElement {
  return (
    <Box flexWrap="wrap" flexShrink={0}>
      {hints.map(([key, label], at) => (
        <Styled key={key} tone="muted" wrap="truncate">
          <Styled tone="accent" bold>{` ${key}`}</Styled>
          {` ${label}${at < hints.length - 1 ? '  ' : ' '}`}
        </Styled>
      ))}
    </Box>
  );
}

function Fixed({ children }: { readonly children?: ReactNode }): ReactElement {
  return (
    <Box flexDirection="column" flexShrink={0}>
      {children}
    </Box>
  );
}

/** The border and the padding, and a blank column on each side against the agent's text. */
const FLOATING_MARGINS = 8;
const DOCKED_MARGINS = 3;
/** In a narrower window the hints would leave no row for the content, so only the way out is named. */
const MIN_HINTS_COLS = 30;

function Floating({ label, title, aside, tone, head, foot, hints, children }: SheetProps): ReactElement {
  const { cols, rows, steady, airy } = useContext(FrameContext);
  const air = airy ? 1 : 0;
  const viewport: Viewport = {
    cols: cols - FLOATING_MARGINS,
    rows: rows - 2 - 4 * air,
    thumb: { mark: '┃', tone: 'accent', gap: 2 },
    moreTone: airy ? (tone ?? 'dim') : undefined,
  };
  return (
    <Box height={rows} flexDirection="column" paddingX={1} paddingY={air}>
      <Box
        flexDirection="column"
        flexGrow={steady ? 1 : 0}
        borderStyle="round"
        borderColor={useColors()[tone ?? 'rule']}
        paddingX={1}
      >
        <Box marginTop={-1} height={1} flexShrink={0} justifyContent="space-between">
          <Styled tone={tone ?? 'dim'} wrap="truncate">
            {` ${label.toUpperCase()} `}
            {title && <Styled tone="peak" bold>{` ${title} `}</Styled>}
          </Styled>
          {aside && (
            <Box flexShrink={0}>
              <Styled tone="muted"> {aside} </Styled>
            </Box>
          )}
        </Box>
        <Box flexDirection="column" flexGrow={1} paddingX={1} paddingY={air}>
          <Fixed>{head}</Fixed>
          <ViewportContext value={viewport}>{children}</ViewportContext>
          <Fixed>{foot}</Fixed>
        </Box>
        <Box flexDirection="column" flexShrink={0} marginBottom={-1}>
          <Hints hints={cols < MIN_HINTS_COLS ? hints.slice(-1) : hints} />
        </Box>
      </Box>
    </Box>
  );
}

/** Its rule lights up while it has the keyboard. */
function Docked({ label, aside, head, foot, hints, children }: SheetProps): ReactElement {
  const { cols, rows, close } = useContext(FrameContext);
  const { accent, rule } = useColors();
  const focused = close !== undefined;
  const viewport: Viewport = {
    cols: cols - DOCKED_MARGINS,
    rows: rows - 2,
    thumb: focused ? { mark: '▐', tone: 'dim', gap: 0 } : undefined,
  };
  return (
    <Box height={rows} flexDirection="column" {...leftBar(focused ? '┃' : '│', focused ? accent : rule)}>
      <Box flexDirection="column" flexGrow={1} paddingX={1}>
        <Box flexShrink={0} marginBottom={1}>
          <Spread end={<Styled tone="muted">{aside}</Styled>}>
            <Styled tone={focused ? 'peak' : 'dim'} bold={focused}>
              {label.toUpperCase()}
            </Styled>
          </Spread>
        </Box>
        <Fixed>{head}</Fixed>
        <ViewportContext value={viewport}>{children}</ViewportContext>
        <Fixed>{foot}</Fixed>
      </Box>
      <Hints hints={hints} />
    </Box>
  );
}
