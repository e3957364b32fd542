import type { Guardrail } from '../rules.ts';

/** Stands in a word for text that is not known until the command runs. No real argument can hold it. */
export const UNKNOWN = '\0';

/** Unknown text that comes from the network. */
export const DOWNLOAD = '\0\x01';

/** Unknown text that a file holds. */
export const FROM_FILE = '\0\x04';

/** The ids of processes that were looked up by their names. */
export const BY_NAME = '\0\x05';

/** A word as a person can read it. */
export const shown = (text: string): string => text.replace(/\0[\x01\x04\x05]?/g, '…');

/** How a command treats a path. `mention` is an operand of a program that is not known; `replace` loses the old bytes. */
export type Access = 'read' | 'mention' | 'write' | 'replace' | 'delete' | 'delete-tree';

/** A search that prints the matching lines of every file in a directory. The globs are for names. */
export interface Search {
  readonly patterns: readonly string[];
  readonly only: readonly string[];
  readonly except: readonly string[];
}

/** The directory of a word that stands for all the files in it, as what a plain `find` lists does. */
export const sweptBy = (word: string): string | undefined => /^(.*\/)\*\*$/s.exec(word)?.[1];

export type Action =
  | { readonly kind: Access; readonly path: string }
  | { readonly kind: 'search'; readonly directory: string; readonly search: Search }
  /** It changes the git repository around this directory. */
  | { readonly kind: 'repository'; readonly directory: string }
  | { readonly kind: 'risk'; readonly rule: Guardrail; readonly does: string }
  /** It changes something that no path names, such as a repository or the installed packages. */
  | { readonly kind: 'changes' }
  /** Nothing is known of what it does. */
  | { readonly kind: 'unknown' }
  /** A well-known tool is used in a way that reads. It may still save a lockfile, or have a flag that is not known. */
  | { readonly kind: 'tool-read' }
  /** Before the command that it runs, it may install packages or save a lockfile, as `uv run` does. */
  | { readonly kind: 'prepares' }
  /** It looks like a read, and nothing more is known. */
  | { readonly kind: 'guess' }
  /** Noted for every program that is run. */
  | { readonly kind: 'runs' };

/** Something that a command line would do. */
export type Effect = Action & {
  /** The one command that does it. */
  readonly argv: readonly string[];
  /** Absent after a `cd` to somewhere unknown. */
  readonly cwd?: string;
};

export type PathEffect = Effect & { readonly kind: Access };

export const isWrite = (effect: Effect): effect is PathEffect =>
  'path' in effect && effect.kind !== 'read' && effect.kind !== 'mention';

export interface Where {
  readonly chdir?: string;
  /**
   * For a command of which only the hazards count, and not the paths. `elsewhere` runs in a container or the like.
   * `scripted` is a package script, whose files are the project's own affair. `guessed` may not be run at all.
   */
  readonly sight?: 'elsewhere' | 'scripted' | 'guessed';
}

/** One run of a program, with the means to say what it does. */
export interface Call {
  readonly name: string;
  readonly args: readonly string[];
  /** What is piped or redirected into it. */
  readonly input?: string;
  readonly cwd?: string;
  touch(access: Access, ...paths: readonly (string | undefined)[]): void;
  /** `does` continues a sentence that starts with the command. */
  risk(rule: Guardrail, does: string): void;
  note(action: Action): void;
  variable(name: string): string | undefined;
  changes(): void;
  unknown(): void;
  /** Judges a command that this one runs, and returns its output. */
  run(argv: readonly string[], where?: Where): string;
  /** Judges shell source that this command runs, with its `$0`, `$1` and so on. */
  script(source: string, parameters?: readonly string[], where?: Where): string;
  /** The files that this command line has downloaded so far. */
  readonly downloads: Set<string>;
}

/** Says what a program does. It returns the output, where that is known. */
export type Program = (call: Call) => unknown;

/** Gives one description to each of the names in a space-separated list. */
export function each(names: string, program: Program): [string, Program][] {
  return names
    .trim()
    .split(/\s+/)
    .map((name) => [name, program]);
}
