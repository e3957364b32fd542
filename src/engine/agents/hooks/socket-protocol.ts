import type { AgentHost, HostedCommands, HostedTools } from '../host.ts';
import type { ToolInput } from '../tool-calls.ts';

/** Names the socket to a plugin. Each line on the socket is one JSON message. */
export const SOCKET_VARIABLE = 'RECKONER_SOCKET';

/** What a plugin registers in its agent. */
export interface Offer {
  readonly tools: ReturnType<HostedTools['list']>;
  readonly commands: ReturnType<HostedCommands['list']>;
}

/** What a plugin can call. */
export interface HookMethods extends Pick<AgentHost, 'turnStart' | 'toolEnd' | 'turnEnd' | 'report'> {
  /** Comes first. There is no offer for a second process: that is an agent which the agent started. */
  hello(from: { readonly pid: number }): Offer | undefined;
  /** A call as the agent has it. `own` marks one of Reckoner's tools. */
  toolCall(call: {
    readonly id: string;
    readonly name: string;
    readonly input: ToolInput;
    readonly cwd: string;
    readonly own: boolean;
  }): ReturnType<AgentHost['toolStart']>;
  /** The same, from a client that says itself what its tool does. */
  toolStart: AgentHost['toolStart'];
  cancelTool(id: string): void;
  callTool(call: {
    readonly id: string;
    readonly name: string;
    readonly input: unknown;
  }): ReturnType<HostedTools['call']> | undefined;
  runCommand(line: string): Promise<void> | undefined;
}

export type HookMethod = keyof HookMethods;

export interface HookRequest<Method extends HookMethod = HookMethod> {
  /** Absent when no answer is wanted. */
  readonly id?: number;
  readonly method: Method;
  readonly argument: Parameters<HookMethods[Method]>[0];
}

export type HookMessage =
  | { readonly id: number; readonly result: unknown }
  | { readonly send: string }
  /** A model to switch to. Empty for the user's own. */
  | { readonly route: string };
