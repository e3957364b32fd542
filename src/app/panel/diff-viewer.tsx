import type { ReactElement } from 'react';
import { useMemo, useRef } from 'react';
import type { DiffRow } from '../../components/diff.tsx';
import { DiffRowView, diffRows, Tally } from '../../components/diff.tsx';
import { useKeys } from '../../components/keys.ts';
import type { ScrollHandle } from '../../components/scroll-view.tsx';
import { ScrollView } from '../../components/scroll-view.tsx';
import type { Hint } from '../../components/sheet.tsx';
import { CLOSE, Sheet } from '../../components/sheet.tsx';
import { Styled } from '../../components/text.tsx';
import type { FileDiff } from '../../engine/platform/diff.ts';
import { parseDiff } from '../../engine/platform/diff.ts';
import { count } from '../../engine/platform/text.ts';
import type { Overlay } from './overlays.ts';

function DiffViewer({ title, files }: { readonly title: string; readonly files: readonly FileDiff[] }): ReactElement {
  const scroll = useRef<ScrollHandle>(null);
  const rows = useMemo(() => diffRows(files), [files]);
  const starts = useMemo(() => rows.flatMap(({ kind }, at) => (kind === 'file' ? at : [])), [rows]);
  const first = (): number => scroll.current?.first() ?? 0;
  useKeys({
    tab: () => scroll.current?.jump(starts.find((at) => at > first()) ?? 0),
    'shift+tab': () => scroll.current?.jump(starts.findLast((at) => at < first()) ?? 0),
  });
  const hints: Hint[] = [['j k', 'scroll'], ...(files.length > 1 ? [['tab', 'next file'] as const] : []), CLOSE];
  const aside = (
    <Styled tone="muted">
      {`${count(files.length, 'file')}  `}
      <Tally files={files} />
    </Styled>
  );
  return (
    <Sheet label="diff" title={title} aside={aside} hints={hints}>
      <ScrollView
        ref={scroll}
        count={rows.length}
        item={(at) => <DiffRowView row={rows[at] as DiffRow} first={at === 0} />}
      />
    </Sheet>
  );
}

export function diffViewer(title: string, diff: string): Overlay {
  return { cols: 120, view: <DiffViewer title={title} files={parseDiff(diff)} /> };
}
