/** The part of pi's extension API that the plugin uses. */

import type { ToolInput } from '../tool-calls.ts';

export interface PiMessage {
  readonly role: string;
  readonly content: string | readonly { readonly text?: string }[];
  readonly stopReason?: string;
  readonly errorMessage?: string;
  readonly usage?: { readonly input: number; readonly output: number; readonly cost: { readonly total: number } };
}

export function textOf({ content }: PiMessage): string {
  return typeof content === 'string' ? content : content.map((part) => part.text ?? '').join('');
}

export interface PiModel {
  readonly id: string;
  readonly provider: string;
}

interface PiFooterData {
  getExtensionStatuses(): ReadonlyMap<string, string>;
}

interface PiComponent {
  render(width: number): string[];
  invalidate(): void;
}

export interface PiContext {
  readonly cwd: string;
  /** Absent before pi 1.0. */
  readonly mode?: string;
  readonly hasUI: boolean;
  readonly model?: PiModel;
  readonly modelRegistry: { getAvailable(): readonly PiModel[] };
  readonly ui: {
    notify(message: string, level: 'warning'): void;
    setFooter(create: (tui: unknown, theme: unknown, data: PiFooterData) => PiComponent): void;
  };
  readonly sessionManager: { getSessionFile(): string | undefined };
  isIdle(): boolean;
  getContextUsage(): { readonly tokens: number | null; readonly contextWindow: number } | undefined;
}

interface PiEvents {
  session_start: object;
  session_shutdown: object;
  model_select: object;
  input: { text: string };
  before_agent_start: { prompt: string; systemPrompt: string };
  agent_start: object;
  message_update: { assistantMessageEvent: { type: string } };
  message_end: { message: PiMessage };
  tool_call: { toolName: string; toolCallId: string; input: ToolInput };
  tool_result: { toolName: string; toolCallId: string; isError: boolean; content: readonly { text?: string }[] };
  tool_execution_end: { toolCallId: string; isError: boolean };
  agent_end: { messages: readonly PiMessage[] };
  agent_before_settle: { outcome: string; entries: readonly object[] };
  agent_settled: { aborted: boolean };
  ui_prompt_start: object;
  ui_prompt_end: object;
  session_before_compact: object;
  session_compact: object;
  session_compact_failed: object;
}

interface PiTool {
  readonly name: string;
  readonly label: string;
  readonly description: string;
  readonly parameters: object;
  execute(id: string, input: unknown, signal?: AbortSignal): Promise<{ content: readonly object[]; details: object }>;
}

export interface Pi {
  on<Name extends keyof PiEvents>(name: Name, handler: (event: PiEvents[Name], context: PiContext) => unknown): void;
  sendUserMessage(text: string, options: { deliverAs: 'followUp' }): void;
  registerTool(tool: PiTool): void;
  registerCommand(name: string, command: { description: string; handler(args: string): Promise<unknown> }): void;
  getCommands(): readonly { readonly name: string }[];
  getAllTools(): readonly { readonly name: string }[];
  setModel(model: PiModel): Promise<boolean>;
}
