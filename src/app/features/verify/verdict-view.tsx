import { type ReactElement, type ReactNode, useEffect, useState } from 'react';
import { ProgressRow } from '../../../components/check-progress.tsx';
import { VERIFY_MARKS } from '../../../components/gauges.ts';
import { useKeys } from '../../../components/keys.ts';
import { ReviewList } from '../../../components/review.tsx';
import { ScrollView } from '../../../components/scroll-view.tsx';
import type { Hint } from '../../../components/sheet.tsx';
import { CLOSE, Sheet } from '../../../components/sheet.tsx';
import { Hanging, Heading, Prose, Styled } from '../../../components/text.tsx';
import { FailureView, ResultRow } from '../../../components/verdict.tsx';
import { OUTDATED } from '../../../engine/verify/describe.ts';
import { describeProof } from '../../../engine/verify/review/wording.ts';
import type { Failure, Verdict } from '../../../engine/verify/types.ts';
import type { Overlay } from '../../panel/overlays.ts';
import { WIDE } from '../../panel/overlays.ts';
import type { Panel } from '../../panel/panel.ts';
import { usePanel, usePanelState } from '../../panel/use-panel.ts';
import { chordFor } from '../catalog.ts';
import type { Action } from '../types.ts';
import { acceptWaiting } from './accept.ts';

const MEANINGS: Readonly<Record<Verdict['status'], string>> = {
  passed: 'nothing new fails',
  review: 'it passes only with the checks as the turn changed them',
  failed: 'the changes broke something',
  unchecked: 'no check reads what changed',
  unknown: 'the checks could not say',
};

type Groups = Readonly<Record<string, readonly Failure[] | undefined>>;

/** Failures under their headings, after `top`. There may be thousands, so each is made only when it is in sight. */
function FailureList({ top, groups }: { readonly top: ReactNode; readonly groups: Groups }): ReactElement {
  const rows = Object.entries(groups).flatMap(([name, failures = []]) =>
    failures.map((failure, at) => ({ failure, name, heading: at === 0 && `${failures.length} ${name}` })),
  );
  function item(at: number): ReactNode {
    const row = rows[at - 1];
    if (!row) return top;
    return (
      <>
        {row.heading && <Heading label={row.heading} />}
        <FailureView failure={row.failure} isNew={row.name === 'new'} />
      </>
    );
  }
  return <ScrollView count={rows.length + 1} item={item} />;
}

function Outcome({
  status,
  children,
}: {
  readonly status: Verdict['status'];
  readonly children: string;
}): ReactElement {
  const [mark, tone] = VERIFY_MARKS[status];
  return (
    <Hanging
      width={2}
      lead={
        <Styled tone={tone} bold>
          {mark}
        </Styled>
      }
    >
      <Prose tone="muted">
        <Styled tone={tone} bold>{`${status}  `}</Styled>
        {children}
      </Prose>
    </Hanging>
  );
}

/** Says so if the files are no longer those of the verdict. */
function OutdatedNote({ verdict }: { readonly verdict: Verdict }): ReactNode {
  const { checking } = usePanel().session;
  const [outdated, setOutdated] = useState<Verdict>();
  useEffect(() => {
    void checking.isOutdated(verdict).then((is) => is && setOutdated(verdict));
  }, [checking, verdict]);
  return outdated === verdict && <Prose tone="warning">{OUTDATED}</Prose>;
}

/** The last verdict, or the run that is under way. */
export function VerdictDetails(): ReactElement {
  const { session } = usePanel();
  const { verifying, verifyAsked, early, progress = [], provisional } = usePanelState((state) => state);
  const { workspace } = session;
  const { verdict } = session.checking;
  const outstanding = session.checking.outstanding();
  const review = session.checking.review();
  if (verifying || verifyAsked) {
    const running = (
      <>
        <Styled>
          <Styled tone="accent">{provisional ? '◐ ' : '● '}</Styled>
          {provisional ? `Provisional: ${provisional}. The suite runs on until you edit.` : 'Running the checks…'}
        </Styled>
        {progress.length > 0 && <Heading label="checks" />}
        {progress.map((check) => (
          <ProgressRow key={check.name} check={check} />
        ))}
      </>
    );
    return <FailureList top={running} groups={{ new: early }} />;
  }
  if (!verdict && outstanding.length > 0) {
    return (
      <FailureList top={<Outcome status="failed">still unfixed from earlier</Outcome>} groups={{ new: outstanding }} />
    );
  }
  if (!verdict && review.length > 0) {
    const waiting = (
      <>
        <Outcome status="review">{MEANINGS.review}</Outcome>
        <ReviewList items={review} />
      </>
    );
    return <FailureList top={waiting} groups={{}} />;
  }
  if (!verdict) {
    const chord = chordFor('verify', workspace.settings.keys);
    return (
      <Prose tone="muted">{`No checks have run yet. They run after each turn that changes a file, or now with ${chord}.`}</Prose>
    );
  }
  const { status, note, results, introduced, undecided, flaky, preexisting } = verdict;
  const settled = status === 'failed' && outstanding.length === 0 ? 'accepted or undone since' : undefined;
  const blamed = new Set([...introduced, ...(undecided ?? [])].map(({ check }) => check));
  const top = (
    <>
      <Outcome status={status}>{settled ?? note ?? MEANINGS[status]}</Outcome>
      <OutdatedNote verdict={verdict} />
      <ReviewList items={review} />
      {describeProof(verdict.proof).map((line) => (
        <Prose key={line} tone="muted">
          {line}
        </Prose>
      ))}
      {results.length > 0 && <Heading label="checks" />}
      {results.map((result) => (
        <ResultRow key={result.check.name} result={result} blamed={blamed.has(result.check.name)} />
      ))}
    </>
  );
  return (
    <FailureList top={top} groups={{ new: introduced, 'new or old': undecided, flaky, 'from before': preexisting }} />
  );
}

function VerdictSheet(): ReactElement {
  const panel = usePanel();
  const { verifying, verifyAsked } = usePanelState((state) => state);
  const attempt = (action: Action) => () => panel.store.attempt(() => action(panel));
  useKeys({ s: attempt(sendPending), a: attempt(acceptFailures), v: attempt(verifyNow) }, !verifyAsked);
  const answers: Hint[] =
    panel.session.checking.outstanding().length + panel.session.checking.review().length > 0
      ? [
          ['s', 'send to the agent'],
          ['a', 'accept'],
        ]
      : [];
  const hints: Hint[] =
    verifying || verifyAsked ? [['esc', 'close, and let them run']] : [...answers, ['v', 'run again'], CLOSE];
  return (
    <Sheet label="verify" hints={hints}>
      <VerdictDetails />
    </Sheet>
  );
}

const VERDICT: Overlay = { ...WIDE, view: <VerdictSheet /> };

export function showVerdict({ overlays }: Panel): void {
  overlays.show(VERDICT);
}

/** Shows the run as it goes. A run that is under way is shown, not doubled. */
export async function verifyNow(panel: Panel): Promise<void> {
  const { session, store, overlays } = panel;
  showVerdict(panel);
  if (store.state.verifyAsked || store.state.verifying) return;
  store.set({ verifyAsked: true });
  try {
    await session.checking.verify();
  } catch (error) {
    overlays.close(VERDICT);
    if (!(error instanceof Error && error.name === 'AbortError')) throw error;
  } finally {
    store.set({ verifyAsked: false });
  }
}

export async function sendPending({ overlays, session, store }: Panel): Promise<void> {
  overlays.closeAll();
  if (!(await session.terminal.sendPending())) store.say('Nothing to send.');
}

export function toggleHold({ session, store }: Panel): void {
  session.checking.setHoldsFeedback(!session.checking.holdsFeedback);
  store.say(
    session.checking.holdsFeedback
      ? 'Turns are checked, and failures wait for you.'
      : 'Failures go back to the agent again.',
  );
}

export function acceptFailures({ overlays, session, store }: Panel): void {
  overlays.closeAll();
  store.say(acceptWaiting(session));
}
