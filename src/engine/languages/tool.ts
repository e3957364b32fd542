import type { Check, CheckKind, Missing } from './check.ts';
import type { Folder } from './folder.ts';

export interface Word {
  /** As it was written. */
  readonly text: string;
  /** Without its quotes. */
  readonly value: string;
}

/** One plain command that a project runs, without what launches it. */
export interface Call {
  readonly folder: Folder;
  /** The program, then its arguments. */
  readonly words: readonly Word[];
  /** The command as it was written. */
  readonly text: string;
  /** For matching: its words without quotes, and the program without its folder. */
  readonly line: string;
  /** The builds that ran before it. */
  readonly builds: readonly string[];
}

/** How a call is run as a check. What it leaves out stays as the project wrote it. */
export type Form = Partial<Check> & {
  /** As the project wrote it, this compiler also builds what later steps may read. */
  readonly emits?: boolean;
};

/** A program that Reckoner knows the purpose of. */
export interface Tool {
  /** Matches the start of `Call.line`. What it matches names the check, unless the form does. */
  readonly match: RegExp;
  /** A `build` runs before the checks that need it. A `report` judges the run before it. A `chore` is left out. */
  readonly kind: CheckKind | 'build' | 'report' | 'chore';
  /** `undefined` if this use of the program checks nothing. */
  form?(call: Call): Form | undefined;
}

/** A program that starts the rest of its command line, as `npx` does. */
export interface Launcher {
  /** Matches it and its options, up to the command that it starts. */
  readonly match: RegExp;
  /** What stands for it in the check. It stays as it is, unless given. */
  as?(written: string, program: string, folder: Folder): string;
  /** It measures coverage, whose thresholds only hold for a whole run. */
  readonly measures?: boolean;
}

/** Shell text that a project keeps under a name: a package script, a make recipe, a tox environment. */
export interface Script {
  readonly name: string;
  readonly text: string;
  readonly folder: Folder;
  /** For people, as in `package.json scripts.test`. */
  readonly origin: string;
  readonly env?: Readonly<Record<string, string>>;
  /** The command lines that run it. */
  readonly typedAs?: readonly string[];
  /** Only this command can run it. `text` then serves to tell what it does. */
  readonly whole?: string;
  /** Each line has a shell of its own. */
  readonly linesApart?: boolean;
  /** A regular expression for the paths on which its findings count. */
  readonly scope?: string;
}

/** A program that runs a project's scripts by name. */
export interface TaskRunner {
  /** The scripts that a call runs, in order. `undefined` if the call is not to this runner. */
  follow(call: Call): Script[] | undefined;
  /** The scripts that it has in a folder: the command line for each name. */
  list(folder: Folder): ReadonlyMap<string, string>;
}

/** A command that a language's projects usually run, and the evidence that this one does. */
export interface Guess {
  readonly command: string;
  readonly because: string;
  /** CI runs it in a way that cannot be followed, so it counts beside the tests of any script. */
  readonly inCi?: boolean;
}

/** How a language's checks are found. */
export interface Detection {
  readonly tools: readonly Tool[];
  readonly launchers?: readonly Launcher[];
  readonly runners?: readonly TaskRunner[];
  /** A regular expression for the paths that its linters and compilers read. */
  readonly reads?: string;
  /** The commands for GitHub actions and pre-commit hooks, by their names. `%` stands for their arguments. */
  readonly wrapped?: Readonly<Record<string, string>>;
  /** The commands to fall back on where a project declares none. */
  guess(folder: Folder): Guess[];
  /** The packages of the workspace at `top`, each with the directories of those that it does not depend on. */
  members?(top: Folder): readonly { readonly folder: Folder; readonly unrelated: readonly string[] }[];
  /** The builds whose output the tests of a folder read. */
  builds?(folder: Folder): Script[];
  /** The folders that the declared builds of a folder write, relative to it. */
  built?(folder: Folder): string[];
  /** What to install for a program that is not there. */
  missing?(program: string, folder: Folder): Missing;
}

export const textOf = (words: readonly Word[]): string => words.map(({ text }) => text).join(' ');

/**
 * The command without the files and folders that it names, so that others can be named. A word after an option may be
 * that option's value, and stays unless `switches` matches the option.
 */
export function withoutPaths({ words }: Call, switches: RegExp, keep = 1): string {
  const isValue = (at: number): boolean => {
    const before = words[at - 1]?.value ?? '';
    return /^-[^=]*$/.test(before) && !switches.test(before);
  };
  return textOf(words.filter(({ value }, at) => at < keep || value.startsWith('-') || isValue(at)));
}

/** A formatter that lists the files which it would change. `write` is its writing form. */
export function formatter(command: string, write: string): Form {
  return { command, write, prints: 'files' };
}
