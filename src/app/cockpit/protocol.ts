import type { LaunchContext } from '../../engine/agents/adapter.ts';
import type { ScreenSample } from '../../engine/agents/screen/source.ts';
import type { Argv } from '../../engine/platform/process.ts';
import type { Layer, Size } from '../../engine/terminal/compositor.ts';
import type { Key } from '../../engine/terminal/keys.ts';
import type { Tube } from '../../engine/terminal/tube.ts';
import type { SessionRecord } from '../sessions/records.ts';
import type { Departure, PanelRequest, Reply, StartRequest } from '../sessions/wire.ts';

/**
 * The cockpit runs on two threads. The main one owns the terminal and echoes keys. The panel thread runs the loop
 * and Ink, so that neither can delay a key, nor take the agent down by failing.
 */
export interface PanelStart {
  readonly request: StartRequest;
  readonly record: SessionRecord;
  readonly launch: LaunchContext;
}

/** How the agent ended. `unasked` is true if nothing told it to. */
export interface AgentExit {
  readonly code: number;
  readonly unasked: boolean;
  readonly screen: string;
}

export type ToPanel =
  /** A client has come or gone. `notice` is what it wants the user to be told. */
  | { readonly type: 'attached'; readonly attached: boolean; readonly notice?: string }
  /** From another process. Answered by a `reply` with the same serial. */
  | { readonly type: 'request'; readonly serial: number; readonly request: PanelRequest }
  | { readonly type: 'resize'; readonly size: Size }
  /** The terminal has said what its background is, or another has taken its place and has yet to say. */
  | { readonly type: 'background'; readonly colour?: string }
  /** A hotkey, or any key while the panel has the keyboard. `serial` counts them. */
  | { readonly type: 'key'; readonly key: Key; readonly serial: number }
  /**
   * Keys that went to the agent: their names, and their text as a terminal without keyboard modes would send it.
   * Releases, mouse and focus reports are left out. Plain typing arrives in batches; Enter and Esc arrive at once.
   */
  | { readonly type: 'typed'; readonly text: string; readonly keys: readonly string[]; readonly time: number }
  | { readonly type: 'screen'; readonly screen: ScreenSample }
  /** The user's Enter is being held, with all that follows it, until `release`. A fresh sample came just before. */
  | { readonly type: 'held' }
  /** The program that borrowed the terminal has ended. `error` says why it could not start. */
  | { readonly type: 'returned'; readonly code: number; readonly error?: string }
  /** The main thread met an error, and goes on. */
  | { readonly type: 'fault'; readonly message: string }
  /** The agent has exited: finish up and end the thread. */
  | { readonly type: 'close'; readonly exit: AgentExit };

export type FromPanel =
  | { readonly type: 'reply'; readonly serial: number; readonly reply: Reply }
  /** Sends the client elsewhere. The session goes on. */
  | { readonly type: 'depart'; readonly departure: Departure }
  | { readonly type: 'layer'; readonly id: string; readonly layer?: Layer }
  /** Draws the agent on this phosphor, or without one in its own colours. */
  | { readonly type: 'tube'; readonly tube?: Tube }
  /** Gives the pane's columns to the agent, or takes them back. */
  | { readonly type: 'pane'; readonly shown: boolean }
  /** Draws the agent faint, behind an overlay. */
  | { readonly type: 'veil'; readonly on: boolean }
  /** Replaces the keys that are taken from the agent. At the start they are the settings' leader, mode and orient. */
  | { readonly type: 'hotkeys'; readonly keys: readonly string[] }
  /** Whether the panel wants the keyboard, having handled the keys up to `serial`. */
  | { readonly type: 'capture'; readonly captured: boolean; readonly serial: number }
  /** Comes ahead of the drawing, where `capture` follows it. */
  | { readonly type: 'take-keys' }
  /** Hands a key on to the agent. */
  | { readonly type: 'pass'; readonly key: Key }
  /** Opens the history. The main thread has the keyboard until the user leaves it. */
  | { readonly type: 'scrollback' }
  /** Rings the terminal's notification, if the window is unfocused or it is `always` news. */
  | { readonly type: 'notify'; readonly text: string; readonly always?: boolean }
  /** Lends the real terminal to a program, such as an editor. Answered by `returned`. */
  | { readonly type: 'lend'; readonly command: Argv }
  /** Pastes text without control characters, and presses no Enter. */
  | { readonly type: 'paste'; readonly text: string }
  /** Presses Enter for the agent. Unless it is `asUser`, it is never held, nor reported as `typed`. */
  | { readonly type: 'enter'; readonly asUser?: boolean }
  /** Whether to hold each Enter of the user's. Ctrl+C, Esc or five seconds release it too. */
  | { readonly type: 'hold'; readonly enter: boolean }
  | { readonly type: 'release' }
  /** The least time between screen samples; 100 ms at the start. With 0 they come only before an Enter. */
  | { readonly type: 'sampling'; readonly everyMs: number }
  /** Asks for one sample now. */
  | { readonly type: 'sample' }
  /** An `idle` session stays on the list, to be resumed. */
  | { readonly type: 'quit'; readonly idle?: boolean };
