import { join } from 'node:path';
import { type Database, type TaskView, withDatabase } from '../../../engine/factory/state/database.ts';
import { clip, shellQuote } from '../../../engine/platform/text.ts';
import { clock, columns, cost, duration } from '../../cli/columns.ts';
import type { CommandResult, Handler } from '../types.ts';

/** How many of the latest tasks are listed along with those under way. */
const RECENT = 10;

/** The command that a user would most likely want next. */
export function nextStep(database: Database, { id, status, repo, branch }: TaskView): string | undefined {
  if (status === 'waiting') return `reckoner resume ${id} --answer CHOICE`;
  if (status === 'failed' || status === 'cancelled' || status === 'interrupted') return `reckoner resume ${id}`;
  if (status === 'watching') return `reckoner cancel ${id}`;
  if (status !== 'done') return `reckoner logs ${id} --follow`;
  const clone = database.findRepo(repo);
  const unpushed = database.stored(id, 'checked') && database.stored(id, 'options')?.pr === false;
  if (!clone || !unpushed) return undefined;
  const fetch = `git fetch ${shellQuote(clone.path)} ${branch}:${branch}`;
  // The bare clone lacks old files, so the base comes from the origin, unless the user's clone is its own.
  const remote = database.stored(id, 'options')?.upstream;
  return clone.url === clone.localDir ? fetch : `git fetch ${shellQuote(remote ?? 'origin')} && ${fetch}`;
}

/** All that is known of a task, as `--json` gives it. */
export function taskData(database: Database, task: TaskView) {
  const { id } = task;
  const [reply, checks] = [database.stored(id, 'result')?.reply, database.stored(id, 'checked')?.checks];
  const rounds = (database.stored(id, 'rounds') ?? []).map(({ label, status, said }) => ({ label, status, said }));
  const [doing, logs] = [database.doing(task), join(database.places.logs, id)];
  return { ...task, doing, logs, reply, checks, rounds, transitions: database.transitions(id) };
}

function one(database: Database, task: TaskView): CommandResult {
  const data = taskData(database, task);
  const facts = {
    task: `${task.id}  ${task.label}`,
    state: task.status === 'interrupted' ? `interrupted in ${task.state}: its process is gone` : task.status,
    now: data.doing,
    error: task.error,
    repository: task.repo,
    schedule: task.schedule,
    branch: `${task.branch} (from ${[task.baseBranch, task.baseCommit?.slice(0, 8)].filter(Boolean).join(' at ')})`,
    'pull request': task.prUrl,
    cost: task.costUsd === null ? 'not reported by the agent' : cost(task.costUsd),
    steps: `${task.steps}${task.node ? `, at ${task.node}` : ''}`,
    'fix rounds': String(task.fixRounds),
    'later rounds': data.rounds.map(({ label, status }) => `${clip(label, 40)} (${status})`).join('; '),
    started: `${new Date(task.createdAt).toDateString()} ${clock(task.createdAt)}`,
    worktree: task.worktree,
    logs: data.logs,
    next: nextStep(database, task),
  };
  const history = data.transitions.map(({ at, to, detail }, index) => {
    const until = data.transitions[index + 1]?.at;
    return [clock(at), to, until === undefined ? '' : duration(until - at), clip(detail, 100)];
  });
  const rows = Object.entries(facts).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return { text: `${columns(rows)}\n\n${columns(history)}`, data };
}

export const status: Handler = ({ workspace, args: [id], options }) =>
  withDatabase(workspace, (database) => {
    if (id !== undefined) return one(database, database.task(id));
    const repo = typeof options.repo === 'string' ? database.repo(options.repo).name : undefined;
    const latest = database.tasks({ repo, limit: options.all ? undefined : RECENT });
    const listed = new Set(latest.map((task) => task.id));
    const older = options.all ? [] : database.tasks({ repo, unfinished: true }).filter((task) => !listed.has(task.id));
    const tasks = [...latest, ...older];
    const now = Date.now();
    const rows = tasks.map((task) => [
      ...[task.id, task.repo, task.status === 'running' && task.node ? `running ${clip(task.node, 20)}` : task.status],
      ...[
        duration(now - task.createdAt),
        cost(task.costUsd),
        clip(task.label, 50),
        clip(database.doing(task) ?? '', 60),
      ],
    ]);
    const table = columns([['TASK', 'REPOSITORY', 'STATE', 'AGE', 'COST', 'INTENT', ''], ...rows]);
    return { text: tasks.length > 0 ? table : 'No tasks yet. Start one: reckoner task . --prompt "..."', data: tasks };
  });
