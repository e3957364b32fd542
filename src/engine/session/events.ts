import type { AgentEvent, ToolCall, TurnOutcome } from '../agents/events.ts';
import type { HistoryEvent } from '../checkpoints/history.ts';
import type { LearningEvent } from '../memory/learning.ts';
import type { GitStatus } from '../platform/git-status.ts';
import type { Fault, Notice } from '../platform/notices.ts';
import type { VerificationEvent } from '../verify/events.ts';
import type { HoldReason } from './after-verdict.ts';
import type { GateEvent, Veto } from './gate.ts';
import type { QuestionEvent } from './questions.ts';

/** All that happens in a session. The cockpit reduces these, and logs record them. Each is plain data. */
export type SessionEvent =
  | AgentEvent
  | GateEvent
  | HistoryEvent
  | LearningEvent
  | VerificationEvent
  | { readonly type: 'turn-start'; readonly id: string; readonly prompt: string; readonly conversation?: string }
  | { readonly type: 'tool-start'; readonly call: ToolCall }
  | ({ readonly type: 'vetoed'; readonly call: ToolCall } & Veto)
  | { readonly type: 'tool-end'; readonly id: string; readonly failed: boolean; readonly error?: string }
  /** The files that the turn has changed so far. */
  | { readonly type: 'changed'; readonly paths: readonly string[] }
  | { readonly type: 'feedback'; readonly round: number; readonly text: string }
  /** Feedback waits for the send key. Without a reason, it waits no longer. */
  | { readonly type: 'held'; readonly reason?: HoldReason }
  | { readonly type: 'turn-end'; readonly outcome: TurnOutcome; readonly rounds: number; readonly reply?: string }
  /** The branch or the uncommitted files have changed. Without a status, git cannot say. */
  | { readonly type: 'git'; readonly status?: GitStatus }
  /** The agent has gone to work in a worktree of its own, or has come back. */
  | { readonly type: 'moved'; readonly root: string; readonly away: boolean }
  | QuestionEvent
  | Notice
  | Fault;
