import { Box } from 'ink';
import type { ReactElement } from 'react';
import { useState } from 'react';
import { useKeys } from '../../../components/keys.ts';
import { Styled } from '../../../components/text.tsx';
import { TextField } from '../../../components/text-field.tsx';
import { startOf } from '../../../engine/platform/text.ts';

/** A line of text that the review asks for, under the code. */
export interface Entry {
  /** Says what the text is for. */
  readonly title: string;
  readonly prompt: string;
  readonly value: string;
  readonly hints: string;
  /** What Tab turns it into. */
  other?(): Entry;
  submit(text: string): unknown;
}

/** The rows that an entry takes: the start of a long text, the field, and its title. */
export const ENTRY_ROWS = 3;

interface EntryLineProps {
  readonly entry: Entry;
  readonly cols: number;
  /** Without another, the entry is over. */
  onNext(entry?: Entry): void;
  onSubmit(text: string): void;
}

export function EntryLine({ entry, cols, onNext, onSubmit }: EntryLineProps): ReactElement {
  const { title, prompt, hints, other } = entry;
  const [value, setValue] = useState(entry.value);
  useKeys({ 'escape ctrl+c': () => onNext(), tab: other && (() => onNext(other())) });
  // The field shows the end of a long text, and the row above it what comes before.
  const room = cols - prompt.length - 5;
  const overflow = value.length > room + 1 ? startOf(value, value.length - room) : '';
  return (
    <Box flexDirection="column" height={ENTRY_ROWS} paddingX={1} flexShrink={0}>
      <Styled tone="muted" wrap="truncate-start">
        {overflow || ' '}
      </Styled>
      <TextField prompt={prompt} value={value} onChange={setValue} onSubmit={onSubmit} />
      <Styled tone="muted" wrap="truncate">
        <Styled tone="peak">{title}</Styled>
        {`   ${hints}`}
      </Styled>
    </Box>
  );
}
