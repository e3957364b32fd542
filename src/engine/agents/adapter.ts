import type { Argv, Env } from '../platform/process.ts';
import type { Workspace } from '../platform/workspace.ts';
import type { AgentHost } from './host.ts';

export interface LaunchContext {
  /** The command as the user gave it. */
  readonly command: Argv;
  readonly workspace: Workspace;
  /** A private directory that lasts for this launch, for sockets and generated files. */
  readonly runtimeDir: string;
  /** The session starts in plan mode. */
  readonly plan?: boolean;
}

/** What hooks cannot work without, in a launch's directory: the sockets, and the script that posts to them. */
export const HOOK_FILES = ['hooks', 'mcp', 'hook.sh'];

export interface Launch {
  readonly command: Argv;
  /** Added to the user's environment. */
  readonly env: Env;
  /** For the stdin of a headless run. */
  readonly input?: string;
}

/** `own` leaves the agent's permissions as they are. `unattended` lifts its prompts. `read-only` also has no hooks. */
export type Access = 'own' | 'unattended' | 'read-only';

export interface HeadlessLaunch {
  readonly prompt: string;
  readonly access: Access;
  /** The conversation to continue, as an earlier run's output named it. */
  readonly session?: string;
  /** A later launch may continue this conversation, so it has to outlast `runtimeDir`. */
  readonly lasting?: boolean;
}

/** What one JSON line of a headless run says. */
export interface OutputFacts {
  readonly session?: string;
  /** A whole message to the user. */
  readonly message?: string;
  /** The next piece of a message. */
  readonly delta?: string;
  /** The message in pieces is over. */
  readonly pause?: boolean;
  /** Adds to the cost of the run. */
  readonly costUsd?: number;
  /** The cost of the whole conversation so far. */
  readonly sessionCostUsd?: number;
  /** A later message clears it, since the agent has then recovered. */
  readonly error?: string;
  /** The tool of each call that was refused. Some agents count Reckoner's vetoes among them. */
  readonly refused?: readonly string[];
}

/** The cockpit's end of a launch's hooks. */
export interface HookLink {
  /** Starts a turn with this text. False if the hooks cannot do that now. */
  send(text: string): boolean;
  /** Switches to a model, or back to the user's own. Absent where the agent cannot switch mid-session. */
  route?(model: string | undefined): void;
  /** Makes its sockets again, if they have been deleted. */
  mend(): Promise<void>;
  dispose(): Promise<void>;
}

/** All that is particular to one agent. */
export interface AgentAdapter {
  readonly name: string;
  /** Set when the hooks report every end of a turn and every token, so that the screen has no gaps to cover. */
  readonly complete?: boolean;
  /**
   * The interactive command, with hooks loaded for this launch alone. It delays the start, so keep it quick.
   * It is called again to write its files anew, if they have been deleted.
   */
  launch(context: LaunchContext): Promise<Launch>;
  /** The command that answers one prompt on stdout and exits, with the same hooks. */
  headless(context: LaunchContext, request: HeadlessLaunch): Promise<Launch>;
  /** Reads a line of that command's JSON output. Absent when the output is plain text. */
  readOutput?(line: never): OutputFacts | undefined;
  /** Serves the hooks. May be called just after the agent has started. */
  listen(context: LaunchContext, host: AgentHost): Promise<HookLink>;
}
