import { SetupError } from '../../engine/platform/errors.ts';
import type { Settings } from '../../engine/platform/settings/load.ts';
import type { Command, CommandContext, CommandResult, CommandSurface, Feature, KeyRows, LeaderKey } from './types.ts';

type Keys = Settings['keys'];

/** The keys that scroll and close any overlay. */
const OVERLAY_KEYS: KeyRows = [
  ['j k ↑ ↓', 'Move by a line; so does the wheel'],
  ['pgup pgdn', 'Move by a page'],
  ['g G', 'Go to the top or the end'],
  ['tab', 'Go to the next tab'],
  ['esc q', 'Close'],
];

/** The commands of a surface, under the names that they have there. `line` has those of `cockpit` and a few more. */
export function commandsFor(features: readonly Feature[], surface: CommandSurface | 'line'): Command[] {
  const shown = surface === 'line' ? ['line', 'cockpit'] : [surface];
  return features
    .flatMap(({ commands = [], job }) => commands.map((command) => ({ job, ...command })))
    .filter(({ only = surface }) => shown.includes(only))
    .map((command) => (surface !== 'cli' && command.slashName ? { ...command, name: command.slashName } : command));
}

export function leaderKeysOf(features: readonly Feature[]): LeaderKey[] {
  return features.flatMap(({ keys = [] }) => keys);
}

/** The fixed keys inside overlays, by heading. */
export function viewKeysOf(features: readonly Feature[]): Record<string, KeyRows> {
  return Object.assign({ 'In an overlay': OVERLAY_KEYS }, ...features.map(({ viewKeys }) => viewKeys));
}

/**
 * The settings with an entry for every action under `[keys.menu]`: the user's key, or else the feature's own. That is
 * empty if the user has given it to another action, so that a new default never takes a key of theirs.
 */
export function withMenuKeys(settings: Settings, features: readonly Feature[]): Settings {
  const taken = Object.values(settings.keys.menu);
  const defaults = Object.fromEntries(
    leaderKeysOf(features).map(({ name, key }) => [name, taken.includes(key) ? '' : key]),
  );
  const unknown = Object.keys(settings.keys.menu).find((name) => !Object.hasOwn(defaults, name));
  if (unknown) {
    throw new SetupError(`config.toml: keys.menu has no "${unknown}". Use one of ${Object.keys(defaults).join(', ')}.`);
  }
  return { ...settings, keys: { ...settings.keys, menu: { ...defaults, ...settings.keys.menu } } };
}

/** The keys that do the same without the leader. */
export function directKeys(keys: Keys, { direct }: LeaderKey): readonly string[] {
  return direct ? keys[direct] : [];
}

/** What to press for an action, as in `ctrl+\ s`. */
export function chordFor(name: string, keys: Keys): string {
  return `${keys.leader[0] ?? 'leader'} ${keys.menu[name]}`;
}

/** A message if one key was given two meanings. */
export function keyClash(keys: Keys): string | undefined {
  const twice = (names: readonly string[]): string | undefined => names.find((name, at) => names.indexOf(name) !== at);
  const clash = twice([...keys.leader, ...keys.mode, ...keys.orient, ...Object.values(keys.menu).filter(Boolean)]);
  return clash && `The key ${clash} has two meanings under [keys] in config.toml. Change one of them.`;
}

export async function runHandler({ name, load }: Command, context: CommandContext): Promise<CommandResult> {
  if (!load) throw new SetupError(`/${name} takes no such arguments.`);
  return (await load())(context);
}
