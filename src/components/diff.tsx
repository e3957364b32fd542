import { Box } from 'ink';
import type { ReactElement } from 'react';
import { memo, useContext, useMemo } from 'react';
import type { DiffLine, FileDiff } from '../engine/platform/diff.ts';
import { clip } from '../engine/platform/text.ts';
import { ViewportContext } from './scroll-view.tsx';
import { Hanging, Prose, Spread, Styled, useColors } from './text.tsx';
import type { Surface, Tone } from './theme.ts';

/** A row of the viewer: the start of a file, the gap before a later hunk, or a line. */
export type DiffRow =
  { readonly kind: 'file'; readonly file: FileDiff } | { readonly kind: 'gap'; readonly text: string } | DiffLine;

/** A minified file is one line. This many rows of it say enough. */
const MAX_WRAPPED_ROWS = 40;
const GUTTER = 5;

const LOOKS: Readonly<Record<string, readonly [Tone, Surface]>> = {
  '+': ['success', 'added'],
  '-': ['error', 'removed'],
};
const SIGNS = { added: '+', removed: '-', context: ' ' };

export function diffRows(files: readonly FileDiff[]): DiffRow[] {
  return files.flatMap((file): DiffRow[] => [
    { kind: 'file', file },
    ...file.hunks.flatMap(({ heading, lines }, at): readonly DiffRow[] =>
      at === 0 ? lines : [{ kind: 'gap', text: heading }, ...lines],
    ),
  ]);
}

/** How many lines these files gain and lose. */
export function Tally({ files }: { readonly files: readonly FileDiff[] }): ReactElement {
  const { added, removed } = useMemo(() => {
    const counts = { added: 0, removed: 0, context: 0, note: 0 };
    for (const { lines } of files.flatMap(({ hunks }) => hunks)) for (const { kind } of lines) counts[kind]++;
    return counts;
  }, [files]);
  return (
    <Styled>
      <Styled tone={added ? 'success' : 'muted'}>{`+${added}`}</Styled>{' '}
      <Styled tone={removed ? 'error' : 'muted'}>{`-${removed}`}</Styled>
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

function FileRow({ file, first }: { readonly file: FileDiff; readonly first: boolean }): ReactElement {
  const { path, oldPath, newPath, newMode, isBinary } = file;
  const files = useMemo(() => [file], [file]);
  const moved = oldPath !== path && `was ${oldPath}`;
  const what = !oldPath ? 'new' : !newPath ? 'deleted' : moved || (newMode && `mode ${newMode.slice(-3)}`);
  const note = [what, isBinary && 'binary'].filter(Boolean).join(', ');
  return (
    <Box marginTop={first ? 0 : 1} paddingX={1} backgroundColor={useColors().raised}>
      <Spread end={<Tally files={files} />}>
        <Styled tone="peak" bold>
          {path}
        </Styled>
        <Styled tone="muted">{note && `  ${note}`}</Styled>
      </Spread>
    </Box>
  );
}

export const DiffRowView = memo(function DiffRowView({
  row,
  first,
}: {
  readonly row: DiffRow;
  readonly first: boolean;
}): ReactElement {
  if (row.kind === 'file') return <FileRow file={row.file} first={first} />;
  if (row.kind === 'gap') return <Styled tone="dim" wrap="truncate">{`${'⠇'.padStart(GUTTER)}   ${row.text}`}</Styled>;
  if (row.kind === 'note') {
    return (
      <Hanging width={GUTTER + 3}>
        <Prose tone="muted">{row.text}</Prose>
      </Hanging>
    );
  }
  const number = String(row.kind === 'removed' ? row.oldLine : row.newLine);
  return (
    <Box>
      <Box width={GUTTER + 1} flexShrink={0}>
        <Styled tone="dim">{number.padStart(GUTTER).slice(-GUTTER)}</Styled>
      </Box>
      <Code sign={SIGNS[row.kind]} text={row.text} />
    </Box>
  );
});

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
