import type { Env } from '../platform/process.ts';
import type { Check } from './check.ts';
import type { Folder } from './folder.ts';
import type { Loading } from './loading.ts';
import type { Reference } from './references.ts';
import type { Report } from './reports/report.ts';
import type { Detection } from './tool.ts';

/**
 * Folders that are not a project's own code, by how sure their names are. A name may hold `*`.
 *
 * - `packages` and `caches` never are. They count as ignored even where no ignore file says so.
 * - `vendored` holds packages too, under a name that a project may also give to code of its own.
 * - `toolState` is what a tool keeps between runs, and a check does without.
 * - `byProducts` is what checks write as they run.
 * - `output` is what a build writes. No manifest is looked for in it.
 * - `rebuilt` is usually made by a build, so deleting it raises no question.
 */
export const FOLDER_KINDS = ['packages', 'caches', 'vendored', 'toolState', 'byProducts', 'output', 'rebuilt'] as const;
export type FolderKind = (typeof FOLDER_KINDS)[number];

/** All that Reckoner knows of one language. */
export interface Language {
  /** As in `[toolchain.defaults.NAME]`. */
  readonly name: string;
  readonly aliases?: readonly string[];
  readonly folders?: Readonly<Partial<Record<FolderKind, readonly string[]>>>;
  /** Where a project installs programs of its own, which come first on a check's PATH. */
  readonly programFolders?: readonly string[];
  /** The command that prepares a fresh worktree, by lockfile. The first that is there decides. None rewrites it. */
  readonly setup?: Readonly<Record<string, string>>;
  /** Absent if its installed packages cannot be copied into another worktree. */
  readonly movablePackages?: MovablePackages;
  /** Caches under HOME that a confined tool may write. One is created if the project has its `marker` file. */
  readonly homeCaches?: readonly (readonly [path: string, marker?: string])[];
  /** Variables that move a tool's cache out of the project. */
  readonly cacheVariables?: readonly string[];
  /** Makes an ignored folder usable in a copy of the project. `undefined` if it is not this language's packages. */
  lendPackages?(loan: PackageLoan): Promise<void> | undefined;
  /** Whether these packages find the project by where they really lie, so that a link to them would lead out of a copy. */
  locatesProject?(packages: string): boolean;
  /** A file that marks a folder of output with full paths in it, which from a copy would build the project itself. */
  readonly fixedBuild?: string;
  /** Absent for a language whose checks Reckoner does not find by itself. */
  readonly checking?: Checking;
  /** Absent for one that the code tools cannot parse. */
  readonly syntax?: Syntax;
}

/** How installed packages get from one worktree into another. Patterns match a path from the root, unless they say otherwise. */
export interface MovablePackages {
  /** Whether this absolute path is a folder of them. */
  isFolder(path: string): boolean;
  /** The command for what an install in this project does besides fetching packages, which a copy of them lacks. */
  afterCopy?(folder: Folder): string | undefined;
  /** The name of a file that lists the packages, for a project without a lockfile. */
  readonly manifest: RegExp;
  /** What an install leaves outside those folders. */
  readonly companions?: RegExp;
  /** Files that spell out where the project is. */
  readonly holdsPaths?: RegExp;
  /** Files whose time a cache depends on. */
  readonly keepsTime?: RegExp;
  /** Variables that keep an installer from hard-linking files which other trees have too. */
  readonly unshared?: Env;
}

/** A folder `from` in the project at `root`, and its place `to` in a `copy` of that project. */
export interface PackageLoan {
  readonly from: string;
  readonly to: string;
  readonly root: string;
  readonly copy: string;
}

export interface CheckRun {
  readonly check: Check;
  readonly project: Folder;
  /** The repository's main work tree, which is the project's root unless that is a linked one. */
  readonly mainRoot: string;
  /** Set when it runs in a copy, whose packages are the user's own, linked in. No tool may bring them up to date. */
  readonly copy?: string;
  readonly env: Env;
  /** A private directory for caches. */
  readonly scratch: string;
  /** Otherwise it uses what is installed. */
  readonly mayDownload: boolean;
}

/** A run that has ended. */
export interface FinishedRun extends CheckRun {
  /** What `$RECKONER_CACHE` was. */
  readonly cache: string;
}

/** Something of the project's that a copy would otherwise have to build anew. */
export interface Loan {
  /** Where it goes. That is filled once, and only if nothing is there. */
  readonly to: string;
  fill(): Promise<void>;
}

/** Patterns for files match a path from the project's root. Those for lines match one without its indentation. */
export interface Checking {
  readonly source: RegExp;
  /** The sources that the file-size rule covers, if not all. */
  readonly handWritten?: RegExp;
  /** The name of a file that marks a folder as a project. */
  readonly manifest: RegExp;
  /** The name of a file that configures a checker. */
  readonly settingsFile?: RegExp;
  /** The keys of each manifest that ask for packages, with dots between the levels. Only where no check installs them. */
  readonly requirements?: Readonly<Partial<Record<string, readonly string[]>>>;
  /** A file that checks write as they run. */
  readonly byProductFile?: RegExp;
  readonly detection: Detection;
  /** The start of a command line that runs one of the project's installed programs, such as `npx `. */
  readonly ownLauncher?: RegExp;
  /** Only where a source is read when another loads it, and not by a compiler. */
  readonly loading?: Loading;
  /** Its runners start programs of any language, as make does. */
  readonly testsAnything?: boolean;
  /** The sources, from the project's root, that a command run in this folder is known not to build. */
  leavesOut?(command: string, folder: Folder): string[];
  /** Those of its sources, by their full paths in the project, that a run is known not to have compiled. */
  unbuilt?(files: readonly string[], run: FinishedRun): string[];
  /** What a run in a copy can take over from the project. */
  lendBuilt?(run: CheckRun): Loan | undefined;
  /** Added to the environment of every check, since any script may start this language's tools. */
  environment?(run: CheckRun): Env;
  /** Reads its tools' own machine-readable output. `warnings` says whether a compiler's warnings count. */
  readReport?(output: string, warnings: boolean): Report | undefined;
  /** Reads what its tools print for people. */
  readText?(lines: readonly string[]): Report | undefined;
  /** What a launcher prints for a tool that is not installed, with the tool's name as its group. */
  readonly missingTool?: RegExp;
  readonly tests: {
    readonly file: RegExp;
    /** Files that tests rely on, wherever they lie: set-up, mocks, snapshots. */
    readonly support?: RegExp;
    /** Where tests may stand in any source file: a whole block of them, matched in the text of a file. */
    readonly block?: RegExp;
    /** A line of an example in documentation that runs as a test. */
    readonly example?: RegExp;
    /** A whole import statement, matched in the text of a file. */
    readonly imports?: RegExp;
    /** A line, with its indentation, by which one test file can change what the others see. */
    readonly reachesOthers?: RegExp;
    /** A line by which code asks whether a test is running it. */
    readonly detection?: RegExp;
    /** A line that may hold a test's title. */
    readonly declaration: RegExp;
    /** A line of which each test has exactly one. */
    readonly marker: RegExp;
    /** A line that keeps tests from running. It must open its line or call, so that a quoted one is no skip. */
    readonly skip: RegExp;
    /** A test's title as its source has it, from the name in a report. `undefined` for another language's test. */
    title?(test: { readonly name: string; readonly suite?: string; readonly file?: string }): string | undefined;
  };
  readonly suppression: {
    /** A comment or attribute that silences a checker. */
    readonly line: RegExp;
    /** Further files that can change what a checker or a test runner does, by their path. */
    readonly settings?: RegExp;
    /** A manifest that holds the settings of checkers among much else, and their keys, with dots between the levels. */
    readonly manifest?: { readonly name: string; readonly keys: readonly string[] };
  };
}

/** A `wrapper` holds definitions at its own depth; a `container` is a definition with members. */
export type Role = 'wrapper' | 'container' | 'definition' | 'import';

/** Where ast-grep finds a grammar: under a `builtIn` name, or in the npm package `pack`. */
export interface GrammarSource {
  readonly extensions: readonly string[];
  readonly builtIn?: string;
  readonly pack?: string;
  readonly aliases?: readonly string[];
  /** The grammar that users would name for it. */
  readonly variantOf?: string;
}

/** What `repo_map` and `sg_search` need. */
export interface Syntax {
  readonly grammars: Readonly<Record<string, GrammarSource>>;
  /** The kinds of syntax node that have each role, with spaces between them. */
  readonly roles: Readonly<Record<Role, string>>;
  /** Code to put around a search pattern at `%`, tried in order. A method, say, is no program without its class. */
  contexts(pattern: string): string[];
  /** `imports` has the text of the file's import statements. */
  references(imports: readonly string[], source: string): Reference[];
  readonly modules: ModuleRules;
}

/** How what an import says leads to a file. */
export interface ModuleRules {
  readonly packageName?: { readonly manifest: string; read(text: string): string | undefined };
  /** The file that stands for its folder, without its extension. */
  readonly index?: RegExp;
  /** A folder's files see each other's names. */
  readonly folderIsPackage?: boolean;
  readonly importsFoldersOnly?: boolean;
  readonly writesExtensions?: boolean;
  /** A name of one segment is somebody else's package. */
  readonly bareNamesAreForeign?: boolean;
  /** `import json` does not mean `app/json.py` where `app` is a package. */
  readonly rootsAreNoPackages?: boolean;
  /** The modules that a path may mean, where that depends on the file that it is written in. */
  candidates?(segments: readonly string[], importer: string): string[];
}
