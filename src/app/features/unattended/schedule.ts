import { nextRun, parseCron } from '../../../engine/factory/schedule/cron.ts';
import { keysPath, listSchedules, type Schedule, schedulePath } from '../../../engine/factory/schedule/store.ts';
import { SetupError } from '../../../engine/platform/errors.ts';
import { localTime } from '../../../engine/platform/local-time.ts';
import { redact } from '../../../engine/platform/redact.ts';
import { oneLine, shellQuote } from '../../../engine/platform/text.ts';
import { byAction } from '../../cli/actions.ts';
import { columns } from '../../cli/columns.ts';
import type { CommandContext, Handler } from '../types.ts';

/** Flags of this command that the task does not take. */
const OWN_OPTIONS = ['name', 'repo', 'cron', 'json', 'verbose'];

function nameOf({ args, options }: CommandContext): string {
  const name = args[0] ?? options.name;
  if (typeof name !== 'string') throw new SetupError('Name the schedule, as in: --name nightly');
  return name;
}

const list: Handler = async ({ workspace }) => {
  const now = new Date();
  const data = listSchedules(workspace.home).map((schedule) => ({ ...schedule, next: nextRun(schedule.cron, now) }));
  const rows = data.map(({ name, repo, cron, next, last }) => [
    ...[name, repo, cron, localTime(next.getTime())],
    last ? `${localTime(Date.parse(last.time))} ${last.summary}` : 'not run yet',
  ]);
  const table = columns([['NAME', 'REPO', 'CRON', 'NEXT RUN', 'LAST RESULT'], ...rows]);
  return { text: rows.length > 0 ? table : 'No schedules. See: reckoner schedule --help', data };
};

const add: Handler = async (context) => {
  const { workspace, agent } = context;
  const { repo, cron } = context.options;
  const name = nameOf(context);
  if (typeof repo !== 'string' || typeof cron !== 'string') {
    throw new SetupError('schedule add needs --repo and --cron, as in: --repo shop --cron "0 3 * * *"');
  }
  schedulePath(workspace.home, name);
  parseCron(cron);
  const given = Object.entries(context.options).filter(
    ([key, value]) => !OWN_OPTIONS.includes(key) && value !== undefined,
  );
  const keys = keysPath(workspace.home);
  const words = [...given.map(([, value]) => value), ...(agent ?? [])].join(' ');
  if (redact(words) !== words) {
    throw new SetupError(`That command holds a secret, which a schedule would store. Put it in ${keys} as NAME=value.`);
  }

  const [{ checkTask }, { addSchedule }] = await Promise.all([
    import('../tasks/task.ts'),
    import('../../../engine/factory/schedule/install.ts'),
  ]);
  const schedule: Schedule = {
    name,
    cron: cron.trim(),
    repo: await checkTask({ ...context, args: [repo] }),
    cwd: workspace.cwd,
    options: Object.fromEntries(given) as Schedule['options'],
    agent: agent && [...agent],
  };
  const { paths, pending } = await addSchedule(workspace, schedule);
  const next = nextRun(cron, new Date());
  const commands = pending?.commands.map((command) => command.map(shellQuote).join(' ')).join(' && ');
  const lines = [
    pending
      ? `Saved "${name}", but it is not running yet (${oneLine(pending.cause)}). To start it: ${commands}`
      : `Scheduled "${name}". The first run is at ${localTime(next.getTime())}.`,
    `Your shell's variables are not passed on. Put any key that the agent needs in ${keys}, as NAME=value.`,
  ];
  return { text: lines.join('\n'), data: { ...schedule, next, paths, enabled: !pending }, exitCode: pending ? 1 : 0 };
};

const remove: Handler = async (context) => {
  const { removeSchedule } = await import('../../../engine/factory/schedule/install.ts');
  await removeSchedule(context.workspace, nameOf(context));
  return { text: `Removed "${nameOf(context)}". Its tasks and their logs are kept.` };
};

const run: Handler = async (context) => {
  const [{ task }, { runSchedule }] = await Promise.all([
    import('../tasks/task.ts'),
    import('../../../engine/factory/schedule/run.ts'),
  ]);
  const { json, verbose } = context.options;
  const result = await runSchedule(
    context.workspace,
    nameOf(context),
    context.signal,
    ({ name, repo, options, agent }, workspace) =>
      task({ ...context, workspace, args: [repo], options: { ...options, json, verbose }, agent }, name),
  );
  return typeof result === 'string' ? { text: result, data: { skipped: true, message: result } } : result;
};

export const schedule = byAction('schedule', { list, add, remove, run });
