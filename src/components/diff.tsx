import { Box } from 'ink';
import type { ReactElement } from 'react';
import { useContext } from 'react';
import { clip } from '../engine/platform/text.ts';
import { ViewportContext } from './scroll-view.tsx';
import { Styled, useColors } from './text.tsx';
import type { Surface, Tone } from './theme.ts';

/** A minified file is one line. This many rows of it say enough. */
const MAX_WRAPPED_ROWS = 40;

const LOOKS: Readonly<Record<string, readonly [Tone, Surface]>> = {
  '+': ['success', 'added'],
  '-': ['error', 'removed'],
};

/** How many lines are gained and lost, each after a space. None is not worth saying. */
export function Tally({ added, removed }: { readonly added?: number; readonly removed?: number }): ReactElement {
  return (
    <Styled tone="success">
      {added ? ` +${added}` : ''}
      <Styled tone="error">{removed ? ` -${removed}` : ''}</Styled>
    </Styled>
  );
}

/** Code beside its sign. The sign says what the colour says. */
function Code({ sign, text }: { readonly sign: string; readonly text: string }): ReactElement {
  const colors = useColors();
  const { cols } = useContext(ViewportContext);
  const [tone = 'muted', surface] = LOOKS[sign] ?? [];
  return (
    <Box flexGrow={1} flexBasis={0} backgroundColor={surface && colors[surface]}>
      <Box width={2} flexShrink={0}>
        <Styled tone={tone}>{sign}</Styled>
      </Box>
      <Styled tone={tone}>{clip(text.replace(/\r$/, ''), cols * MAX_WRAPPED_ROWS)}</Styled>
    </Box>
  );
}

/** A line of a lesson's fix, which people edit and which may have lost its headers. It is coloured by how it starts. */
export function PatchLine({ line }: { readonly line: string }): ReactElement | null {
  if (/^(--- (a\/|\/dev\/null)|\+\+\+ \/dev\/null)/.test(line)) return null;
  if (line.startsWith('+++ b/')) return <Styled bold>{line.slice('+++ b/'.length)}</Styled>;
  if (!/^[-+ ]/.test(line)) return <Styled tone="dim">{line || ' '}</Styled>;
  return (
    <Box>
      <Code sign={line.charAt(0)} text={line.slice(1)} />
    </Box>
  );
}
