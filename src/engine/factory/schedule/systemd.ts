import { join } from 'node:path';
import type { Calendar } from './cron.ts';
import type { Scheduler, Timer } from './timer.ts';

const WEEKDAYS = ['Sun', 'Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat'];

const unitOf = (name: string): string => `reckoner-${name}`;

/** `%` starts a specifier in every setting used here. */
const literal = (text: string): string => text.replaceAll('%', '%%');

/** JSON's escapes are among the C escapes that systemd reads inside quotes. */
const quoted = (text: string): string => literal(JSON.stringify(text));

export function onCalendar({ minute, hour, day, month, weekday }: Calendar): string {
  const list = (values?: readonly number[]): string => values?.join(',') ?? '*';
  const days = weekday ? `${weekday.map((at) => WEEKDAYS[at]).join(',')} ` : '';
  return `${days}*-${list(month)}-${list(day)} ${list(hour)}:${list(minute)}:00`;
}

function service({ name, command: [program, ...args], env, stdout, stderr }: Timer): string[] {
  return [
    '[Unit]',
    `Description=Reckoner schedule ${name}`,
    '',
    '[Service]',
    'Type=oneshot',
    // Variables are expanded in the arguments, and not in the program.
    `ExecStart=${[program, ...args.map((word) => word.replaceAll('$', '$$$$'))].map(quoted).join(' ')}`,
    ...Object.entries(env).map(([variable, value]) => `Environment=${quoted(`${variable}=${value}`)}`),
    `StandardOutput=append:${literal(stdout)}`,
    `StandardError=append:${literal(stderr)}`,
    'Nice=10',
  ];
}

function timer({ name, calendars }: Timer): string[] {
  return [
    '[Unit]',
    `Description=Timer of Reckoner schedule ${name}`,
    '',
    '[Timer]',
    ...calendars.map((calendar) => `OnCalendar=${onCalendar(calendar)}`),
    'AccuracySec=1s',
    'Persistent=true',
    '',
    '[Install]',
    'WantedBy=timers.target',
  ];
}

export const systemd: Scheduler = {
  paths(name, { env, userHome }) {
    const directory = join(env.XDG_CONFIG_HOME || join(userHome, '.config'), 'systemd', 'user');
    return ['service', 'timer'].map((kind) => join(directory, `${unitOf(name)}.${kind}`));
  },
  render: (job) => [service(job), timer(job)].map((lines) => `${lines.join('\n')}\n`),
  enable: (name) => [
    ['systemctl', '--user', 'daemon-reload'],
    ['systemctl', '--user', 'enable', '--now', `${unitOf(name)}.timer`],
  ],
  disable: (name) => ['systemctl', '--user', 'disable', '--now', `${unitOf(name)}.timer`],
};
