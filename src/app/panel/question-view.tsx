import { Box } from 'ink';
import type { ReactElement } from 'react';
import { useKeys } from '../../components/keys.ts';
import { Scrollable } from '../../components/scroll-view.tsx';
import type { Hint } from '../../components/sheet.tsx';
import { Sheet } from '../../components/sheet.tsx';
import { Paragraphs, Prose } from '../../components/text.tsx';
import type { Question } from '../../engine/platform/notices.ts';
import type { Observable } from './observable.ts';
import type { Overlay } from './overlays.ts';
import { NARROW } from './overlays.ts';
import type { Asking } from './questions.ts';
import { useObserved, usePanel } from './use-panel.ts';

function QuestionView({
  id,
  question,
  asking,
}: {
  readonly id: number;
  readonly question: Question;
  readonly asking: Observable<Asking>;
}): ReactElement {
  const { session } = usePanel();
  const armed = useObserved(asking, (value) => value.armed);
  const waiting = useObserved(asking, ({ queue }) => queue.length - 1);
  const { title, lines, choices } = question;
  const rows = lines.flatMap((line) => line.split(/\r?\n/));
  useKeys({
    ...Object.fromEntries(choices.map(({ key }) => [key, () => session.answer(id, key)])),
    'escape ctrl+c': () => session.answer(id),
  });
  const hints: Hint[] = [...choices.map(({ key, label }): Hint => [key, label]), ['esc', 'dismiss']];
  const blocks = [
    <Box key="title" marginBottom={rows.length > 0 ? 1 : 0}>
      <Prose tone="peak" bold>
        {title}
      </Prose>
    </Box>,
    ...rows.map((row, at) => <Paragraphs key={at} text={row} />),
  ];
  return (
    <Sheet
      label="confirm"
      tone="warning"
      closeKeys=""
      aside={waiting > 0 && `${waiting} more to ask`}
      hints={armed ? hints : [['⠄⠄⠄', 'stop typing to answer']]}
    >
      <Scrollable blocks={blocks} />
    </Sheet>
  );
}

export function questionOverlay(id: number, question: Question, asking: Observable<Asking>): Overlay {
  return { ...NARROW, view: <QuestionView id={id} question={question} asking={asking} /> };
}
