import { posix } from 'node:path';
import { SOURCE } from './paths.ts';

/** A path as an import would write it: its folders, then its name without a source's extension. */
function segmentsOf(path: string): string[] {
  const bare = SOURCE.test(path) ? path.replace(/(?:\.d)?\.\w+$/, '') : path;
  return bare.split('/').filter((segment) => segment !== '' && segment !== '.');
}

function sharedLength(a: readonly string[], b: readonly string[]): number {
  const at = a.findIndex((segment, index) => segment !== b[index]);
  return at < 0 ? a.length : at;
}

/**
 * Finds things by a path that need not be exact, since aliases, source roots and builds all change how one starts.
 * `../dist/cart/price.js` finds `src/cart/price.ts`, and not `examples/price.js`.
 */
export class Namesakes<Item> {
  private readonly byName = new Map<string, { readonly segments: string[]; readonly item: Item }[]>();

  add(path: string, item: Item): void {
    const segments = segmentsOf(path);
    const name = segments.at(-1) ?? '';
    if (!this.byName.has(name)) this.byName.set(name, []);
    this.byName.get(name)?.push({ segments, item });
  }

  /** Those whose path ends most like `written`, and of them, for a relative one, those that start most like it. */
  find(written: string, folder: string): Item[] {
    const isRelative = /^\.\.?(?:\/|$)/.test(written);
    const wanted = segmentsOf(isRelative ? posix.join(folder, written) : written);
    const scored = (this.byName.get(wanted.at(-1) ?? '') ?? []).map(({ segments, item }) => {
      const ending = sharedLength(wanted.toReversed(), segments.toReversed());
      const start = isRelative ? sharedLength(wanted, segments) : 0;
      return { item, score: ending + start / (wanted.length + 1) };
    });
    const best = scored.reduce((most, { score }) => Math.max(most, score), 0);
    return scored.filter(({ score }) => score === best).map(({ item }) => item);
  }
}
