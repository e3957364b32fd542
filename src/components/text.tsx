import chalk from 'chalk';
import type { BoxProps, TextProps } from 'ink';
import { Box, Text, Transform } from 'ink';
import type { ReactElement, ReactNode } from 'react';
import { Children, createContext, Fragment, useContext } from 'react';
import { clip } from '../engine/platform/text.ts';
import type { Palette, Tone } from './theme.ts';
import { visible } from './visible.ts';

/** The theme's colours. Every view is mounted under it. */
export const Colors = createContext<Palette | undefined>(undefined);

export function useColors(): Palette {
  const colors = useContext(Colors);
  if (!colors) throw new Error('A view was mounted without its colours.');
  return colors;
}

interface StyledProps extends Pick<TextProps, 'bold' | 'inverse' | 'wrap'> {
  readonly tone?: Tone;
  readonly children?: ReactNode;
}

/**
 * Ink's wrapper looks for the next `[8m` or the like after any colour, with or without an ESC before it, and applies it
 * to the lines that follow. It is given a harmless one to find first.
 */
const inert = (text: string): string => visible(text).replace(/\[(?=\d+m)/g, '\x1b[28m[');

/** `Text` in a tone of the theme. Use it for all text: it is what keeps escape sequences off the screen. */
export function Styled({ tone = 'text', children, ...style }: StyledProps): ReactElement {
  return (
    <Text color={useColors()[tone]} {...style}>
      {Children.map(children, (child) => (typeof child === 'string' ? inert(child) : child))}
    </Text>
  );
}

/** Ink keeps the space at which it breaks a line, and may put it first on the next. */
const withoutBreakSpace = (line: string, index: number): string =>
  index === 0 ? line : line.replace(/^((?:\x1b\[[\d;]*m)*) /, '$1');

/** Words that wrap. */
export function Prose(props: StyledProps): ReactElement {
  // A true colour does not carry over a line break by itself.
  const paint = chalk.hex(useColors()[props.tone ?? 'text']);
  return (
    <Transform transform={(line, index) => paint(withoutBreakSpace(line, index))}>
      <Styled {...props} />
    </Transform>
  );
}

interface HangingProps {
  /** A mark or a label, which the rest wraps beside. */
  readonly lead?: ReactNode;
  readonly width: number;
  readonly children?: ReactNode;
}

export function Hanging({ lead, width, children }: HangingProps): ReactElement {
  return (
    <Box>
      <Box minWidth={width} flexShrink={0}>
        {lead}
      </Box>
      <Box flexDirection="column" flexGrow={1} flexBasis={0}>
        {children}
      </Box>
    </Box>
  );
}

/** No paragraph is longer, and wrapping a minified file would hold the keyboard. */
const MAX_PARAGRAPH = 4000;
const MAX_INDENT = 16;

/** Text of several lines, each wrapped under its own indentation. */
export function Paragraphs({ text, tone }: { readonly text: string; readonly tone?: Tone }): ReactElement {
  return (
    <Box flexDirection="column">
      {text.split(/\r?\n/).map((line, at) => {
        const lead = (/^ *(?:[-*] )?/.exec(line)?.[0] ?? '').slice(0, MAX_INDENT);
        const words = <Prose tone={tone}>{clip(line.slice(lead.length), MAX_PARAGRAPH) || ' '}</Prose>;
        return (
          <Fragment key={at}>
            {lead ? (
              <Hanging width={lead.length} lead={<Styled tone={tone}>{lead}</Styled>}>
                {words}
              </Hanging>
            ) : (
              words
            )}
          </Fragment>
        );
      })}
    </Box>
  );
}

/** `Box` draws all four sides of a border unless told otherwise. */
export const NO_SIDES = { borderTop: false, borderBottom: false, borderLeft: false, borderRight: false } as const;

/** When a box's `borderStyle` changes, Ink makes room on all four sides. So each style is always the same object. */
const bars = new Map<string, BoxProps['borderStyle']>();

/** The props of a `Box` whose only border is a line of `mark` down its left side. */
export function leftBar(mark: string, color: string): BoxProps {
  const corners = { topLeft: '', topRight: '', bottomLeft: '', bottomRight: '' };
  const borderStyle = bars.get(mark) ?? { ...corners, top: '', bottom: '', right: '', left: mark };
  bars.set(mark, borderStyle);
  return { ...NO_SIDES, borderLeft: true, borderStyle, borderColor: color };
}

interface HeadingProps {
  readonly label: string;
  readonly tone?: Tone;
  /** Leaves no blank row above it. */
  readonly first?: boolean;
}

/** A silkscreen label, with a rule that runs to the edge. */
export function Heading({ label, tone = 'dim', first }: HeadingProps): ReactElement {
  return (
    <Box marginTop={first ? 0 : 1} gap={1}>
      <Styled tone={tone} wrap="truncate">
        {label.toUpperCase()}
      </Styled>
      <Box flexGrow={1} borderStyle="single" borderColor={useColors().rule} {...NO_SIDES} borderTop />
    </Box>
  );
}

/** One row with something at each end. The start gives way. */
export function Spread({ end, children }: { readonly end?: ReactNode; readonly children: ReactNode }): ReactElement {
  return (
    <Box flexGrow={1} justifyContent="space-between" gap={1}>
      <Styled wrap="truncate">{children}</Styled>
      <Box flexShrink={0}>
        <Styled>{end}</Styled>
      </Box>
    </Box>
  );
}

/** A row of a list. The selected one has a bar as well as a ground, so that it shows without colour. */
export function ListItem({
  selected,
  children,
}: {
  readonly selected: boolean;
  readonly children: ReactNode;
}): ReactElement {
  const { accent, raised } = useColors();
  return (
    <Box {...(selected ? leftBar('▌', accent) : { paddingLeft: 1 })}>
      <Box flexDirection="column" flexGrow={1} flexBasis={0} backgroundColor={selected ? raised : undefined}>
        {children}
      </Box>
    </Box>
  );
}

/** A sentence beside its mark. */
export function Marked({
  mark,
  tone,
  children,
}: {
  readonly mark: string;
  readonly tone: Tone;
  readonly children: string;
}): ReactElement {
  return (
    <Hanging width={2} lead={<Styled tone={tone}>{mark}</Styled>}>
      <Prose tone={tone}>{children}</Prose>
    </Hanging>
  );
}
