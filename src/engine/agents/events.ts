import type { Argv } from '../platform/process.ts';

/** What a tool does, whatever the agent calls it. */
export type ToolKind = 'read' | 'search' | 'edit' | 'shell' | 'fetch' | 'recall' | 'other';

export interface ToolCall {
  readonly id: string;
  readonly name: string;
  readonly kind: ToolKind;
  /** The absolute paths that it reads or edits. */
  readonly paths: readonly string[];
  /** The command line of a `shell` tool. */
  readonly command?: string;
  /** The directory that the command starts in, where the agent says. */
  readonly cwd?: string;
}

/** Every field is optional, since each agent reports a different part. */
export interface Usage {
  readonly model?: string;
  readonly contextTokens?: number;
  readonly contextWindow?: number;
  /** The context figures are a guess from the output. */
  readonly estimated?: boolean;
  /** Tokens of the latest model request. */
  readonly inputTokens?: number;
  readonly outputTokens?: number;
  /** The session's total so far. */
  readonly costUsd?: number;
}

export interface Step {
  readonly text: string;
  readonly done: boolean;
}

export type HookState = 'connected' | 'lost' | 'absent';

export type TurnOutcome = 'completed' | 'aborted' | 'error';

/** What a source reports without waiting for an answer. Hooks and the screen share this vocabulary. */
export type AgentEvent =
  /** Once, at launch. `name` is absent for any other CLI. */
  | { readonly type: 'agent'; readonly name?: string; readonly command: Argv }
  | { readonly type: 'hooks'; readonly state: HookState }
  | { readonly type: 'token' }
  /** The folder that the agent works in has changed, or is first known. */
  | { readonly type: 'folder'; readonly path: string }
  /** The screen shows an edit. With hooks, edits are tool calls instead. */
  | { readonly type: 'edit'; readonly path: string }
  | { readonly type: 'waiting'; readonly waiting: boolean }
  | { readonly type: 'compaction'; readonly active: boolean }
  | { readonly type: 'usage'; readonly usage: Usage }
  | { readonly type: 'steps'; readonly steps: readonly Step[] };

export function mayWrite({ kind }: ToolCall): boolean {
  return !['read', 'search', 'fetch', 'recall'].includes(kind);
}
