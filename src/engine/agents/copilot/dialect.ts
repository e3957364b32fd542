import { ALLOW_TOOL, COMMON, type Dialect, type HookInput } from '../hooks/dialect.ts';
import type { ToolInput } from '../tool-calls.ts';

/** A line of the transcript, or of a headless run's output. */
export interface SessionEvent {
  readonly type: string;
  readonly sessionId?: string;
  /** Set for a subagent's. */
  readonly agentId?: string;
  readonly data?: {
    readonly content?: string;
    readonly message?: string;
    readonly usage?: {
      readonly model: string;
      readonly inputTokens: number;
      readonly outputTokens: number;
      readonly maxPromptTokens?: number;
    };
  };
}

interface CopilotInput extends Omit<HookInput, 'tool_input'> {
  /** A patch comes as a bare string. */
  readonly tool_input?: ToolInput | string;
  readonly tool_result?: { readonly text_result_for_llm?: string };
}

/** The last line of a command's output, once it has ended. Whatever its code, the tool counts as a success. */
const EXIT = /\n?<shellId: \S+ completed with exit code (\d+)>$/;

/** 10 KB of a tool hook's answer reach the model, and a character may take three bytes. */
const TOOL_CONTEXT_LIMIT = 3300;

export const dialect: Dialect = {
  ...COMMON,
  events: {
    SessionStart: 'session',
    UserPromptSubmit: 'prompt',
    PreToolUse: 'before-tool',
    PostToolUse: 'after-tool',
    PostToolUseFailure: 'tool-failed',
    Stop: 'stop',
    PreCompact: 'compacted',
  },
  toolPrefix: 'reckoner-',
  adapt({ tool_input: given, tool_result: result, ...input }: CopilotInput) {
    // A subagent calls the stop hook too.
    if (input.hook_event_name === 'Stop' && input.agent_id) return undefined;
    const output = result?.text_result_for_llm;
    const failed = input.tool_name === 'Bash' && Number(EXIT.exec(output ?? '')?.[1]) > 0;
    // One of its editing tools also shows files.
    const views = typeof given === 'object' && input.tool_name !== 'Bash' && given.command === 'view';
    const tool_name = views ? 'Read' : input.tool_name;
    const tool_input = typeof given === 'string' ? { input: given } : given;
    return { ...input, tool_name, tool_input, tool_response: { stdout: output, error: failed } };
  },
  cleanOutput({ tool_name: name, tool_response: response }) {
    const output = String(response?.stdout);
    return name === 'Bash' && EXIT.test(output) ? output.replace(EXIT, '') : undefined;
  },
  context: (additionalContext) => ({ additionalContext }),
  contextLimits: { tool: TOOL_CONTEXT_LIMIT },
  background: {
    started: /^<command started in .*shellId: ([^\s>]+)>/m,
    ended: /^<system_notification>\n.*\(shellId: (\S+)\)( has completed successfully)?/,
  },
  maxRefusedStops: 7,
  approval: { at: 'before-tool', answer: ALLOW_TOOL },
  readUsage({ type, data, agentId }: SessionEvent) {
    if (type !== 'session.usage_record' || !data?.usage || agentId) return undefined;
    const { model, inputTokens, outputTokens, maxPromptTokens: contextWindow } = data.usage;
    return { model, inputTokens, outputTokens, contextTokens: inputTokens + outputTokens, contextWindow };
  },
  readReply: ({ type, data, agentId }: SessionEvent) =>
    type === 'assistant.message' && !agentId ? data?.content : undefined,
};
