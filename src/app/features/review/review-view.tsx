import type { ReactElement, ReactNode } from 'react';
import { useContext, useEffect, useLayoutEffect, useRef, useState } from 'react';
import { useKeys } from '../../../components/keys.ts';
import { RootContext } from '../../../components/root.ts';
import { Scrollable } from '../../../components/scroll-view.tsx';
import { FrameContext, Sheet } from '../../../components/sheet.tsx';
import type { Message } from '../../../components/status.ts';
import { Hanging, Prose, Styled } from '../../../components/text.tsx';
import { explain } from '../../../engine/platform/errors.ts';
import { oneLine } from '../../../engine/platform/text.ts';
import { planCommit } from '../../../engine/review/commit.ts';
import { CommitForm } from './commit-form.tsx';
import type { Entry } from './entry-line.tsx';
import { REVIEW_KEYS } from './key-list.ts';
import { OpenReview } from './open-review.ts';
import { choicesFor, RangePicker } from './range-picker.tsx';
import { type Arrangement, ReviewScreen } from './review-screen.tsx';
import { findTarget } from './target.ts';

/** A review that takes longer than this to open says that it is coming. */
const PATIENCE_MS = 250;

function Keys(): ReactElement {
  const blocks = [
    ['j k g G', 'Move by a line, or to an end; Space and the page keys move by a page'],
    ...REVIEW_KEYS,
  ].map(([keys, text]) => (
    <Hanging key={keys} width={15} lead={<Styled tone="accent">{keys}</Styled>}>
      <Prose>{text}</Prose>
    </Hanging>
  ));
  return (
    <Sheet
      label="review"
      title="Keys"
      closeKeys="escape q ? ctrl+c"
      hints={[
        ['j k', 'scroll'],
        ['esc', 'back'],
      ]}
    >
      <Scrollable blocks={blocks} />
    </Sheet>
  );
}

function Opening(): ReactElement | null {
  const [isSlow, setSlow] = useState(false);
  useKeys({ 'ctrl+c': useContext(FrameContext).close });
  useEffect(() => {
    const timer = setTimeout(() => setSlow(true), PATIENCE_MS);
    return () => clearTimeout(timer);
  }, []);
  return isSlow ? (
    <Sheet label="review" hints={[['ctrl+c', 'close']]}>
      <Styled tone="muted">Comparing the files…</Styled>
    </Sheet>
  ) : null;
}

function Opened({ open, onSwitch }: { readonly open: OpenReview; onSwitch(next: OpenReview): void }): ReactElement {
  const { host, review, reader, actions } = open;
  const { target, surface } = host;
  const frame = useContext(FrameContext);
  const { holdKeys } = useContext(RootContext);
  const [arrangement, arrange] = useState<Arrangement>({});
  const [message, setMessage] = useState<Message>();
  const [entry, ask] = useState<Entry>();
  const [sheet, setSheet] = useState<ReactNode>();

  const say = (said: unknown): void => setMessage(typeof said === 'string' ? { text: said, tone: 'text' } : undefined);
  const complain = (error: unknown): void => setMessage({ text: oneLine(explain(error)), tone: 'warning' });
  const wait = (work: Promise<unknown>): void => holdKeys(work.catch(complain).then(() => reader.ready()));
  function attempt(action: () => unknown): void {
    try {
      const result = action();
      say(result);
      const work = result instanceof Promise ? result.then(say) : reader.ready();
      if (work) wait(work);
    } catch (error) {
      complain(error);
    }
  }
  useEffect(() => surface.onOutdated(() => wait(actions.refresh())), [open]);

  async function switchTo(text: string): Promise<void> {
    setSheet(undefined);
    const words = text.split(/\s+/).filter(Boolean);
    onSwitch(await OpenReview.of(await findTarget(target.workspace, words, { own: host.record }), surface));
  }
  const typed: Entry = {
    title: 'A checkpoint, FIRST..LAST, revisions, a session or a task',
    prompt: 'range ›',
    value: '',
    hints: 'esc cancel',
    submit: switchTo,
  };
  function committed(said: string): void {
    setSheet(undefined);
    attempt(() => actions.refresh().then(() => said));
  }
  const keys = {
    'q ctrl+c': frame.close,
    '?': () => setSheet(<Keys />),
    async r() {
      const choices = await choicesFor({
        ...target,
        session: host.record,
      });
      const type = (): void => {
        setSheet(undefined);
        ask(typed);
      };
      setSheet(<RangePicker choices={choices} onPick={(word) => attempt(() => switchTo(word))} onType={type} />);
    },
    async C() {
      actions.requireWorkTree();
      setSheet(<CommitForm workspace={target.workspace} plan={await planCommit(review)} onCommitted={committed} />);
    },
    async s() {
      const said = await actions.send();
      if (!host.live || target.task) return said;
      // The agent's answer is what the user wants to see next.
      surface.say(said);
      return frame.close?.();
    },
  };
  if (sheet) return <FrameContext value={{ ...frame, close: () => setSheet(undefined) }}>{sheet}</FrameContext>;
  return <ReviewScreen {...{ reader, actions, arrangement, message, entry, keys, ask, attempt }} onArrange={arrange} />;
}

interface ReviewViewProps {
  readonly opening: Promise<OpenReview>;
  /** It could not be opened. */
  onError(error: unknown): void;
  /** Is given the work of closing each range that was shown. */
  onClosing(work: Promise<void>): void;
}

/** A review on a whole screen. Keys that come before it has opened wait for it. */
export function ReviewView({ opening, onError, onClosing }: ReviewViewProps): ReactElement {
  const { holdKeys } = useContext(RootContext);
  const [open, setOpen] = useState<OpenReview>();
  const current = useRef(opening);
  useLayoutEffect(() => {
    holdKeys(opening.then(setOpen, onError));
    return () =>
      onClosing(
        current.current.then(
          (last) => last.dispose(),
          () => {},
        ),
      );
  }, []);
  function switchTo(next: OpenReview): void {
    if (open) onClosing(open.dispose());
    current.current = Promise.resolve(next);
    setOpen(next);
  }
  return open ? <Opened open={open} onSwitch={switchTo} /> : <Opening />;
}
