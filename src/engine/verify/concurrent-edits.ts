import { CHECK_SETTINGS, isByProduct, SOURCE } from './paths.ts';
import type { TreeChange, Trees } from './trees.ts';

/** Reports, screenshots and the like, which checks leave under new names or in folders of their own. */
function isLeftBehind({ path, before }: TreeChange): boolean {
  if (SOURCE.test(path)) return !before && isByProduct(path);
  return isByProduct(path) || (!before && !CHECK_SETTINGS.test(path));
}

/** Tells whether the files stood still while checks ran, which may write files of their own. */
export class ConcurrentEdits {
  /** What changed during the last verification, and may be a check's. If it changes again, it is the checks' output. */
  private output = new Set<string>();

  constructor(private readonly trees: Trees) {}

  /** `edited` is the surer half of `!still`: a source file has changed. */
  async since(tree: string, { learn = false } = {}): Promise<{ now: string; still: boolean; edited: boolean }> {
    const now = await this.trees.current();
    const all = now === tree ? [] : await this.trees.changes(tree, now);
    const ignored = new Set(all.length > 0 ? await this.trees.ignored() : []);
    const paths = all.filter((change) => !ignored.has(change.path) && !isLeftBehind(change)).map(({ path }) => path);
    const data = paths.filter((path) => !SOURCE.test(path) || isByProduct(path));
    const edited = data.length < paths.length;
    const still = !edited && data.every((path) => this.output.has(path));
    if (learn) this.output = new Set(all.map(({ path }) => path));
    return { now, still, edited };
  }
}
