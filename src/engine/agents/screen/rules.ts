import { basename } from 'node:path';
import type { Argv } from '../../platform/process.ts';
import type { Settings } from '../../platform/settings/load.ts';
import { profileOf } from '../known.ts';
import type { ScreenRules } from '../profile.ts';

export type Rules = Partial<Record<keyof ScreenRules, RegExp>>;

/** The questions that any program might ask. */
const ANY_PROGRAM: ScreenRules = { waiting: '[[(][yY](?:es)?/[nN]o?[\\])][?: ]*$(?![\\s\\S]*\\S)' };

/** The rules for an agent, or for any other program by its name. A field of the user's replaces the built-in one. */
export function rulesFor({ screens }: Settings, command: Argv, agentName?: string): Rules {
  const name = agentName ?? command.map((word) => basename(word)).find((word) => Object.hasOwn(screens, word)) ?? '';
  const fields = Object.entries({ ...(profileOf(name)?.screen ?? ANY_PROGRAM), ...screens[name] });
  return Object.fromEntries(fields.flatMap(([field, source]) => (source ? [[field, new RegExp(source, 'm')]] : [])));
}
