export type CheckKind = 'format' | 'lint' | 'typecheck' | 'test';

/** A quicker form of a check. Its command takes paths as `"$@"`. */
export interface Narrowing {
  readonly command: string;
  /** What it is given: the changed files, the test files named after them, or their directories. */
  readonly takes: 'files' | 'tests' | 'directories';
  /** A regular expression for the paths that it accepts. */
  readonly accepts: string;
}

/** How to run only some of a check's tests again. `rerunArguments` in `rerun.ts` makes the `"$@"` of its command. */
export interface Rerun {
  readonly command: string;
  /** How the runner is told which tests to run. */
  readonly by: 'files' | 'node-ids' | 'dotted-names' | 'go-names' | 'exact-names' | 'classes';
}

/** What has to be installed before a check can run. */
export interface Missing {
  /** A program, or the project's packages. */
  readonly what: string;
  /** The command that installs it, if one is known. */
  readonly install?: string;
}

/** What a script runs before a check, its builds included, and after it however it ended. */
export interface Around {
  readonly setUp: readonly string[];
  readonly teardown: readonly string[];
}

/** One command that judges the project. Plain data, so that it can be stored and shown. */
export interface Check {
  /** Unique in a project, such as `tsc` or `packages/web vitest`. */
  readonly name: string;
  readonly kind: CheckKind;
  /** Run by `sh` in `directory`. Empty for a formatter that can only write. */
  readonly command: string;
  /** Where the project declares it, such as `package.json scripts.test`, or why it was guessed. */
  readonly origin?: string;
  /** Nothing declares it. It cannot fail a turn unless it runs, and can be compared, on the starting tree. */
  readonly guessed?: boolean;
  /** The command lines that run all of it as people type them, such as `npm test`. They may run other checks too. */
  readonly declaredAs?: readonly string[];
  /** A linter that compiles the code, and so is evidence as a compiler is. */
  readonly compiles?: boolean;
  /** Builds that run first, in order, in the same tree, directory and environment. If one fails, so does the check. */
  readonly prepare?: readonly string[];
  /** It or its builds write output that a dev server may be using, so it must run in a copy of the project. */
  readonly writes?: boolean;
  /** Variables that the project sets for it, as in a CI job. */
  readonly env?: Readonly<Record<string, string>>;
  /** Steps in it that are no known test, linter or build. It runs only after a yes that was given to it by name. */
  readonly unrecognised?: readonly string[];
  /** The steps around it in its script that are no known test, linter or build. It runs without them until they get a yes. */
  readonly leftOut?: Around & { readonly steps: readonly string[] };
  /** Those steps, once they have it. */
  readonly around?: Around;
  /** A regular expression for the paths on which its findings count. Any path, unless given. */
  readonly scope?: string;
  /** It cannot run as things are. */
  readonly missing?: Missing;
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
  readonly rerun?: Rerun;
  /** The formatter's writing form, for tasks. Given `"$@"`, it takes the paths that `narrow` does. */
  readonly write?: string;
  /** A regular expression for the paths whose change can alter its result. Any path, unless given. */
  readonly reads?: string;
  /** A regular expression for the sources that a test or compiler is evidence for. All that it reads, unless given. */
  readonly covers?: string;
  /** The directories of other workspaces that it does not depend on. */
  readonly unrelated?: readonly string[];
}
