import type { Mode } from '../engine/policy/mode.ts';
import type { Verdict } from '../engine/verify/types.ts';
import type { Activity } from './braille.ts';
import type { TextTone } from './theme.ts';

export interface VerifyStatus {
  readonly state: Verdict['status'] | 'ready' | 'running' | 'provisional' | 'off';
  /** Failures that the agent introduced, and that still stand. */
  readonly introduced: number;
  /** Failures that the agent fixed in this turn. */
  readonly fixed: number;
  /** What qualifies the state, such as that only related tests ran. */
  readonly note?: string;
}

export interface Message {
  readonly text: string;
  readonly tone: TextTone;
}

/** What the footer shows, rounded as it is shown, so that equal statuses give equal frames. */
export interface Status {
  readonly activity: Activity;
  readonly mode: Mode;
  /** The agent shows a plan mode of its own, which the footer must not seem to contradict. */
  readonly agentHasModes?: boolean;
  readonly verify: VerifyStatus;
  /** The share of the context window that is still free. Absent when the agent does not say. */
  readonly room?: { readonly percent: number; readonly estimated: boolean };
  readonly steps?: { readonly done: number; readonly total: number };
  readonly path: string;
  readonly branch?: string;
  readonly dirty: number;
  readonly model?: string;
  readonly cost?: string;
  /** Of the latest request. Only the nerd footer has them. */
  readonly tokens?: { readonly input: string; readonly output: string };
  /** The parts of Reckoner that are not working. */
  readonly faults: readonly string[];
  /** The other sessions that need the user. */
  readonly calling?: readonly string[];
  readonly message?: Message;
  readonly leader?: string;
}
