import type { Settings } from '../platform/settings/load.ts';
import type { ToolKind } from './events.ts';

/** Names of tools in lower case, by what they do. */
export type ToolNames = Readonly<Partial<Record<ToolKind, readonly string[]>>>;

/** How to read one program's screen. The fields are those of a `[screens.NAME]` table: see docs/agents.md. */
export type ScreenRules = Settings['screens'][string];

/** What is known of any agent, with hooks or without. */
interface Profile {
  /** Also the name of its program, and of its folder here. */
  readonly name: string;
  readonly title: string;
  /** How to read its screen. */
  readonly screen: ScreenRules;
  /** Where it keeps its own state, relative to HOME. It must be able to write there. */
  readonly statePaths: readonly string[];
}

/** An agent that Reckoner follows by its screen alone. */
export interface ScreenProfile extends Profile {
  /** The flags with which it answers the prompt in a file and exits. Without them, it gets the prompt on stdin. */
  promptFlags?(file: string): string[];
}

/** What is known of an agent with hooks, without loading the `adapter` that its folder's `adapter.ts` exports. */
export interface AgentProfile extends Profile {
  /** The npm packages that provide it. */
  readonly packages: readonly string[];
  /** The versions that the conformance tests run. */
  readonly tested: readonly string[];
  /** What Reckoner can stop or bring about through the agent's hooks. */
  readonly enforced: readonly string[];
  /** What Reckoner sees only afterwards, or reads from the screen. */
  readonly observed: readonly string[];
  /** Its options, besides `--model`, that decide where a request goes. Each takes a value. */
  readonly providerOptions: readonly string[];
  /** Those that take no value. */
  readonly providerSwitches?: readonly string[];
  /** Its one provider, if it has only one. Otherwise it takes a model as `provider/model`. */
  readonly provider?: RegExp;
  /** Short names of models that it alone resolves. */
  readonly modelAliases?: readonly string[];
  /** Its built-in tools, in lower case, besides those with the usual names. */
  readonly tools?: ToolNames;
  /** Its shell tool, if a hook can replace that tool's command without granting it. `test/agents` proves each. */
  readonly rewritableTool?: string;
  /** How it goes on with the conversation that its hooks named. Absent if it cannot. */
  readonly resuming?: {
    /** The word before the conversation's id. */
    readonly by: string;
    /** Its other ways to choose a conversation, with a value and without. */
    readonly options: readonly string[];
    readonly switches: readonly string[];
    /** The cost that it reports then includes what was spent before. */
    readonly keepsCost?: boolean;
    /** On its screen while it loads the conversation. A prompt that it takes meanwhile goes without that. */
    readonly loading?: RegExp;
  };
  /** The flags with which it makes a worktree for itself, and whether a name may follow them. */
  readonly ownWorktree?: { readonly flags: readonly string[]; readonly takesName: boolean };
  /** It has a plan mode of its own, which it shows and Reckoner can neither switch nor always see. */
  readonly hasPlanMode?: boolean;
  /** Its files that hold keys, relative to HOME. The guardrails treat them as secrets. */
  readonly secretFiles?: readonly string[];
  /** On macOS its login is in the Keychain, unless one of these variables gives it another. */
  readonly keychainUnless?: readonly string[];
  /** Variables that move that state elsewhere. */
  readonly stateVariables: readonly string[];
}

export const ENFORCED_BY_HOOKS = [
  'guardrails',
  'plan mode',
  'checkpoint before the first tool',
  'lessons',
  'fix rounds',
];
export const USER_SHELL = 'your own ! commands';

export interface Protection {
  readonly name: string;
  readonly holds: boolean;
  readonly note: string;
}

/** What a running session can count on. */
export function protectionsOf(hooked: boolean): Protection[] {
  return [
    ['guardrails', 'every tool call is judged first', 'nothing can be vetoed without hooks'],
    ['plan mode', 'edits are vetoed', 'changes are listed after the turn'],
    ['fix rounds', 'failures go back through hooks', 'failures are pasted into an empty prompt, or wait for you'],
    ['lessons', 'added to each prompt', 'sent by the send key'],
  ].map(([name = '', held = '', unheld = '']) => ({ name, holds: hooked, note: hooked ? held : unheld }));
}
