import { Box } from 'ink';
import type { ReactElement } from 'react';
import { useContext, useState } from 'react';
import { useKeys } from '../../../components/keys.ts';
import { RootContext } from '../../../components/root.ts';
import { isArrowOrPage, ScrollView } from '../../../components/scroll-view.tsx';
import type { Hint } from '../../../components/sheet.tsx';
import { FrameContext, Sheet } from '../../../components/sheet.tsx';
import { ListItem, Marked, Paragraphs, Styled } from '../../../components/text.tsx';
import { TextField } from '../../../components/text-field.tsx';
import { explain } from '../../../engine/platform/errors.ts';
import { clip, count, plainText } from '../../../engine/platform/text.ts';
import type { Workspace } from '../../../engine/platform/workspace.ts';
import { type CommitPlan, commitChosen } from '../../../engine/review/commit.ts';
import type { ChangedFile } from '../../../engine/review/comparison.ts';

interface CommitFormProps {
  readonly workspace: Workspace;
  readonly plan: CommitPlan;
  onCommitted(said: string): void;
}

/** The last lines of some text, each of which takes one row. */
function lastLines(text: string, most: number, cols: number): string {
  const lines = plainText(text).trim().split('\n');
  return lines
    .slice(-most)
    .map((line) => clip(line, cols))
    .join('\n');
}

/** The message, and which of the uncommitted files go with it. Nothing is written before Enter. */
export function CommitForm({ workspace, plan, onCommitted }: CommitFormProps): ReactElement {
  const { files, warning } = plan;
  const { holdKeys } = useContext(RootContext);
  const { cols, rows } = useContext(FrameContext);
  const [suggested = '', ...body] = plan.message.split('\n');
  const [subject, setSubject] = useState(suggested);
  const [chosen, setChosen] = useState<ReadonlySet<ChangedFile>>(new Set(plan.chosen));
  /** Absent while the message has the keyboard. */
  const [selected, select] = useState<number>();
  const [state, setState] = useState<{ readonly running?: boolean; readonly problem?: string }>({});
  // The rest of the suggestion explains its own subject.
  const rest = subject.startsWith(suggested) ? body.join('\n') : '';

  function commit(): void {
    setState({ running: true });
    const work = commitChosen(workspace, `${subject}\n${rest}`, [...chosen]);
    holdKeys(work.then(onCommitted, (error) => setState({ problem: explain(error) })));
  }
  const file = files[selected ?? -1];
  useKeys({
    'tab shift+tab': () => select(selected === undefined ? 0 : undefined),
    enter: file && commit,
    space: file && (() => setChosen(new Set(files.filter((each) => chosen.has(each) !== (each === file))))),
    a: file && (() => setChosen(new Set(chosen.size < files.length ? files : []))),
  });

  function item(at: number): ReactElement {
    const each = files[at] as ChangedFile;
    const { path, before, after, oldPath } = each;
    return (
      <ListItem selected={at === selected}>
        <Styled tone={chosen.has(each) ? 'text' : 'muted'} wrap="truncate-middle">
          <Styled tone={chosen.has(each) ? 'accent' : 'muted'}>{chosen.has(each) ? ' ● ' : ' ○ '}</Styled>
          {path}
          <Styled tone="dim">{!before ? '  new' : !after ? '  deleted' : oldPath ? '  renamed' : ''}</Styled>
        </Styled>
      </ListItem>
    );
  }
  const room = Math.max(1, Math.floor(rows / 3));
  const head = (
    <Box flexDirection="column" marginBottom={1}>
      <TextField prompt="›" value={subject} focus={!file} onChange={setSubject} onSubmit={commit} />
      {rest.trim() && <Paragraphs text={lastLines(rest, room, cols - 9)} tone="muted" />}
    </Box>
  );
  const foot = state.running ? (
    <Styled tone="accent">Committing, through your hooks…</Styled>
  ) : state.problem ? (
    <Paragraphs text={lastLines(state.problem, room, 2 * cols)} tone="error" />
  ) : (
    warning && (
      <Marked mark="!" tone="warning">
        {warning}
      </Marked>
    )
  );
  const hints: Hint[] = file
    ? [
        ['space', 'in or out'],
        ['a', 'all'],
        ['tab', 'message'],
      ]
    : [['tab', 'choose files']];
  return (
    <Sheet
      label="commit"
      aside={`${chosen.size} of ${count(files.length, 'file')}`}
      head={head}
      foot={foot}
      closeKeys={state.running ? '' : 'escape ctrl+c'}
      hints={[['enter', 'commit'], ...hints, ['esc', 'cancel']]}
    >
      <ScrollView
        count={files.length}
        item={item}
        selected={selected ?? 0}
        onSelect={(at) => select(file ? at : 0)}
        obeys={(name) => (file ? name !== 'space' : isArrowOrPage(name))}
      />
    </Sheet>
  );
}
