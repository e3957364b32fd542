import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { CHECKED_LANGUAGES } from '../languages/registry.ts';
import { parseToml, valueAt } from '../platform/documents.ts';
import { parseJson } from '../platform/json.ts';
import type { Delta, Trees } from './trees.ts';

/** The first changed manifest that asks for other packages than before, in a language whose checks install none. */
export async function findNewRequirements(trees: Trees, { from, to, changes }: Delta): Promise<string | undefined> {
  for (const { path } of changes.filter(({ before, after }) => before && after)) {
    const keys = CHECKED_LANGUAGES.flatMap(({ checking }) => checking.requirements?.[posix.basename(path)] ?? []);
    if (keys.length === 0) continue;
    const requirementsIn = async (tree: string): Promise<unknown[]> => {
      const text = (await trees.readFile(tree, path))?.toString() ?? '';
      const manifest = path.endsWith('.toml') ? parseToml(text) : parseJson(text);
      return keys.map((key) => valueAt(manifest, ...key.split('.')));
    };
    if (!isDeepStrictEqual(await requirementsIn(from), await requirementsIn(to))) return path;
  }
  return undefined;
}
