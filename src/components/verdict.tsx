import { Box } from 'ink';
import type { ReactElement } from 'react';
import { plainText } from '../engine/platform/text.ts';
import type { CheckResult, Failure } from '../engine/verify/types.ts';
import { Hanging, leftBar, Paragraphs, Prose, Spread, Styled, useColors } from './text.tsx';

const DETAIL_LINES = 12;

export const RESULT_MARKS = {
  passed: ['✓', 'success'],
  failed: ['✗', 'error'],
  broken: ['?', 'warning'],
  empty: ['–', 'warning'],
} as const;

export const OUTCOMES = { passed: 'passed', broken: 'did not finish', empty: 'ran nothing' };

export const duration = (ms: number): string => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`);

/** A check that fails only as it did before the turn is not `blamed`, and is not marked as the turn's fault. */
export function ResultRow({
  result,
  blamed,
}: {
  readonly result: CheckResult;
  readonly blamed: boolean;
}): ReactElement {
  const { check, status, failures, durationMs, advisory, reused } = result;
  const old = advisory !== undefined || (status === 'failed' && !blamed);
  const [mark, tone] = old ? (['○', 'muted'] as const) : RESULT_MARKS[status];
  const ending = status === 'failed' ? `${failures.length} ${old ? 'old' : 'failing'}` : OUTCOMES[status];
  const outcome = advisory ? 'advisory' : reused ? 'passed for the agent' : ending;
  const end = (
    <Styled tone={tone}>
      {outcome}
      <Styled tone="muted">{duration(durationMs).padStart(9)}</Styled>
    </Styled>
  );
  return (
    <Spread end={end}>
      <Styled tone={tone}>{`${mark} `}</Styled>
      {check.name}
      <Styled tone="muted">{`  ${check.command}`}</Styled>
    </Spread>
  );
}

/** Its place as `file:line`, which terminals make a link, then what went wrong. A tool's colours are dropped. */
export function FailureView({ failure, isNew }: { readonly failure: Failure; readonly isNew: boolean }): ReactElement {
  const { check, file, line, code, message, detail = '' } = failure;
  const { rule } = useColors();
  const lines = plainText(detail).trimEnd().split('\n');
  const shown = lines.length > DETAIL_LINES ? [...lines.slice(0, DETAIL_LINES), '…'] : lines;
  return (
    <Hanging width={2} lead={isNew ? <Styled tone="error">✗</Styled> : <Styled tone="muted">○</Styled>}>
      <Prose>
        <Styled bold={isNew}>{file ? `${file}${line ? `:${line}` : ''}` : check}</Styled>
        <Styled tone="muted">{code && `  ${code}`}</Styled>
      </Prose>
      <Paragraphs text={plainText(message)} tone={isNew ? 'text' : 'muted'} />
      {isNew && detail && (
        <Box flexDirection="column" paddingLeft={1} {...leftBar('│', rule)}>
          <Paragraphs text={shown.join('\n')} tone="muted" />
        </Box>
      )}
    </Hanging>
  );
}
