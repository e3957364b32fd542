import { existsSync, realpathSync } from 'node:fs';
import type { Argv, Env } from '../process.ts';

/** What a confined command may touch, whichever system enforces it. Every path exists and has its links resolved. */
export interface Boundary {
  readonly writable: readonly string[];
  /** Inside writable paths, but able to redirect the git that Reckoner runs from outside. */
  readonly protected: readonly string[];
  readonly hidden: readonly string[];
  /** Those of the writable paths in which the agent keeps its own state. */
  readonly agentState: readonly string[];
  /** Its own temporary directory. */
  readonly scratch: string;
}

/** One command, and all that a backend needs in order to confine it. */
export interface Enclosure extends Boundary {
  readonly command: Argv;
  readonly cwd: string;
  /** Already without the withheld variables. */
  readonly env: Env;
  /** Must stay visible, and read-only, even where they lie in temporary space. */
  readonly readable: readonly string[];
  /** Where the shared temporary directory cannot be replaced, it is read-only too. */
  readonly sparesTemporary?: boolean;
  /** It reaches no network and no socket. Bubblewrap must be given `socketFilter()` on `FILTER_DESCRIPTOR`. */
  readonly offline?: boolean;
}

/** Those of the paths that exist, with their links resolved. */
export function present(paths: readonly string[]): string[] {
  return [...new Set(paths.filter((path) => existsSync(path)).map((path) => realpathSync(path)))];
}
