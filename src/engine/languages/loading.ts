import { allMatches, distinctMatches } from './references.ts';

/** How one file of an interpreted language brings in others. In doubt it errs towards too many. */
export interface Loading {
  /** The modules that this text may load, written with slashes. One that ends in `/*` is a whole folder. */
  mentions(text: string): string[];
  /** The paths of the tests that this command runs. Absent where a runner takes any file among the tests. */
  collects?(command: string): RegExp;
  /** Matches the commands that load a helper among the tests only if something names it. `collects` implies that. */
  readonly leavesHelpers?: RegExp;
  /** For a language whose runners drop its types unread. */
  readonly types?: {
    /** Matches a command, a dependency or a file's path which shows that the suite checks them after all. */
    readonly checkedWith: RegExp;
    /** The text without the imports that go with them. */
    withoutImports(text: string): string;
    /** Whether the file holds nothing else. */
    areAllOf(path: string, text: string): boolean;
  };
  /** The name of the file that stands for its folder, without its extension. */
  readonly index?: string;
  /** Loading a module runs the index files of the folders above it. */
  readonly runsParents?: boolean;
  /** The file in which a package says what it is called, and which of its files come with it. */
  readonly manifest?: { readonly name: string; read(text: string): Package };
}

export interface Package {
  /** Without one, its entries are always loaded. */
  readonly name?: string;
  readonly entries: readonly string[];
  /** The programs that it installs. */
  readonly commands?: readonly string[];
  readonly dependencies?: readonly string[];
}

/** What a test mentions that uses the program from outside, as through a browser. */
export const EVERYTHING = '**';

/** What a test mentions that starts a command of one of the project's packages. */
export const COMMANDS = '*bin';

/** The strings of one line each, without their quotes. */
export function stringsIn(text: string): string[] {
  return allMatches(text, /(?=(['"`])([^'"`\n]{1,300})\1)/g).map(([, , content = '']) => content);
}

/** The paths in these strings: each that is one, and the scripts in those that are command lines. `/cart` is a URL's. */
export function pathsIn(strings: readonly string[]): string[] {
  return strings.flatMap((text) => {
    if (/\s/.test(text)) return distinctMatches(text, /(?<![\w.@/-])[\w.@/-]*\w\.\w{2,4}(?!\S)/g);
    return /\.|.\//.test(text) ? text : [];
  });
}

/** The calls by which code picks files as it runs. */
export interface Picking {
  /** Loads a file whose name is worked out. */
  readonly loads: RegExp;
  /** Starts a program, as a test does that runs each script of a folder. */
  readonly starts?: RegExp;
  /** Lists a folder. */
  readonly lists: RegExp;
  /** Stands for the folder of the file that it is written in. */
  readonly here: RegExp;
}

/** Writes as one string each path that is given in parts, as in `join(root, 'src', 'rules')` or `root / 'src' / 'rules'`. */
function withWholePaths(line: string): string {
  return line
    .replace(/\b(?:join|joinpath|resolve|Path)\([^[\]]*/g, (call) => call.replace(/['"], ?['"]/g, '/'))
    .replace(/['"] \/ ['"]/g, '/');
}

/** A pattern that only data can match, as in `./locales/${name}.json` or `*.md`. */
const PICKS_DATA = /[*}]\.(?:json|ya?ml|toml|txt|md|rst|csv|html|s?css|sql|xml|svg|png)$/;

function picksOnlyData(line: string): boolean {
  const patterns = stringsIn(line).filter((text) => /[*}]\.[\w{]/.test(text));
  return patterns.length > 0 && patterns.every((text) => PICKS_DATA.test(text));
}

/** The folder that each string starts with, as in `./rules/${name}.js`. */
function foldersIn(strings: readonly string[]): string[] {
  return strings.flatMap(
    (text) => /^[\w.@/-]*\w(?=\/|\.?$|\.[{%])/.exec(text.replace(/^(?:[#$]?\{[^}]*\})?[/.](?=\w)/, ''))?.[0] ?? [],
  );
}

/**
 * The folders from which this code may load any file. A name that comes from elsewhere, such as that of a user's plugin,
 * opens no folder: if a test gives one, it is mentioned there.
 */
export function pickedFolders(text: string, { loads, starts, lists, here }: Picking): string[] {
  if (!loads.test(text) && !starts?.test(text)) return [];
  const lines = text.split('\n').filter((line) => !picksOnlyData(line));
  const foldersOn = (line: string): string[] => {
    const named = foldersIn(stringsIn(withWholePaths(line)));
    return named.length === 0 && here.test(line) ? ['.'] : named;
  };
  const picking = lines.filter((line) => loads.test(line) || lists.test(line));
  const indirect = picking.filter((line) => foldersOn(line).length === 0);
  // A folder in a variable was worked out on another line. Only a listing takes that for the file's own.
  const isListed = indirect.some((line) => lists.test(line));
  const elsewhere = indirect.length > 0 ? lines.filter((line) => here.test(line)).flatMap(foldersOn) : [];
  return [...picking.flatMap(foldersOn), ...elsewhere.filter((folder) => isListed || folder !== '.')].map(
    (folder) => `${folder}/*`,
  );
}
