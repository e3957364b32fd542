import type { Usage } from '../events.ts';
import type { ToolInput } from '../tool-calls.ts';

/** What a hook event means, whatever the agent calls it. */
export type Moment =
  | 'session'
  | 'prompt'
  | 'before-tool'
  | 'after-tool'
  | 'tool-failed'
  | 'permission'
  | 'stop'
  | 'error'
  | 'interrupt'
  | 'compacting'
  | 'compacted';

/** The fields of a hook's input that Reckoner reads. */
export interface HookInput {
  readonly hook_event_name: string;
  readonly session_id?: string;
  readonly transcript_path?: string | null;
  readonly cwd: string;
  /** Set inside a subagent. */
  readonly agent_id?: string;
  readonly model?: string;
  readonly prompt?: string;
  readonly tool_name?: string;
  readonly tool_use_id?: string;
  readonly tool_input?: ToolInput;
  /** Codex gives a command's output as a bare string. */
  readonly tool_response?: {
    readonly error?: unknown;
    readonly task?: { readonly id: string };
    readonly stdout?: unknown;
    readonly llmContent?: unknown;
  } | null;
  /** Why a tool of Claude Code's failed. */
  readonly error?: unknown;
  /** This stop follows one that a hook refused. */
  readonly stop_hook_active?: boolean;
  readonly last_assistant_message?: string | null;
  readonly prompt_response?: string;
  /** What `adapt` has read of the usage. */
  readonly usage?: Usage;
}

/** Where the agents whose hooks are commands differ, within the protocol that they share. */
export interface Dialect {
  readonly events: Readonly<Record<string, Moment>>;
  /** What the agent puts before the names of Reckoner's MCP tools. */
  readonly toolPrefix: string;
  /** Puts an input into the common shape. An event that should be ignored gives `undefined`. */
  adapt?(input: never): HookInput | undefined;
  veto(reason: string): object;
  /** The answer that has a tool run with this input instead. It must leave the agent's own permissions to decide. */
  rewrite?(input: ToolInput): object;
  /** The answer that gives the model this text, where it is not the common one. */
  context?(text: string): object;
  /** The most characters that one answer may give the model. The agent would drop the rest, or hide it in a file. */
  readonly contextLimits?: { readonly prompt?: number; readonly tool?: number };
  /** How many hooks each prompt calls, so that together they can say more than one may. One, unless given. */
  readonly promptHooks?: number;
  /**
   * How it words the start of a background command, in the tool's output, and the end that wakes it. Group 1 of each is
   * the command's id, and group 2 of `ended` matches if it succeeded.
   */
  readonly background?: { readonly started: RegExp; readonly ended: RegExp };
  /** How many stops in a row a hook may refuse, before the agent stops all the same. */
  readonly maxRefusedStops?: number;
  /** The output of a shell command that ran to its end and exited with 0. Absent where hooks do not tell that. */
  cleanOutput?(input: HookInput): string | undefined;
  /** The answer that spares one of Reckoner's own tools a permission prompt, and the moment to give it. */
  readonly approval?: { readonly at: Moment; readonly answer: object };
  /** Reads a line of the transcript, or the input of a status line. */
  readUsage(line: never): Usage | undefined;
  /** Reads the last message from a line of the transcript, where the stop hook does not give it. */
  readReply?(line: never): string | undefined;
  /** No hook tells of a compaction, so a context that shrinks stands for one. */
  readonly compactsSilently?: boolean;
}

/** Claude Code's events and veto, which most of the others have taken over. */
export const COMMON = {
  events: {
    SessionStart: 'session',
    UserPromptSubmit: 'prompt',
    PreToolUse: 'before-tool',
    PostToolUse: 'after-tool',
    Stop: 'stop',
    PreCompact: 'compacting',
    PostCompact: 'compacted',
  },
  toolPrefix: 'mcp__reckoner__',
  veto: (reason: string) => ({
    hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: reason },
  }),
  rewrite: (updatedInput: ToolInput) => ({ hookSpecificOutput: { hookEventName: 'PreToolUse', updatedInput } }),
} as const;

export const ALLOW_TOOL = { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'allow' } };
export const GRANT_PERMISSION = {
  hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } },
};

/** An agent lets a tool run when its hook times out, so the limit is far beyond any question or check. */
export const HOOK_TIMEOUT_S = 86_400;

/** The hook table that they all read: one command for every event. `timeout` is in the agent's own unit. */
export function hookTable(
  dialect: Dialect,
  command: string,
  timeout: number,
  extra?: object,
): Record<string, object[]> {
  const groups = [{ hooks: [{ type: 'command', command, timeout, ...extra }] }];
  return Object.fromEntries(Object.keys(dialect.events).map((event) => [event, groups]));
}
