import { posix } from 'node:path';
import { isByProduct, SOURCE } from './paths.ts';
import type { TreeChange, Trees } from './trees.ts';

/** Reports and screenshots get a new name on each run, so a new file is known by its directory. */
const placeOf = ({ path, before }: TreeChange): string => (before ? path : `${posix.dirname(path)}/`);

/** Tells whether the files stood still while checks ran, which may write files of their own. */
export class ConcurrentEdits {
  /** What changed during the last verification, other than source. If it changes again, it is the checks' output. */
  private output = new Set<string>();

  constructor(private readonly trees: Trees) {}

  async since(tree: string, { learn = false } = {}): Promise<{ now: string; still: boolean }> {
    const now = await this.trees.current();
    const changes = (await this.trees.changes(tree, now)).filter(({ path }) => !isByProduct(path));
    const data = changes.filter(({ path }) => !SOURCE.test(path));
    const still = data.length === changes.length && data.every((change) => this.output.has(placeOf(change)));
    if (learn) this.output = new Set(data.flatMap((change) => [change.path, placeOf(change)]));
    return { now, still };
  }
}
