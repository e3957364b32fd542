import * as z from 'zod/mini';
import { SetupError } from '../../platform/errors.ts';
import { type Env, runProcess } from '../../platform/process.ts';
import { clip, oneLine } from '../../platform/text.ts';
import { validate } from '../../platform/validate.ts';
import type { WorkList } from './work-list.ts';

/** The clone whose Beads database is meant. */
export interface BeadsPlace {
  readonly cwd: string;
  readonly env: Env;
}

const text = z.optional(z.string());
const issueSchema = z.object({
  ...{ id: z.string(), title: z.string(), description: text, design: text, acceptance_criteria: text, notes: text },
  ...{ status: text, issue_type: text, created_at: text, priority: z.optional(z.number()) },
  dependencies: z.nullish(z.array(z.object({ id: z.string(), status: text, issue_type: text, dependency_type: text }))),
});

type Issue = z.output<typeof issueSchema>;

const TIMEOUT_MS = 120_000;
const ID = /^\w[\w.-]*$/;

async function bd(place: BeadsPlace, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await runProcess(['bd', ...args], { ...place, timeoutMs: TIMEOUT_MS });
  if (code === 0) return stdout.toString();
  const cause = clip(oneLine(stderr.toString() || stdout.toString()), 300) || 'it did not answer';
  throw new SetupError(
    `bd ${args[0]} failed in ${place.cwd}: ${cause}. Check the id, and that bd works in that clone.`,
  );
}

async function query<T>(place: BeadsPlace, schema: z.ZodMiniType<T>, ...args: string[]): Promise<T[]> {
  const answer = JSON.parse((await bd(place, ...args, '--json')) || '[]');
  // Later versions wrap the answer as { schema_version, data }.
  return validate(z.array(schema), answer?.data ?? answer ?? [], `The answer of bd ${args[0]}`);
}

const show = async (place: BeadsPlace, ids: readonly string[]): Promise<Issue[]> =>
  ids.length > 0 ? query(place, issueSchema, 'show', ...ids) : [];

const blockersOf = ({ dependencies }: Issue) =>
  (dependencies ?? []).filter(({ dependency_type: type }) => type === 'blocks');

/** The tasks under an epic, at any depth. Each inherits what blocks the epics above it. */
async function tasksOf(place: BeadsPlace, epic: Issue, seen: Set<string>, above: string[]): Promise<Open[]> {
  const list = ['list', '--parent', epic.id, '--status', 'all', '--limit', '0'];
  const children = (await query(place, z.object({ id: z.string() }), ...list)).map(({ id }) => id);
  // An epic may depend on its tasks instead of being their parent.
  const needed = epic.issue_type === 'epic' ? blockersOf(epic).filter(({ issue_type: type }) => type !== 'epic') : [];
  const ids = [...new Set([...children, ...needed.map(({ id }) => id)])].filter((id) => !seen.has(id));
  for (const id of ids) seen.add(id);
  const tasks: Open[] = [];
  for (const issue of await show(place, ids)) {
    if (issue.status === 'closed') continue;
    const blockers = blockersOf(issue).flatMap(({ id, status }) => (status === 'closed' ? [] : [id]));
    const inner = await tasksOf(place, issue, seen, [...above, issue.id]);
    const inherited = blockers.filter((id) => !inner.some((task) => task.issue.id === id));
    tasks.push(...inner.map((task) => ({ ...task, blockers: [...task.blockers, ...inherited] })));
    const subtasks = inner.map((task) => task.issue.id);
    if (issue.issue_type !== 'epic') tasks.push({ issue, above, blockers: [...blockers, ...subtasks] });
  }
  return tasks;
}

interface Open {
  readonly issue: Issue;
  /** The epics between it and the one that was asked for. */
  readonly above: readonly string[];
  readonly blockers: readonly string[];
}

/** Blockers first, then by priority. What is deferred, or blocked from outside, is left over. */
function inOrder(tasks: readonly Open[]): { ready: Issue[]; left: Issue[] } {
  const left = tasks.toSorted(
    ({ issue: a }, { issue: b }) =>
      (a.priority ?? 2) - (b.priority ?? 2) ||
      `${a.created_at} ${a.id}`.localeCompare(`${b.created_at} ${b.id}`, 'en', { numeric: true }),
  );
  const ours = new Set(tasks.flatMap(({ issue, above }) => [issue.id, ...above]));
  const ready: Issue[] = [];
  for (;;) {
    const waiting = new Set(left.flatMap(({ issue, above }) => [issue.id, ...above]));
    const index = left.findIndex(
      ({ issue: { status }, blockers }) =>
        status !== 'deferred' &&
        (status !== 'blocked' || blockers.length > 0) &&
        blockers.every((id) => ours.has(id) && !waiting.has(id)),
    );
    if (index < 0) return { ready, left: left.map(({ issue }) => issue) };
    ready.push(...left.splice(index, 1).map(({ issue }) => issue));
  }
}

function describe({ id, title, description, design, acceptance_criteria: criteria, notes }: Issue): string {
  const parts = { Design: design, 'Acceptance criteria': criteria, Notes: notes };
  const labelled = Object.entries(parts).map(([name, body]) => body && `${name}:\n${body}`);
  return [`${id}: ${title}`, description, ...labelled].filter(Boolean).join('\n\n');
}

/** A step for each open task of an epic. `issues` are their ids, and `left` those that cannot be started. */
export async function planEpic(
  place: BeadsPlace,
  id: string,
): Promise<WorkList & { issues: string[]; left: string[] }> {
  if (!ID.test(id)) throw new SetupError(`"${id}" is not a Beads id. One looks like beads-abc.`);
  const [epic] = await show(place, [id]);
  if (!epic) throw new SetupError(`Beads has no issue ${id} in ${place.cwd}. See bd list.`);
  const tasks = await tasksOf(place, epic, new Set([epic.id]), []);
  const alone = tasks.length === 0 && epic.issue_type !== 'epic' && epic.status !== 'closed';
  const { ready, left } = alone ? { ready: [epic], left: [] } : inOrder(tasks);
  if (ready.length === 0) throw new SetupError(`${id} has no open task that can be started. See bd show ${id}.`);
  return {
    label: `${epic.id} ${epic.title}`,
    goal: `Complete this epic, one task at a time.\n\n${describe(epic)}`,
    steps: ready.map((issue) => ({
      title: `${issue.id} ${issue.title}`,
      prompt: `Carry out this task of the epic, and no other. Reckoner closes it in Beads afterwards.\n\n${describe(issue)}`,
    })),
    asksForChanges: true,
    issues: ready.map((issue) => issue.id),
    left: left.map((issue) => issue.id),
  };
}

/** Closes issues in the order given, which has blockers first. */
export async function closeIssues(place: BeadsPlace, ids: readonly string[], reason: string): Promise<void> {
  await bd(place, 'close', ...ids, `--reason=${reason}`);
}
