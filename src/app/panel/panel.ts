import type { Theme } from '../../components/theme.ts';
import type { Argv } from '../../engine/platform/process.ts';
import type { Session } from '../../engine/session/session.ts';
import type { FromPanel } from '../cockpit/protocol.ts';
import type { Feature } from '../features/types.ts';
import type { SessionRecord } from '../sessions/records.ts';
import type { Overlays } from './overlays.ts';
import type { Store } from './store.ts';
import type { Themes } from './themes.ts';

/** The cockpit's instruments, as actions and views see them. */
export interface Panel {
  readonly session: Session;
  readonly features: readonly Feature[];
  readonly store: Store;
  readonly overlays: Overlays;
  /** The agent's name, or its program's. */
  readonly agent: string;
  /** This session's own record, as others see it. */
  record(): SessionRecord;
  /** Aborts when the agent has exited. */
  readonly closing: AbortSignal;
  /** The files are read afresh, so that a theme can be written while the cockpit runs. */
  themes(): Themes;
  /** Draws the instruments in a theme, and under a phosphor the agent too. */
  wear(theme: Theme): void;
  /** Runs a command line and shows the result. It never rejects. */
  run(line: string): Promise<void>;
  /** Lends the terminal to a program, and resolves when that has ended. */
  lend(command: Argv): Promise<void>;
  post(message: FromPanel): void;
}
