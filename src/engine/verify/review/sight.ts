import { posix } from 'node:path';
import type { Check } from '../../languages/check.ts';
import { without } from '../compare.ts';
import type { ReviewItem } from '../types.ts';
import type { SortedChange } from './change.ts';
import { withoutExtension } from './moves.ts';
import type { Experiment } from './old-checks.ts';
import { itemOf } from './wording.ts';

/** No language reads this, so a checker that says nothing of it does not read the file. */
const NONSENSE = ')( ][ ?\n';
/** Each costs a run or two of the checkers. */
const MAX_PROBES = 3;

const areaOf = (path: string): string => `${path.includes('/') ? path.split('/')[0] : ''} ${posix.extname(path)}`;

/** One source for each way in which sources went to another top folder or got another extension, old path first. */
function farMoves(change: SortedChange): [string, string][] {
  const lost = change.changes.filter(({ path, after }) => !after && change.roleOf(path) === 'code');
  const byStem = new Map([...change.added].map((path) => [withoutExtension(path), path]));
  const ways = new Map<string, [string, string]>();
  for (const { path } of lost) {
    const to = change.moves.files.get(path) ?? byStem.get(withoutExtension(path));
    if (to && areaOf(to) !== areaOf(path)) ways.set(`${areaOf(path)} ${areaOf(to)}`, [path, to]);
  }
  return [...ways.values()].slice(0, MAX_PROBES);
}

/** The sources that moved to where a linter or compiler no longer reads them. */
export async function findOutOfSight({ trial, change, commands, verdict }: Experiment): Promise<ReviewItem[]> {
  const checkers = commands.current.filter(
    (check) => commands.former.includes(check) && (check.kind === 'lint' || check.kind === 'typecheck'),
  );
  const known = verdict.results.flatMap(({ failures }) => failures);
  async function reading(checks: readonly Check[], tree: string, path: string): Promise<string[]> {
    if (checks.length === 0) return [];
    const results = await trial.run(checks, await trial.trees.withFiles(tree, new Map([[path, NONSENSE]])));
    const failures = without(
      results.flatMap((result) => result.failures),
      known,
    );
    return failures
      .filter(({ file, detail }) => file === path || (!file && detail?.includes(path)))
      .map(({ check }) => check);
  }
  const items: ReviewItem[] = [];
  for (const [from, to] of checkers.length > 0 ? farMoves(change) : []) {
    const now = await reading(checkers, change.to, to);
    const blind = checkers.filter(({ name }) => !now.includes(name));
    const before = await reading(blind, change.from, from);
    for (const { name, kind } of blind.filter((check) => before.includes(check.name))) {
      const message = `${name} read this file as ${from}, and no longer does`;
      items.push(itemOf('out-of-sight', { check: name, kind, file: to, message }));
    }
  }
  return items;
}
