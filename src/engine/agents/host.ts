import type { Duplex } from 'node:stream';
import type { AgentEvent, ToolCall, ToolKind, TurnOutcome } from './events.ts';

export interface TurnStart {
  readonly prompt: string;
  /** The agent cannot write before `toolStart` answers. Otherwise it may be writing already. */
  readonly gated: boolean;
  /** The agent's id for its conversation. It changes when the agent starts one that knows nothing of the last. */
  readonly conversation?: string;
  /** The source has no way to tell the model anything, so nothing should count as injected. */
  readonly silent?: boolean;
}

/** Text for the model at the start of a turn. */
export interface TurnContext {
  /** Belongs in the system prompt: it does not change between turns. */
  readonly stable: string;
  /** Belongs next to the prompt. May be empty. */
  readonly relevant: string;
}

export interface TurnEnd {
  readonly outcome: TurnOutcome;
  /** The agent's last message. */
  readonly reply?: string;
  /** Whether the source can deliver feedback by itself. If not, feedback waits for the send key. */
  readonly canContinue: boolean;
}

/** Reckoner's tools, as an agent is offered them. */
export interface HostedTools {
  list(): readonly {
    readonly name: string;
    readonly description: string;
    readonly parameters: object;
    readonly kind?: ToolKind;
  }[];
  call(
    name: string,
    input: unknown,
    signal?: AbortSignal,
  ): Promise<{ readonly text: string; readonly failed: boolean }>;
  /** Speaks MCP on the stream until it closes. */
  serve?(stream: Duplex): void;
}

/** Reckoner's commands, for agents that can register slash commands. */
export interface HostedCommands {
  list(): readonly { readonly name: string; readonly summary: string }[];
  /** The cockpit shows the result. */
  run(line: string): Promise<void>;
}

/** Whether the agent is sure to run another command in place of this call's. The first answer may take seconds. */
export type CanRewrite = () => Promise<boolean>;

export interface ToolAnswer {
  readonly veto?: string;
  /** The shell command that must run in place of the call's. Given only if `CanRewrite` said yes. */
  readonly command?: string;
}

export interface ToolEnd {
  readonly id: string;
  readonly failed: boolean;
  /** What a shell command printed. Given only if the agent says that it ran to its end and exited with 0. */
  readonly cleanOutput?: string;
  /** Both ends of its result or its error, whatever became of it. Some agents do not say whether a command failed. */
  readonly output?: string;
}

/** A session, as hooks and the screen see it. No method rejects: a fault is reported and the agent goes on. */
export interface AgentHost {
  turnStart(start: TurnStart): Promise<TurnContext>;
  /** The tool must not run before this answers, nor at all if the answer has a `veto`. */
  toolStart(call: ToolCall, canRewrite?: CanRewrite): Promise<ToolAnswer>;
  /** `context` is for the model to read along with the tool's result. */
  toolEnd(end: ToolEnd): Promise<{ readonly context?: string }>;
  /** Answers once the checks have run. With `feedback`, the agent must get it and the turn goes on. */
  turnEnd(end: TurnEnd): Promise<{ readonly feedback?: string }>;
  /** The user pressed Esc: stops any checks that are running. */
  interrupt(): void;
  report(event: AgentEvent): void;
  readonly tools?: HostedTools;
  readonly commands?: HostedCommands;
}

/** A host that differs from `host` in the given members. */
export function overlayHost(host: AgentHost, members: Partial<AgentHost>): AgentHost {
  return {
    turnStart: (start) => host.turnStart(start),
    toolStart: (call, canRewrite) => host.toolStart(call, canRewrite),
    toolEnd: (end) => host.toolEnd(end),
    turnEnd: (end) => host.turnEnd(end),
    interrupt: () => host.interrupt(),
    report: (event) => host.report(event),
    tools: host.tools,
    commands: host.commands,
    ...members,
  };
}
