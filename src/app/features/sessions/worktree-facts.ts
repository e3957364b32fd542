import { listPaths } from '../../../engine/checkpoints/paths.ts';
import type { Env } from '../../../engine/platform/process.ts';
import type { Standing } from '../../../engine/worktrees/forecast.ts';
import { isLanding } from '../../../engine/worktrees/landing/queue.ts';
import { type WorktreeRecord, worktreeFile } from '../../../engine/worktrees/record.ts';
import type { SessionRecord } from '../../sessions/records.ts';
import { megabytes } from '../../sessions/retire.ts';

export type Standings = ReadonlyMap<string, Standing | string>;

/** A session's worktree, as `--json` gives it. What is not known is `null`. */
export interface WorktreeFacts {
  readonly base: string | null;
  readonly port: number | null;
  readonly ahead: number | null;
  readonly behind: number | null;
  readonly uncommitted: number | null;
  /** The files in which it would conflict with its base. */
  readonly conflicts: readonly string[];
  /** The same for other sessions, by name. */
  readonly conflictsWith: Readonly<Record<string, readonly string[]>>;
  readonly landing: boolean;
  /** What its latest landing is doing, or how that ended. */
  readonly lastLanding: string | null;
  /** Why it outlived its session. */
  readonly kept: string | null;
  readonly bytes: number | null;
  /** Why it could not be compared with its base. */
  readonly problem: string | null;
}

const recordOf = (home: string, { path }: SessionRecord): WorktreeRecord | undefined => worktreeFile(home, path).read();

/** Asks git, so it is not for every frame. */
export async function readStandings(home: string, sessions: readonly SessionRecord[], env: Env): Promise<Standings> {
  const records = new Map(
    sessions.flatMap((session) => recordOf(home, session) ?? []).map((record) => [record.root, record]),
  );
  if (records.size === 0) return new Map();
  return (await import('../../../engine/worktrees/forecast.ts')).forecast([...records.values()], env);
}

export function worktreeFacts(
  home: string,
  session: SessionRecord,
  all: readonly SessionRecord[],
  standings: Standings,
): WorktreeFacts | undefined {
  const record = recordOf(home, session);
  if (!record) return undefined;
  const found = standings.get(record.root);
  const standing = typeof found === 'string' ? undefined : found;
  const kept = session.state === 'stopped' ? record.kept : undefined;
  const clashes = all.flatMap(({ name, path }) => {
    const files = standing?.clashes.get(path);
    return files ? [[name, files] as const] : [];
  });
  return {
    base: record.base ?? null,
    port: record.port ?? null,
    ahead: standing?.ahead ?? null,
    behind: standing?.behind ?? null,
    uncommitted: standing?.uncommitted ?? null,
    conflicts: standing?.conflicts ?? [],
    conflictsWith: Object.fromEntries(clashes),
    landing: isLanding(home, record.root),
    lastLanding: record.landing?.line ?? null,
    kept: kept?.why ?? null,
    bytes: kept?.bytes ?? null,
    problem: typeof found === 'string' ? found : null,
  };
}

/** As in `↑2+ ↓1`: commits ahead, a plus for uncommitted work, commits behind, and a cross for a conflict. */
export function distanceOf(facts: WorktreeFacts): string {
  const { ahead, behind, uncommitted } = facts;
  return ahead === null
    ? ''
    : `↑${ahead}${uncommitted ? '+' : ''} ↓${behind}${conflictLines(facts).length > 0 ? ' ✗' : ''}`;
}

export function conflictLines({ base, conflicts, conflictsWith }: WorktreeFacts): string[] {
  const all = [[base, conflicts] as const, ...Object.entries(conflictsWith)].filter(([, files]) => files.length > 0);
  return all.map(([other, files]) => `Conflicts with ${other} in ${listPaths(files)}.`);
}

export function noteLines({ kept, bytes, problem, lastLanding }: WorktreeFacts): string[] {
  const lines = [
    lastLanding,
    kept && `Kept (${megabytes(bytes ?? 0)}) for ${kept}.`,
    problem && `Not compared with a base: ${problem}.`,
  ];
  return lines.filter((line) => typeof line === 'string');
}
