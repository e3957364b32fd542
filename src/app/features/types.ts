import type { Argv } from '../../engine/platform/process.ts';
import type { Workspace } from '../../engine/platform/workspace.ts';
import type { Session } from '../../engine/session/session.ts';
import type { Job } from '../cli/overview.ts';
import type { Panel } from '../panel/panel.ts';

export type CommandSurface = 'cli' | 'cockpit';

/** What the user typed after a command's name. */
export interface Given {
  readonly args: readonly string[];
  /** By camel-cased long name. `--no-pr` gives `pr: false`. */
  readonly options: Readonly<Record<string, string | boolean | undefined>>;
  /** What followed `--`. */
  readonly agent?: Argv;
}

export interface CommandContext extends Given {
  readonly workspace: Workspace;
  /** All that could have been typed in this one's place. */
  readonly commands: readonly Command[];
  /** The running session, when the command was typed in the cockpit. */
  readonly cockpit?: Session;
  /** Aborts when the user interrupts the command. */
  readonly signal: AbortSignal;
  /** Shows a line of progress before the report. */
  print(text: string): void;
  /** Lends the cockpit's session, or on the CLI one that lasts for `work`. */
  withSession<T>(work: (session: Session) => Promise<T>): Promise<T>;
}

export interface CommandResult {
  /** Plain text: printed on the CLI, shown in the footer or an overlay in the cockpit. */
  readonly text: string;
  /** What `--json` prints. */
  readonly data?: unknown;
  /** 1 when checks failed or the command was refused. */
  readonly exitCode?: number;
}

export type Handler = (context: CommandContext) => Promise<CommandResult>;

export interface Command {
  readonly name: string;
  readonly aliases?: readonly string[];
  /** Its name in the cockpit, where that differs. */
  readonly slashName?: string;
  readonly summary: string;
  /** Its group in `--help`. That of its feature, unless given. */
  readonly job?: Job;
  /** A short line for `--help`, if it is one of the few commands that most people need. */
  readonly lead?: string;
  /** Positional arguments, as in `<repo> [path]`. Shells complete `session`, `task`, `repo`, `checkpoint` and words in `a|b`. */
  readonly args?: string;
  /** Flags, as in `--prompt <text>`, each with its description. */
  readonly options?: Readonly<Record<string, string>>;
  /** A flag that is given twice is an error, since the user may mean both values. Otherwise the last one counts. */
  readonly refusesRepeats?: boolean;
  /** Whole command lines, without the leading `reckoner`. */
  readonly examples?: readonly string[];
  /** Both, unless given. `line` is the cockpit's own command line, for what every agent has a command for already. */
  readonly only?: CommandSurface | 'line';
  /** Handlers load on demand, so that no command pays for another's imports. */
  load?(): Promise<Handler>;
  /** What the cockpit does for these arguments in place of the handler, if anything. */
  view?(args: readonly string[]): LoadAction | undefined;
  /** First arguments that only the running cockpit knows, each with its summary. */
  complete?(panel: Panel): readonly (readonly [word: string, summary: string])[];
}

/** What a key does in the cockpit. If it throws, the footer says why. */
export type Action = (panel: Panel) => unknown;

/** Views are Ink, which only the cockpit loads. */
export type LoadAction = () => Promise<Action>;

/** A key after the leader. */
export interface LeaderKey {
  /** Its setting under `[keys.menu]`. */
  readonly name: string;
  /** The key, unless that setting says otherwise. */
  readonly key: string;
  /** Its column in the key menu, and its label there. */
  readonly group: 'turn' | 'loop' | 'view' | 'sessions';
  readonly label: string;
  /** For help and the docs. */
  readonly description: string;
  /** The setting under `[keys]` that names keys which do the same without the leader. */
  readonly direct?: 'mode' | 'orient';
  readonly load: LoadAction;
  /** Runs once, when the cockpit is first shown, to have ready what the key will need. */
  readonly prepare?: LoadAction;
  /** What the keys 1 to 9 do after the leader. */
  digits?(): Promise<(panel: Panel, digit: number) => unknown>;
}

export type KeyRows = readonly (readonly [keys: string, description: string])[];

/** One thing that Reckoner does, with every way to ask for it. Help, completions and the references follow from it. */
export interface Feature {
  readonly job?: Job;
  readonly commands?: readonly Command[];
  readonly keys?: readonly LeaderKey[];
  /** The fixed keys inside its view, under a heading such as "In the lessons". */
  readonly viewKeys?: Readonly<Record<string, KeyRows>>;
}

/** A `view` for a command that is typed with no arguments. */
export const whenBare =
  (load: LoadAction): Command['view'] =>
  (args) =>
    args.length === 0 ? load : undefined;
