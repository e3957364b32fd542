import { join } from 'node:path';
import { parseEnv } from 'node:util';
import * as z from 'zod/mini';
import { SetupError } from '../../platform/errors.ts';
import { namesIn, readText } from '../../platform/files.ts';
import { JsonFile } from '../../platform/json-file.ts';
import { validate, validateJson } from '../../platform/validate.ts';

const scheduleSchema = z.object({
  name: z.string(),
  cron: z.string(),
  repo: z.string(),
  /** Where it was added, which relative paths among the options start from. */
  cwd: z.string(),
  /** The options of `reckoner task`. */
  options: z.record(z.string(), z.union([z.string(), z.boolean()])),
  agent: z.optional(z.tuple([z.string()], z.string())),
  last: z.optional(z.object({ time: z.string(), ok: z.boolean(), summary: z.string() })),
});

export type Schedule = z.output<typeof scheduleSchema>;

/** A name becomes part of file names and unit names. */
const NAME = /^[a-z0-9][\w-]{0,63}$/i;

const schedulesDir = (home: string): string => join(home, 'schedules');

/** Units hold no secrets, so the keys that a scheduled task needs are in this file. */
export const keysPath = (home: string): string => join(schedulesDir(home), 'env');

/** One variable, whose value may span lines if it is in quotes, or else any one line. */
const ENTRY = /^[^\S\n]*(?:export[^\S\n]+)?([\w.-]+)[^\S\n]*=[^\S\n]*((?:"[^"]*"|'[^']*')?.*)|^.+/gm;

/** Node's parser is given one variable at a time, since it joins a line that is no variable to the next. */
export function readKeys(home: string): NodeJS.ProcessEnv {
  const text = (readText(keysPath(home)) ?? '').replace(/\r\n?/g, '\n').replace(/[\u200b\u2060]/g, '');
  const keys = {};
  for (const { 0: line, 1: name, 2: value, index } of text.matchAll(ENTRY)) {
    // Curly quotes would become part of the key.
    if (name && !/^[“”‘’]/.test(value ?? '')) Object.assign(keys, parseEnv(`${name}=${value?.trim()}\n`));
    else if (line.includes('=') && !/^\s*#/.test(line))
      throw new SetupError(
        `${keysPath(home)}:${text.slice(0, index).split('\n').length} is not NAME=value, with straight quotes or none. Mend it.`,
      );
  }
  return keys;
}

export function schedulePath(home: string, name: string): string {
  if (!NAME.test(name)) throw new SetupError(`"${name}" cannot name a schedule. Use letters, digits, - and _.`);
  return join(schedulesDir(home), `${name}.json`);
}

const fileOf = (home: string, name: string): JsonFile<Schedule> =>
  new JsonFile(schedulePath(home, name), { version: 1, isWhole: () => true, indented: true });

/** Its timer would go on firing for one that was set aside, so a damaged schedule stays for the user to mend. */
export function findSchedule(home: string, name: string): Schedule | undefined {
  const file = fileOf(home, name);
  const stored = file.read(() => validateJson(scheduleSchema, readText(file.path) ?? '', file.path));
  return stored && validate(scheduleSchema, stored, file.path);
}

export function saveSchedule(home: string, schedule: Schedule): Promise<void> {
  return fileOf(home, schedule.name).writeDurably(schedule);
}

export function readSchedule(home: string, name: string): Schedule {
  const schedule = findSchedule(home, name);
  if (!schedule) throw new SetupError(`There is no schedule named "${name}". See: reckoner schedule list`);
  return schedule;
}

export function listSchedules(home: string): Schedule[] {
  const files = namesIn(schedulesDir(home)).filter((file) => file.endsWith('.json'));
  return files.map((file) => readSchedule(home, file.slice(0, -'.json'.length)));
}
