import { type Change, isDirectory, sameVersion, type Version } from './change.ts';
import type { DataChange } from './data/listing.ts';
import { type BytePath, parentsOfAll } from './paths.ts';
import type { Shadow } from './shadow.ts';
import type { Share } from './turns.ts';
import { type Deed, withDeeds } from './witnessed.ts';

/** What is known of who else had a hand in a turn's changes. */
export interface Hands {
  /** What the turn's own witness saw. */
  readonly seen: readonly Share[];
  /** What git alone would have left of the files that it moved. */
  readonly git: ReadonlyMap<BytePath, Version | undefined>;
  /** What other Reckoners have taken as theirs. */
  readonly deeds: ReadonlyMap<BytePath, readonly Deed[]>;
  /** Paths that the turn's edit tools named. */
  readonly edited: ReadonlySet<BytePath>;
}

/** Whether the agent had no part in the change. */
export const isForeign = (share: Share | undefined): boolean => share !== undefined && share.author !== 'both';

/** Every path of a turn that is not the agent's alone, with the version that it would have without the agent. */
export async function divide(
  shadow: Shadow,
  changes: readonly Change[],
  data: readonly DataChange[],
  { seen, git, deeds, edited }: Hands,
): Promise<Map<BytePath, Share>> {
  const shares = new Map(seen.map((share) => [share.bytePath, share]));
  const files = changes.filter((change) => !isDirectory(change));
  for (const { bytePath, before, after } of files) {
    const own = shares.get(bytePath);
    if (git.has(bytePath) && sameVersion(git.get(bytePath), after)) {
      shares.set(bytePath, { bytePath, author: 'git', base: after });
      continue;
    }
    if (git.has(bytePath) && !own) {
      shares.set(bytePath, { bytePath, author: 'both', base: git.get(bytePath), withGit: true });
    }
    const share = shares.get(bytePath);
    const theirs = deeds.get(bytePath);
    if (!theirs) continue;
    const base = share ? share.base : before;
    const result = await withDeeds(shadow, theirs, { base, now: after, named: edited.has(bytePath) });
    if (sameVersion(result, after) && !edited.has(bytePath)) {
      shares.set(bytePath, { bytePath, author: 'session', base: after });
    } else if (!sameVersion(result, base) && !sameVersion(result, after)) {
      shares.set(bytePath, { ...share, bytePath, author: 'both', base: result });
    }
  }
  for (const { bytePath } of data) {
    if (deeds.has(bytePath) && !edited.has(bytePath)) shares.set(bytePath, { bytePath, author: 'session' });
  }

  // A directory comes and goes with the files in it.
  const agents = parentsOfAll(files.flatMap(({ bytePath }) => (isForeign(shares.get(bytePath)) ? [] : bytePath)));
  for (const author of ['git', 'session'] as const) {
    const theirs = parentsOfAll([...shares.values()].flatMap((each) => (each.author === author ? each.bytePath : [])));
    for (const { bytePath, after } of changes.filter(isDirectory)) {
      const path = bytePath.slice(0, -1);
      if (theirs.has(path) && !agents.has(path)) shares.set(bytePath, { bytePath, author, base: after });
    }
  }
  return shares;
}
