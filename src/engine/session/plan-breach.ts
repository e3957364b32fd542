import { worthNaming } from '../checkpoints/change.ts';
import { isFolder } from '../checkpoints/data/listing.ts';
import { wantedData } from '../checkpoints/data/wanted.ts';
import { isForeign } from '../checkpoints/division.ts';
import type { History } from '../checkpoints/history.ts';
import { displayPath, listPaths } from '../checkpoints/paths.ts';
import type { Recorded } from '../checkpoints/recording.ts';
import type { RestoreRequest } from '../checkpoints/reversal.ts';
import type { Snapshot } from '../checkpoints/turns.ts';
import type { Head } from '../platform/head.ts';
import { describeMove, readHead } from '../platform/head.ts';
import { firstFew } from '../platform/text.ts';
import type { Parts } from './parts.ts';

/** Where things stood when plan mode began in the middle of a turn. */
export interface PlanStart {
  readonly snapshot: Snapshot;
  readonly head: Head;
}

/** What a turn changed although plan mode was on. Comparing the files catches what no hook could veto. */
export interface PlanBreach {
  /** One line that says all of it. */
  readonly message: string;
  readonly paths: readonly string[];
  /** Those of them that changed while no tool of the agent's ran. */
  readonly users: readonly string[];
  /** How HEAD moved, or else what git brought, as from a stash. */
  readonly move?: string;
  /** What takes the changes back. */
  readonly undo: RestoreRequest;
}

export async function markPlanStart(history: History): Promise<PlanStart | undefined> {
  try {
    const [snapshot, head] = await Promise.all([history.snapshot(), readHead(history.store.workspace)]);
    await history.store.keepData(snapshot);
    return { snapshot, head };
  } catch {
    // The whole turn is then compared.
    return undefined;
  }
}

export async function findPlanBreach(
  history: History,
  recorded: Recorded,
  start: PlanStart | undefined,
): Promise<PlanBreach | undefined> {
  const { turn, after, heads } = recorded;
  const notAgents = new Set(turn.shares?.filter(isForeign).map(({ bytePath }) => bytePath));
  const elsewhere = turn.shares?.filter(({ author }) => author === 'git' || author === 'session') ?? [];
  // A dev server's log moves on by itself.
  const noise = new Set(
    recorded.changes.flatMap(({ bytePath, ignored }) => (ignored && notAgents.has(bytePath) ? bytePath : [])),
  );
  const from = start?.snapshot ?? turn.before;
  const all = worthNaming(await history.store.compare(from, after));
  for (const { bytePath } of elsewhere) noise.add(bytePath);
  const changes = all.filter(({ bytePath }) => !noise.has(bytePath));
  const { steps, lost } = await wantedData(history.store, from, after, {
    tree: changes,
    since: turn.time,
    others: notAgents,
  });
  // As for undo, a new file of data or a log that has grown may be a running program's.
  const data = [
    ...steps.flatMap(({ to, file }) => (to && !isFolder(file) ? to : [])),
    ...lost.map(({ bytePath }) => bytePath),
  ];
  const paths = [...new Set([...changes.map(({ path }) => path), ...data.map(displayPath)])];
  const users = changes.filter(({ bytePath }) => notAgents.has(bytePath)).map(({ path }) => path);
  const move = describeMove(start?.head ?? heads.before, heads.after);
  const brought = move
    ? []
    : elsewhere.flatMap(({ author, bytePath }) => (author === 'git' ? displayPath(bytePath) : []));
  const byGit = move ?? (brought.length > 0 ? `git brought changes to ${listPaths(brought, 20)}` : undefined);
  if (paths.length === 0 && !byGit) return undefined;
  const what = [paths.length > 0 && `these changed: ${listPaths(paths, 20)}`, byGit].filter(Boolean).join(', and ');
  const undo = { direction: 'undo', turn, since: start?.snapshot } as const;
  return { message: `Plan mode, but ${what}`, paths, users, move: byGit, undo };
}

/** Asks the user whether to take a breach back. Files that they saved meanwhile stay. */
export async function offerRevert(
  { ask, emit, history }: Parts,
  breach: PlanBreach,
  signal: AbortSignal,
): Promise<void> {
  const { paths, users, move, message, undo } = breach;
  const kept = new Set(users);
  if (paths.length === kept.size) {
    const level = move ? 'warning' : 'info';
    return emit({ type: 'notice', level, message: move ? `${message}.` : `${message} (while no tool ran).` });
  }
  const question = {
    title: 'Files changed in plan mode',
    lines: [
      ...firstFew(paths, 200, (path) => (kept.has(path) ? `${path} (changed while no tool ran, so it stays)` : path)),
      ...(move ? [`${move}. Reverting changes files only.`] : []),
    ],
    choices: [
      { key: 'r', label: 'revert' },
      { key: 'k', label: 'keep' },
    ],
  };
  const answer = await ask(question, signal);
  if (answer === 'k') return;
  const outcome = answer === 'r' ? await history.apply(undo, undo.since ? users : []) : undefined;
  emit({ type: 'notice', level: outcome?.done ? 'info' : 'warning', message: outcome?.message ?? `${message}.` });
}
