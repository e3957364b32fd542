import type { OutputFacts } from '../adapter.ts';

interface OutputLine {
  readonly type: string;
  readonly subtype?: string;
  readonly session_id?: string;
  readonly parent_tool_use_id?: string | null;
  readonly message?: { readonly content: readonly { readonly text?: string }[] };
  readonly is_error?: boolean;
  readonly result?: string;
  readonly error?: { readonly message?: string };
  readonly total_cost_usd?: number;
  readonly permission_denials?: readonly { readonly tool_name: string }[];
}

/** Reads a line of Claude Code's `stream-json`, a format that Qwen Code has taken over. */
export function readOutput(line: OutputLine): OutputFacts {
  if (line.type === 'assistant' && !line.parent_tool_use_id) {
    return { message: line.message?.content.map(({ text = '' }) => text).join('') };
  }
  if (line.type !== 'result') return {};
  const refused = line.permission_denials?.map(({ tool_name }) => tool_name);
  const error = line.is_error ? (line.result ?? line.error?.message ?? line.subtype) : undefined;
  return { session: line.session_id, sessionCostUsd: line.total_cost_usd, error, refused };
}
