import { Box } from 'ink';
import type { ReactElement } from 'react';
import { Tally } from './diff.tsx';
import { Styled, useColors } from './text.tsx';
import type { Tone } from './theme.ts';

/** A row of a file tree: a folder, or a file with its marks. */
export interface TreeRow {
  readonly depth: number;
  readonly name: string;
  readonly file?: {
    /** Its place among the files. */
    readonly index: number;
    readonly mark: readonly [mark: string, tone: Tone];
    readonly seen: boolean;
    readonly comments: number;
    readonly added?: number;
    readonly removed?: number;
  };
}

interface FileTreeProps {
  /** Only those in sight. */
  readonly rows: readonly TreeRow[];
  readonly selected: number;
  readonly focused: boolean;
}

function FileRow({
  row: { depth, name, file },
  mark,
}: {
  readonly row: TreeRow;
  readonly mark?: string;
}): ReactElement {
  const { raised } = useColors();
  const indent = ' '.repeat(depth);
  if (!file) return <Styled tone="dim" wrap="truncate-middle">{` ${indent}${name}`}</Styled>;
  const { seen, comments, added, removed } = file;
  return (
    <Box height={1} backgroundColor={mark ? raised : undefined}>
      <Box flexShrink={0}>
        <Styled tone="accent">
          {mark ?? ' '}
          <Styled tone={file.mark[1]}>{`${indent}${file.mark[0]} `}</Styled>
        </Styled>
      </Box>
      <Box flexGrow={1} flexBasis={0}>
        <Styled tone={mark ? 'peak' : seen ? 'dim' : 'text'} wrap="truncate-middle">
          {name}
        </Styled>
      </Box>
      <Box flexShrink={0}>
        <Styled tone="accent">
          {comments > 0 ? ` ●${comments}` : ''}
          <Tally added={added} removed={removed} />
        </Styled>
      </Box>
    </Box>
  );
}

export function FileTree({ rows, selected, focused }: FileTreeProps): ReactElement {
  const mark = focused ? '█' : '▌';
  return (
    <Box flexDirection="column" flexGrow={1}>
      {rows.map((row, at) => (
        <FileRow key={at} row={row} mark={row.file?.index === selected ? mark : undefined} />
      ))}
    </Box>
  );
}
