import { basename } from 'node:path';
import type { Argv } from '../../platform/process.ts';
import type { Settings } from '../../platform/settings/load.ts';
import { screenProfileOf } from '../command-line.ts';
import { profileOf } from '../known.ts';
import type { ScreenRules } from '../profile.ts';

export type Rules = Partial<Record<keyof ScreenRules, RegExp>>;

/** The questions that any program might ask. */
const ANY_PROGRAM: ScreenRules = { waiting: '[[(][yY](?:es)?/[nN]o?[\\])][?: ]*$(?![\\s\\S]*\\S)' };

/** The name of the table under `[screens]` that describes a command, or would. */
export function screenName({ screens }: Settings, command: Argv, agentName?: string): string {
  const described = command.map((word) => basename(word)).find((word) => Object.hasOwn(screens, word));
  return agentName ?? described ?? screenProfileOf(command)?.name ?? basename(command[0]);
}

/** The rules for an agent, or for any other program by its name. A field of the user's replaces the built-in one. */
export function rulesFor(settings: Settings, command: Argv, agentName?: string): Rules {
  const name = screenName(settings, command, agentName);
  const builtIn = (profileOf(name) ?? screenProfileOf(command))?.screen ?? ANY_PROGRAM;
  const fields = Object.entries({ ...builtIn, ...settings.screens[name] });
  return Object.fromEntries(fields.flatMap(([field, source]) => (source ? [[field, new RegExp(source, 'm')]] : [])));
}
