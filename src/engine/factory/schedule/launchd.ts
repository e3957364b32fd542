import { join } from 'node:path';
import { build } from 'plist';
import { SetupError } from '../../platform/errors.ts';
import type { Calendar } from './cron.ts';
import type { Scheduler } from './timer.ts';

type Interval = Record<string, number>;

const KEYS = { minute: 'Minute', hour: 'Hour', day: 'Day', month: 'Month', weekday: 'Weekday' } as const;

/** launchd has no lists or ranges, so each combination is an entry. Every 5 minutes of office hours makes 540. */
const MAX_INTERVALS = 20_000;

const labelOf = (name: string): string => `com.reckoner.${name}`;
const domain = (): string => `gui/${process.getuid?.()}`;

function intervals(calendar: Calendar): Interval[] {
  let all: Interval[] = [{}];
  for (const [field, key] of Object.entries(KEYS)) {
    const values = calendar[field as keyof Calendar];
    if (!values) continue;
    if (all.length * values.length > MAX_INTERVALS) {
      throw new SetupError(`That cron line needs over ${MAX_INTERVALS} launchd entries. Use * for one more field.`);
    }
    all = all.flatMap((interval) => values.map((value) => ({ ...interval, [key]: value })));
  }
  return all;
}

export const launchd: Scheduler = {
  paths: (name, { userHome }) => [join(userHome, 'Library', 'LaunchAgents', `${labelOf(name)}.plist`)],
  render: ({ name, calendars, command, env, stdout, stderr }) => [
    build({
      Label: labelOf(name),
      ProgramArguments: [...command],
      EnvironmentVariables: env,
      StartCalendarInterval: calendars.flatMap(intervals),
      StandardOutPath: stdout,
      StandardErrorPath: stderr,
      // Any other type is throttled, and Background gets the efficiency cores alone. Checks would run out of time.
      ProcessType: 'Interactive',
    }),
  ],
  enable: (_name, paths) => [['launchctl', 'bootstrap', domain(), ...paths]],
  disable: (name) => ['launchctl', 'bootout', `${domain()}/${labelOf(name)}`],
};
