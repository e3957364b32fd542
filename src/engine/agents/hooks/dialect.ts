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
  readonly last_assistant_message?: string | null;
  readonly prompt_response?: string;
}

/** Where Claude Code, Codex and Gemini CLI differ within the hook protocol that they share. */
export interface Dialect {
  readonly events: Readonly<Record<string, Moment>>;
  /** What the agent puts before the names of Reckoner's MCP tools. */
  readonly toolPrefix: string;
  veto(reason: string): object;
  /** The output of a shell command that ran to its end and exited with 0. Absent where hooks do not tell that. */
  cleanOutput?(input: HookInput): string | undefined;
  /** The answer that spares one of Reckoner's own tools a permission prompt, and the moment to give it. */
  readonly approval?: { readonly at: Moment; readonly answer: object };
  /** Reads a line of the transcript, or the input of a status line. */
  readUsage(line: never): Usage | undefined;
  /** No hook tells of a compaction, so a context that shrinks stands for one. */
  readonly compactsSilently?: boolean;
}

/** The events and the veto that Claude Code and Codex have in common. */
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
} as const;

/** An agent lets a tool run when its hook times out, so the limit is far beyond any question or check. */
export const HOOK_TIMEOUT_S = 86_400;

/** The hook table that all three read: one command for every event. `timeout` is in the agent's own unit. */
export function hookTable(
  dialect: Dialect,
  command: string,
  timeout: number,
  extra?: object,
): Record<string, object[]> {
  const groups = [{ hooks: [{ type: 'command', command, timeout, ...extra }] }];
  return Object.fromEntries(Object.keys(dialect.events).map((event) => [event, groups]));
}
