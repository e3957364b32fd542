export type CheckKind = 'format' | 'lint' | 'typecheck' | 'test';

/** A quicker form of a check. Its command takes paths as `"$@"`. */
export interface Narrowing {
  readonly command: string;
  /** What it is given: the changed files, the test files named after them, or their directories. */
  readonly takes: 'files' | 'tests' | 'directories';
  /** A regular expression for the paths that it accepts. */
  readonly accepts: string;
}

/** One command that judges the project. Plain data, so that it can be stored and shown. */
export interface Check {
  /** Unique in a project, such as `tsc` or `packages/web vitest`. */
  readonly name: string;
  readonly kind: CheckKind;
  /** Run by `sh` in `directory`. Empty for a formatter that can only write. */
  readonly command: string;
  /** What the command runs in turn, such as package scripts or a make rule. Trust covers it too. */
  readonly definition?: string;
  /** Such as `typescript`, or the name of a table in `toolchain.toml`. Linters have none. */
  readonly language?: string;
  /** Relative to the project root, which is the default. */
  readonly directory?: string;
  /** Added to each command to ask for a report in `$RECKONER_REPORT` and keep caches in `$RECKONER_CACHE`. */
  readonly flags?: string;
  /** Output that cannot be told by its look: a list of unformatted files, or a drop-in linter's findings. */
  readonly prints?: 'files' | 'findings';
  /** Its findings count even when it exits with 0. */
  readonly lenient?: boolean;
  readonly narrow?: Narrowing;
  /** The formatter's writing form, for tasks. Given `"$@"`, it takes the paths that `narrow` does. */
  readonly write?: string;
  /** A regular expression for the paths whose change can alter its result. Any path, unless given. */
  readonly reads?: string;
  /** The directories of other workspaces that it does not depend on. */
  readonly unrelated?: readonly string[];
}
