import { resolve } from 'node:path';
import { isWithin, realPath } from '../../platform/real-path.ts';
import { COMMON, type Dialect, GRANT_PERMISSION, type HookInput } from '../hooks/dialect.ts';

interface QwenInput extends HookInput {
  /** These two come with a stop, before the transcript has the usage. */
  readonly context_limit?: number;
  readonly input_tokens?: number;
}

interface TranscriptLine {
  readonly model?: string;
  readonly usageMetadata?: { promptTokenCount: number; candidatesTokenCount: number; totalTokenCount: number };
}

const FILE_TOOLS = ['read_file', 'write_file', 'edit', 'list_directory', 'glob', 'grep_search'];

/** Qwen Code updates its notes in the background once a turn is over, through the same hooks. That is no new turn. */
function isOwnMemory({ tool_name: name = '', tool_input: given, transcript_path: transcript }: HookInput): boolean {
  const path = given?.file_path ?? given?.path;
  if (!FILE_TOOLS.includes(name) || typeof path !== 'string' || !transcript) return false;
  // The transcript is HOME/projects/PROJECT/chats/ID.jsonl.
  return ['../../memory', '../../../../memories'].some((folder) =>
    isWithin(realPath(resolve(path)), realPath(resolve(transcript, folder))),
  );
}

export const dialect: Dialect = {
  ...COMMON,
  events: {
    ...COMMON.events,
    PostToolUseFailure: 'tool-failed',
    PermissionRequest: 'permission',
    StopFailure: 'error',
  },
  adapt(input: QwenInput) {
    // The prompt hook is also called, with no text, each time that the model is sent the results of its tools.
    if (input.hook_event_name === 'UserPromptSubmit' && !input.prompt) return undefined;
    if (isOwnMemory(input)) return undefined;
    const prompt = input.prompt?.replace(/<system-reminder>[\s\S]*?<\/system-reminder>/g, '');
    const { context_limit: contextWindow, input_tokens: contextTokens } = input;
    return { ...input, prompt, usage: contextWindow ? { contextWindow, contextTokens } : undefined };
  },
  cleanOutput({ tool_name: name, tool_response: response }) {
    const ended = /\nOutput: ([\s\S]*)\nError: \(none\)\nExit Code: 0\n/.exec(String(response?.llmContent));
    return name === 'run_shell_command' ? ended?.[1] : undefined;
  },
  background: {
    started: /^Background shell started\.\nid: (\S+)/,
    ended: /<task-id>(\w+)<\/task-id>.*?<status>(completed)?/,
  },
  maxRefusedStops: 7,
  approval: { at: 'permission', answer: GRANT_PERMISSION },
  readUsage({ model, usageMetadata: used }: TranscriptLine) {
    const request = { inputTokens: used?.promptTokenCount, outputTokens: used?.candidatesTokenCount };
    return used && { model, contextTokens: used.totalTokenCount, ...request };
  },
};
