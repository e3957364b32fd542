import type { Card } from '../../components/lesson.tsx';
import type { Message } from '../../components/status.ts';
import type { TextTone, Theme } from '../../components/theme.ts';
import type { Step, ToolCall, Usage } from '../../engine/agents/events.ts';
import type { Injection } from '../../engine/memory/inject.ts';
import type { GitStatus } from '../../engine/platform/git-status.ts';
import { clip, oneLine } from '../../engine/platform/text.ts';
import type { Mode } from '../../engine/policy/mode.ts';
import type { Size } from '../../engine/terminal/compositor.ts';
import type { CheckProgress } from '../../engine/verify/progress.ts';
import type { Failure, ReviewItem, Verdict } from '../../engine/verify/types.ts';
import { type Layout, layoutFor } from '../cockpit/layout.ts';

export interface Notice extends Message {
  readonly time: number;
}

export interface State {
  readonly size: Size;
  readonly theme: Theme;
  /** Unless the window is too narrow for it. */
  readonly showsPane: boolean;
  /** Whether a terminal shows the session. Without one, nothing is drawn. */
  readonly attached: boolean;
  /** The names of the other sessions that need the user. */
  readonly calling: readonly string[];
  readonly mode: Mode;
  readonly guardrails: boolean;
  /** The prompt of the turn that is under way, or of the last one. */
  readonly prompt?: string;
  readonly working: boolean;
  /** What that turn has changed so far, from the project's root. */
  readonly files: readonly string[];
  readonly tools: readonly ToolCall[];
  readonly waiting: boolean;
  readonly compacting: boolean;
  readonly usage: Usage;
  /** The size of the context when the compaction that is under way began. */
  readonly compactingFrom?: number;
  readonly steps: readonly Step[];
  readonly git?: GitStatus;
  readonly verifyEnabled: boolean;
  readonly verifying: boolean;
  /** The user has asked for the checks, which may not have begun yet. */
  readonly verifyAsked?: boolean;
  /** The last verdict, until a change, an undo or an acceptance outdates it. */
  readonly verdict?: Verdict;
  /** Without a verdict, what is known of the files as they are. Absent if nothing speaks against them. */
  readonly standing?: Verdict['status'];
  /** The new failures that a run has reported so far. */
  readonly early: readonly Failure[];
  /** Each check of the run that is under way. */
  readonly progress?: readonly CheckProgress[];
  /** What is known while a slow suite runs on after its turn. */
  readonly provisional?: string;
  /** The user has asked that failures wait for the send key. */
  readonly holdsFeedback?: boolean;
  /** How many failures the agent has introduced and left standing. */
  readonly failing: number;
  /** What passes only because turns changed their checks, and waits for the user. */
  readonly review: readonly ReviewItem[];
  /** The most failures that stood at once in this turn. */
  readonly mostFailures: number;
  /** Why feedback waits for the send key. */
  readonly held?: string;
  readonly injection?: Injection;
  /** The ids of the lessons recorded since the turn began. */
  readonly learned: readonly string[];
  readonly cards: readonly Card[];
  /** What went wrong, by part. A fault stays until its part is seen to work. */
  readonly faults: Readonly<Record<string, string>>;
  readonly notice?: Notice;
  /** The latest notices, oldest first. */
  readonly log: readonly Notice[];
}

const LOG_LENGTH = 50;
const MAX_NOTICE_LENGTH = 2000;

/** A notice gives way to the user's next move, but not before it could be read. No timer takes it down. */
const NOTICE_MS = 4000;

export function initialState(
  given: Pick<State, 'size' | 'theme' | 'showsPane' | 'verifyEnabled' | 'guardrails'>,
): State {
  return {
    ...given,
    attached: false,
    calling: [],
    mode: 'build',
    working: false,
    files: [],
    tools: [],
    waiting: false,
    compacting: false,
    usage: {},
    steps: [],
    verifying: false,
    early: [],
    failing: 0,
    review: [],
    mostFailures: 0,
    learned: [],
    cards: [],
    faults: {},
    log: [],
  };
}

export const layoutOf = ({ size, showsPane }: State): Layout => layoutFor(size, showsPane);

export function withNotice(state: State, text: string, tone: TextTone, time: number): State {
  const notice = { text: clip(oneLine(text), MAX_NOTICE_LENGTH), tone, time };
  return { ...state, notice, log: [...state.log.slice(1 - LOG_LENGTH), notice] };
}

export function withoutStaleNotice(state: State, now: number): State {
  return state.notice && now - state.notice.time > NOTICE_MS ? { ...state, notice: undefined } : state;
}

export function withFault(state: State, part: string, message: string): State {
  const text = clip(oneLine(message), MAX_NOTICE_LENGTH);
  if (state.faults[part] === text) return state;
  const others = Object.entries(state.faults).filter(([name]) => name !== part);
  return { ...state, notice: undefined, faults: Object.fromEntries([...others, [part, text]]) };
}
