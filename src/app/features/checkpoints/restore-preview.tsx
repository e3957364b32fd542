import { Box } from 'ink';
import type { ReactElement, ReactNode } from 'react';
import { useMemo, useState } from 'react';
import { useKeys } from '../../../components/keys.ts';
import { Remark } from '../../../components/lesson.tsx';
import { ScrollView } from '../../../components/scroll-view.tsx';
import type { Hint } from '../../../components/sheet.tsx';
import { Sheet } from '../../../components/sheet.tsx';
import { Hanging, ListItem, Marked, Styled } from '../../../components/text.tsx';
import type { Tone } from '../../../components/theme.ts';
import type { Direction, Preview, PreviewStep } from '../../../engine/checkpoints/preview.ts';
import type { RestoreChoices, RestoreRequest } from '../../../engine/checkpoints/reversal.ts';
import type { TurnRecord } from '../../../engine/checkpoints/turns.ts';
import { count } from '../../../engine/platform/text.ts';
import { rangeOfTurn } from '../../../engine/review/ranges.ts';
import type { Overlay } from '../../panel/overlays.ts';
import type { Panel } from '../../panel/panel.ts';
import { usePanel } from '../../panel/use-panel.ts';
import { afterWaiting } from '../../panel/waiting.tsx';
import { showRange } from '../review/overlay.tsx';
import type { Action } from '../types.ts';

const TONES: Readonly<Record<string, Tone>> = {
  restore: 'accent',
  delete: 'warning',
  move: 'accent',
  merge: 'accent',
  conflict: 'error',
};
const AUTHORS = { agent: '', unknown: '', user: 'changed by you', both: 'changed by you too' };
const LABELS = { undo: 'undo', redo: 'redo', return: 'go back' };

/** Conflicts come first, and what stays comes last. */
const rank = ({ action }: PreviewStep): number => Number(action === 'keep') - Number(action === 'conflict');

function StepRow({
  step,
  kept,
  selected,
}: {
  readonly step: PreviewStep;
  readonly kept: boolean;
  readonly selected: boolean;
}): ReactElement {
  const doubt = step.uncertain && !kept ? 'author uncertain' : undefined;
  const note = [doubt, step.note ?? AUTHORS[step.author]].filter(Boolean).join(': ');
  const lead = (
    <Styled tone={kept ? 'muted' : 'accent'}>
      {kept ? ' ○ ' : ' ● '}
      <Styled tone={kept ? 'muted' : TONES[step.action]}>{kept ? 'keep' : step.action}</Styled>
    </Styled>
  );
  return (
    <ListItem selected={selected}>
      <Hanging width={12} lead={lead}>
        <Styled tone={kept ? 'muted' : 'text'}>{step.path}</Styled>
        {note && <Remark>{note}</Remark>}
      </Hanging>
    </ListItem>
  );
}

/** What a restore would do to each file. Nothing is written before Enter. */
function RestorePreview({ preview }: { readonly preview: Preview }): ReactElement {
  const panel = usePanel();
  const { direction, turn, warnings, refusal } = preview;
  const steps = useMemo(() => preview.steps.toSorted((a, b) => rank(a) - rank(b)), [preview]);
  const [selected, select] = useState(0);
  const [leftOut, setLeftOut] = useState<readonly string[]>([]);
  const isKept = ({ action, path }: PreviewStep): boolean => action === 'keep' || leftOut.includes(path);
  const chosen = steps.filter((each) => !isKept(each));
  const conflicts = chosen.filter(({ action }) => action === 'conflict').length;
  const step = steps[selected];

  const overlap = `Later edits overlap in ${count(conflicts, 'file')}. Leave ${conflicts > 1 ? 'them' : 'it'} out, or overwrite the edits.`;
  const nothing = chosen.length === 0 && leftOut.length > 0;
  /** Why Enter would be refused. */
  const obstacle = refusal ?? (conflicts > 0 ? overlap : nothing ? 'Every file is left out.' : undefined);
  const apply = (force: boolean) => () =>
    panel.store.attempt(() => restoreFiles(panel, preview, { leaveOut: leftOut, force }));
  const canSkip = !refusal && direction !== 'return' && steps.every(({ action }) => action === 'keep');
  useKeys({
    s: canSkip && (() => panel.store.attempt(() => restoreFiles(panel, preview, { skip: true }))),
    enter: !obstacle && apply(false),
    F: conflicts > 0 && apply(true),
    d: direction !== 'return' && (() => showRange(panel, rangeOfTurn(turn))),
    space:
      step &&
      step.action !== 'keep' &&
      (() => setLeftOut(isKept(step) ? leftOut.filter((path) => path !== step.path) : [...leftOut, step.path])),
  });

  const hints = [
    conflicts > 0 && ['F', 'overwrite'],
    canSkip ? ['s', 'skip this turn'] : !obstacle && ['enter', 'confirm'],
    step && ['space', leftOut.includes(step.path) ? 'put back' : 'leave out'],
    direction !== 'return' && ['d', 'diff'],
    ['esc', 'cancel'],
  ] as const satisfies readonly (Hint | false | undefined)[];
  function item(at: number): ReactNode {
    const each = steps[at];
    return (
      <>
        {at === 0 && warnings.length > 0 && (
          <Box flexDirection="column" marginBottom={1}>
            {warnings.map((text) => (
              <Marked key={text} mark="!" tone="warning">
                {text}
              </Marked>
            ))}
          </Box>
        )}
        {each ? (
          <StepRow step={each} kept={isKept(each)} selected={at === selected} />
        ) : (
          <Styled tone="muted">The files are already that way.</Styled>
        )}
      </>
    );
  }
  const head = obstacle && (
    <Box flexDirection="column" marginBottom={refusal ? 0 : 1}>
      <Marked mark="✗" tone="error">
        {obstacle}
      </Marked>
    </Box>
  );
  // A restore that is refused has not compared the files, so it says nothing of them.
  return (
    <Sheet
      label={LABELS[direction]}
      title={turn.prompt}
      tone="accent"
      aside={!refusal && count(chosen.length, 'file')}
      head={head}
      hints={hints.filter((hint) => !!hint)}
    >
      {!refusal && (
        <ScrollView
          count={Math.max(1, steps.length)}
          item={item}
          selected={selected}
          onSelect={select}
          obeys={(name) => name !== 'space'}
        />
      )}
    </Sheet>
  );
}

function restoreFiles(panel: Panel, preview: Preview, choices: RestoreChoices): Promise<void> {
  panel.overlays.closeAll();
  return afterWaiting(panel, LABELS[preview.direction], 'Restoring', async () => {
    const { done, message } = await panel.session.history.restore(preview, choices);
    panel.store.say(message, done ? 'success' : 'warning');
    return undefined;
  });
}

async function previewOverlay({ session }: Panel, request: RestoreRequest): Promise<Overlay> {
  return { cols: 88, view: <RestorePreview preview={await session.history.previewRestore(request)} /> };
}

export function previewNext(direction: Direction): Action {
  return (panel) => {
    panel.overlays.closeAll();
    return afterWaiting(panel, direction, 'Comparing the files', async () => {
      await panel.session.history.recover();
      const request = panel.session.history.nextRestore(direction);
      if (!request) panel.store.say(await panel.session.history.nothingToRestore(direction));
      return request && previewOverlay(panel, request);
    });
  };
}

/** What going back to the files as they were at the start of an entry would do. */
export function previewReturn(panel: Panel, turn: TurnRecord): Promise<void> {
  return afterWaiting(panel, LABELS.return, 'Comparing the files', () =>
    previewOverlay(panel, { direction: 'return', turn }),
  );
}
