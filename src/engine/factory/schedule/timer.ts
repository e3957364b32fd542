import type { Argv } from '../../platform/process.ts';
import type { Workspace } from '../../platform/workspace.ts';
import type { Calendar } from './cron.ts';

/** What the system's scheduler is told. It holds no prompt and no secret: those stay under Reckoner's home. */
export interface Timer {
  readonly name: string;
  readonly calendars: readonly Calendar[];
  readonly command: Argv;
  readonly env: Readonly<Record<string, string>>;
  readonly stdout: string;
  readonly stderr: string;
}

export interface Scheduler {
  /** The files that describe a schedule, whether or not they exist. */
  paths(name: string, workspace: Workspace): string[];
  /** The text of each of those files. */
  render(job: Timer): string[];
  /** Commands that start the schedule once its files are written. */
  enable(name: string, paths: readonly string[]): Argv[];
  /** The command that stops it before its files are removed. */
  disable(name: string): Argv;
}
