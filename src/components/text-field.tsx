import { Box, Text, useInput } from 'ink';
import TextInput from 'ink-text-input';
import type { ReactElement } from 'react';
import { useRef, useState } from 'react';
import { startOf } from '../engine/platform/text.ts';
import { keyName } from './keys.ts';
import type { EditedLine } from './readline.ts';
import { MAX_LINE_LENGTH, readlineEdit } from './readline.ts';
import { Styled } from './text.tsx';

interface TextFieldProps {
  readonly prompt: string;
  readonly value: string;
  /** Shown dimly after a caret that stands at the end. */
  readonly ghost?: string;
  readonly focus?: boolean;
  onChange(value: string): void;
  onSubmit(value: string): void;
}

/**
 * One line of input. `TextInput` holds the text before the caret, and does the typing, erasing and submitting.
 * Readline's other keys move text across the caret or cut it, and `TextInput` then starts afresh on what is left.
 */
export function TextField({
  prompt,
  value,
  ghost = '',
  focus = true,
  onChange,
  onSubmit,
}: TextFieldProps): ReactElement {
  const [own, setOwn] = useState({ before: value, after: '', cut: '', starts: 0 });
  // A value from outside, such as a completion, puts the caret at its end.
  if (own.before + own.after !== value) setOwn({ ...own, before: value, after: '', starts: own.starts + 1 });
  const { before, after, starts } = own;
  /** Set from a readline key until the next render, since `TextInput` hears that key too. */
  const handled = useRef(false);
  handled.current = false;

  function change(line: EditedLine, afresh: boolean): void {
    setOwn({ cut: own.cut, ...line, starts: starts + Number(afresh) });
    onChange(line.before + line.after);
  }

  function typed(text: string): void {
    const kept = startOf(text, MAX_LINE_LENGTH - after.length);
    if (!handled.current) change({ before: kept, after }, kept !== text);
  }

  useInput(
    (input, key) => {
      const edited = readlineEdit(own, keyName(input, key));
      if (!edited) return;
      handled.current = true;
      change(edited, true);
    },
    { isActive: focus },
  );

  const [caret = '', ...rest] = Array.from(
    new Intl.Segmenter().segment(startOf(after || ghost, 200)),
    ({ segment }) => segment,
  );
  return (
    <Box height={1}>
      <Box flexShrink={0}>
        <Styled tone="accent" bold>{`${prompt} `}</Styled>
      </Box>
      <Styled tone="peak" wrap="truncate-start">
        <TextInput
          key={starts}
          value={before}
          focus={focus}
          showCursor={!caret}
          onChange={typed}
          onSubmit={() => onSubmit(value)}
        />
        {caret && <Text inverse>{caret}</Text>}
      </Styled>
      <Box flexGrow={1} flexBasis={0} overflowX="hidden">
        <Styled tone={after ? 'peak' : 'dim'} wrap="truncate">
          {rest.join('')}
        </Styled>
      </Box>
    </Box>
  );
}
