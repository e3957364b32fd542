import { Box } from 'ink';
import type { ReactElement } from 'react';
import type { CheckProgress } from '../engine/verify/progress.ts';
import { leftBar, Spread, Styled, useColors } from './text.tsx';
import type { TextTone } from './theme.ts';
import { duration, OUTCOMES, RESULT_MARKS } from './verdict.tsx';

function lookOf({ state, blamed, related }: CheckProgress): readonly [mark: string, tone: TextTone, words: string] {
  if (state === 'waiting') return ['○', 'muted', 'waiting'];
  if (state === 'running') return ['●', 'accent', related ? 'related files first' : 'running'];
  if (state === 'comparing') return ['●', 'warning', 'new or old?'];
  if (state === 'failed') return blamed ? [...RESULT_MARKS.failed, 'failing'] : ['○', 'muted', 'old failures'];
  return [...RESULT_MARKS[state], OUTCOMES[state]];
}

/** A check of the run that is under way, with the end of what it has printed. */
export function ProgressRow({ check }: { readonly check: CheckProgress }): ReactElement {
  const { rule } = useColors();
  const [mark, tone, words] = lookOf(check);
  const time = check.state === 'waiting' ? '' : duration(check.elapsedMs);
  const end = (
    <Styled tone={tone}>
      {words}
      <Styled tone="muted">{time.padStart(9)}</Styled>
    </Styled>
  );
  return (
    <>
      <Spread end={end}>
        <Styled tone={tone}>{`${mark} `}</Styled>
        {check.name}
      </Spread>
      {check.output.length > 0 && (
        <Box flexDirection="column" marginLeft={2} paddingLeft={1} {...leftBar('│', rule)}>
          {check.output.map((line, at) => (
            <Styled key={at} tone="muted" wrap="truncate">
              {line}
            </Styled>
          ))}
        </Box>
      )}
    </>
  );
}
