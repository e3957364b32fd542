import { Box } from 'ink';
import type { ReactElement } from 'react';
import { useContext } from 'react';
import { ProgressRow } from '../../components/check-progress.tsx';
import { FrameContext } from '../../components/sheet.tsx';
import { Heading, Styled } from '../../components/text.tsx';
import type { CheckProgress } from '../../engine/verify/progress.ts';
import type { Verdict } from '../../engine/verify/types.ts';
import { usePanelState } from './use-panel.ts';

/** Each list takes at most this share of the pane, which is the lessons' own. */
const SHARE = 0.2;

function checksOf({ results, introduced }: Verdict): CheckProgress[] {
  return results.map(({ check: { name }, status, durationMs, advisory }) => {
    const blamed = !advisory && introduced.some(({ check }) => check === name);
    return { name, state: status, elapsedMs: durationMs, blamed, related: false, output: [] };
  });
}

function More({ hidden }: { readonly hidden: number }): ReactElement | null {
  return hidden > 0 ? <Styled tone="muted">{`and ${hidden} more`}</Styled> : null;
}

/** The files that this turn has changed, and its checks. */
export function TurnSummary(): ReactElement | null {
  const most = Math.max(2, Math.floor(useContext(FrameContext).rows * SHARE));
  const files = usePanelState((state) => state.files);
  const progress = usePanelState((state) => state.progress);
  const verdict = usePanelState((state) => state.verdict);
  const checks = progress?.map((check) => ({ ...check, output: [] })) ?? (verdict ? checksOf(verdict) : []);
  if (files.length + checks.length === 0) return null;
  return (
    <Box flexDirection="column" marginTop={1} marginBottom={1}>
      {files.length > 0 && <Heading first label="this turn's files" />}
      {files.slice(0, most).map((path) => (
        <Styled key={path} wrap="truncate-start">
          {path}
        </Styled>
      ))}
      <More hidden={files.length - most} />
      {checks.length > 0 && <Heading first={files.length === 0} label="checks" />}
      {checks
        .toSorted((a, b) => Number(b.blamed ?? false) - Number(a.blamed ?? false))
        .slice(0, most)
        .map((check) => (
          <ProgressRow key={check.name} check={check} />
        ))}
      <More hidden={checks.length - most} />
    </Box>
  );
}
