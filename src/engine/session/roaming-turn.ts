import type { Driver, RoundEnd } from '../agents/drivers/driver.ts';
import { mayWrite, type ToolCall } from '../agents/events.ts';
import type { Settings } from '../platform/settings/load.ts';
import { exitCodeOf } from '../verify/verdict.ts';
import type { SessionEvent } from './events.ts';
import type { Parts } from './parts.ts';
import type { Places } from './places.ts';
import { runTurn, type TurnHandle, type TurnRequest, type TurnResult } from './turn.ts';

/**
 * A turn nearly always stays in one work tree, and is then just `runTurn`. When the agent writes in another, that tree
 * gets a `runTurn` of its own, called a leg here. All legs hear the same stops, and their failures go back as one message.
 */
interface Leg {
  readonly handle: TurnHandle;
  /** Set while it waits for the other legs to finish their checks. */
  waiting?: { readonly feedback: string; resume(round: Promise<RoundEnd>): void };
}

export interface RoamingResult extends TurnResult {
  /** The tree that the verdict is of. */
  readonly place: Parts;
}

/** The higher, the more the user needs to know of it. */
function weightOf({ verdict, changed }: TurnResult): number {
  const trouble = verdict ? [0, 3, 1].indexOf(exitCodeOf(verdict)) + Number(verdict.status === 'failed') : 0;
  return 4 * trouble + 2 * Number(verdict !== undefined) + Number(changed.length > 0);
}

export function runRoamingTurn(
  places: Places,
  request: TurnRequest,
  drive: (turn: TurnHandle) => Driver,
): Promise<RoamingResult> {
  const legs = new Map<Parts, Leg>();
  const results: RoamingResult[] = [];
  let finish: (failure?: Promise<never>) => void;
  const over = new Promise<void>((resolve) => {
    finish = resolve;
  });
  let driver: Driver;
  let round: Promise<RoundEnd> | undefined;
  let rounds = 0;
  let ending: Extract<SessionEvent, { type: 'turn-end' }> | undefined;

  function nextRound(): void {
    const waiting = [...legs.values()].flatMap((leg) => leg.waiting ?? []);
    if (legs.size === 0) finish();
    if (legs.size === 0 || waiting.length < legs.size) return;
    rounds++;
    round = driver.next(waiting.map(({ feedback }) => feedback).join('\n\n'));
    for (const leg of legs.values()) leg.waiting = undefined;
    for (const { resume } of waiting) resume(round);
  }

  function driverOf(place: Parts, leg: Leg): Driver {
    return {
      get userIsTyping() {
        return driver.userIsTyping;
      },
      next(text) {
        if (text === undefined) {
          round ??= driver.next();
          return round;
        }
        const where = place === places.home && legs.size === 1 ? '' : `\nThat is in ${place.workspace.project.root}.`;
        return new Promise((resume) => {
          leg.waiting = { feedback: text + where, resume };
          nextRound();
        });
      },
    };
  }

  function startLeg(place: Parts, onStart?: (handle: TurnHandle) => void): TurnHandle {
    const joins = onStart === undefined;
    const emit = (event: SessionEvent): void => {
      if (event.type === 'turn-end') ending = event;
      else if (event.type !== 'turn-start' || !joins) place.emit(event);
    };
    const used = rounds;
    const policy = {
      ...request.policy,
      maxFixRounds: (settings: Settings) => request.policy.maxFixRounds(settings) - used,
    };
    const order = joins ? { ...request, policy: { ...policy, first: 'agent' as const }, gated: true, joins } : request;
    runTurn({ ...place, emit }, order, (handle) => {
      const leg = { handle };
      legs.set(place, leg);
      onStart?.(handle);
      return driverOf(place, leg);
    }).then(
      (result) => {
        results.push({ ...result, place });
        legs.delete(place);
        nextRound();
      },
      (error) => finish(Promise.reject(error)),
    );
    return (legs.get(place) as Leg).handle;
  }

  function handleFor(call: ToolCall, first: TurnHandle): TurnHandle {
    const place = places.of(call);
    const running = legs.get(place);
    if (running) return running.handle;
    const [other] = legs.values();
    return other && mayWrite(call) ? startLeg(place) : (other?.handle ?? first);
  }

  startLeg(places.here, (first) => {
    const calls = new Map<string, TurnHandle>();
    const each = (tell: (handle: TurnHandle) => void): void => {
      for (const { handle } of legs.values()) tell(handle);
    };
    driver = drive({
      ...first,
      toolStart(call, canRewrite) {
        const handle = handleFor(call, first);
        calls.set(call.id, handle);
        return handle.toolStart(call, canRewrite);
      },
      toolEnd: (end) => (calls.get(end.id) ?? first).toolEnd(end),
      hooksLost: () => each((handle) => handle.hooksLost()),
      agentWaits: (waiting, time) => each((handle) => handle.agentWaits(waiting, time)),
      planModeBegan: () => each((handle) => handle.planModeBegan()),
    });
  });

  return over.then(() => {
    const last = results.at(-1) as RoamingResult;
    // An earlier leg in the same tree has been overtaken by the later one.
    const standing = [...new Map(results.map((result) => [result.place, result])).values()].filter(
      ({ place }) => !places.isGone(place),
    );
    const [decisive] = standing
      .toReversed()
      .sort((a, b) => weightOf(b) - weightOf(a) || Number(b.place === places.here) - Number(a.place === places.here));
    places.forgetGone();
    const { emit } = places.home;
    if (decisive && weightOf(decisive) > 0) places.moveTo(decisive.place);
    const latestVerdict = results.findLast(({ verdict }) => verdict)?.verdict;
    if (decisive?.verdict && decisive.verdict !== latestVerdict)
      emit({ type: 'verify-end', verdict: decisive.verdict });
    if (ending) emit({ ...ending, rounds });
    const nothing = { changed: [], place: places.home };
    return {
      ...(decisive ?? nothing),
      outcome: last.outcome,
      rounds,
      faults: standing.flatMap(({ faults }) => faults),
    };
  });
}
