import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { parseObject } from '../../engine/platform/json.ts';
import type { Argv, Env } from '../../engine/platform/process.ts';
import type { Workspace } from '../../engine/platform/workspace.ts';
import type { Size } from '../../engine/terminal/geometry.ts';

/**
 * All that passes between a session's process and others. Each connection to its socket opens with one `Request`, as a
 * line of JSON. A client makes two: after `attach` more lines go both ways, and after `screen` the terminal's own bytes.
 * Any other request gets one `Reply`.
 */

/** Raise it when a client and a session of different releases could no longer understand each other. */
export const PROTOCOL = 1;

/** What a session's process reads from its stdin. It answers with one `Reply`, whose text is its name. */
export interface StartRequest {
  readonly id: string;
  readonly workspace: Workspace;
  /** The folder that holds its record and sockets. It is Reckoner's home, unless that is full. */
  readonly listedIn: string;
  readonly command: Argv;
  readonly agentName?: string;
  readonly plan?: boolean;
  readonly name?: string;
  readonly size: Size;
  /** For its footer. */
  readonly warnings?: readonly string[];
  /** It is queued at once. */
  readonly prompt?: string;
  /** The user's command stands for a yes to the project's checks, as `run` does. */
  readonly approves?: boolean;
  /** A client is about to attach, and the agent's questions about the terminal wait for it. */
  readonly awaitsClient?: boolean;
  /** It ends when its client goes. */
  readonly ephemeral?: boolean;
  /** For a session that starts again: `resume` goes on with its conversation, and `handover` begins a new one. */
  readonly again?: 'resume' | 'handover';
}

/** The requests that the panel thread answers. */
export type PanelRequest =
  | { readonly type: 'send'; readonly text: string }
  /** Answered when the session is idle, or waits for the user. */
  | { readonly type: 'wait' }
  | { readonly type: 'answer'; readonly question: number; readonly key: string }
  | { readonly type: 'rename'; readonly name: string }
  /** A line for the footer. */
  /** `landed`: its work so far has landed, so that is no longer its change, and needs nobody. */
  | { readonly type: 'say'; readonly text: string; readonly landed?: boolean };

export type Request =
  | PanelRequest
  | { readonly type: 'attach'; readonly client: string; readonly env: Env; readonly notice?: string }
  | { readonly type: 'screen'; readonly client: string; readonly size: Size }
  | { readonly type: 'peek' }
  /** With `restarting` it stays on the list, and its client waits for it to come back. */
  | { readonly type: 'stop'; readonly restarting?: boolean };

export interface Reply {
  readonly error?: string;
  readonly text?: string;
  readonly exitCode?: number;
}

export type FromClient =
  | { readonly type: 'resize'; readonly size: Size }
  /** The client was told to stop, as by Ctrl+Z. */
  | { readonly type: 'suspend' }
  /** The program that borrowed the terminal has ended. `error` says why it could not start. */
  | { readonly type: 'returned'; readonly code: number; readonly error?: string }
  /** The client was told to terminate. */
  | { readonly type: 'quit' };

/** Where the user wants to go from a session that goes on running. */
export type Departure =
  | { readonly type: 'detach' }
  | { readonly type: 'switch'; readonly id: string }
  | {
      readonly type: 'start';
      readonly command: Argv;
      readonly cwd: string;
      readonly worktree?: boolean;
      readonly name?: string;
    };

/** A session's last message to a client. */
export type Farewell =
  | Departure
  | { readonly type: 'replaced' }
  | { readonly type: 'restarting' }
  /** `words` is the agent's last screen, in base64. `untidy` says that the terminal may not have been given back. */
  | { readonly type: 'ended'; readonly code: number; readonly words: string; readonly untidy: boolean };

/** Before `suspend` and `lend` the session closes the screen. The client opens a new one afterwards. */
export type ToClient =
  Farewell | { readonly type: 'suspend' } | { readonly type: 'lend'; readonly command: Argv; readonly cwd: string };

export function sendLine(socket: Socket, message: object): void {
  if (socket.writable) socket.write(`${JSON.stringify(message)}\n`);
}

export function onLines<Message>(socket: Socket, listener: (message: Message) => void): void {
  createInterface({ input: socket })
    .on('error', () => {})
    .on('line', (line) => {
      const message = parseObject<Message>(line);
      if (message) listener(message);
    });
}
