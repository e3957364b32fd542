import { readFile, stat } from 'node:fs/promises';
import { join, posix } from 'node:path';
import type { Loading, Package } from '../languages/loading.ts';
import { folderOf } from '../platform/real-path.ts';
import { Namesakes } from './namesakes.ts';
import { mayBeScript, SOURCE } from './paths.ts';

/** Larger files are bundles or data. */
const MAX_FILE_BYTES = 2_000_000;

type PlacedPackage = Package & { readonly folder: string };

/** A project's files, as one language finds them by name. All the suites of a verification share it. */
export interface SourceIndex {
  readonly paths: readonly string[];
  readonly loading: Loading;
  readonly modules: Namesakes;
  readonly folders: Namesakes;
  readonly packages: readonly PlacedPackage[];
  /** The packages that have a name, by that and by their folder. */
  readonly named: ReadonlyMap<string, PlacedPackage>;
  /** The names of other people's packages. */
  readonly foreign: ReadonlySet<string>;
  /** Empty for what is missing or too large. */
  textOf(path: string): Promise<string>;
}

export async function indexSources(root: string, paths: readonly string[], loading: Loading): Promise<SourceIndex> {
  const textOf = async (path: string): Promise<string> => {
    const full = join(root, path);
    const info = await stat(full).catch(() => undefined);
    return info?.isFile() && info.size <= MAX_FILE_BYTES ? readFile(full, 'utf8').catch(() => '') : '';
  };
  const modules = new Namesakes();
  const folders = new Namesakes();
  const seen = new Set(['']);
  const packages: PlacedPackage[] = [];
  for (const path of paths) {
    const { base, name } = posix.parse(path);
    if (SOURCE.test(path) || mayBeScript(path)) modules.add(path, path);
    if (name === loading.index) modules.add(folderOf(path), path);
    if (base === loading.manifest?.name) {
      packages.push({ ...loading.manifest.read(await textOf(path)), folder: folderOf(path) });
    }
    for (let folder = folderOf(path); !seen.has(folder); folder = folderOf(folder)) {
      seen.add(folder);
      folders.add(folder, folder);
    }
  }
  const named = new Map<string, PlacedPackage>();
  for (const each of packages) if (each.name !== undefined) named.set(each.name, each).set(`./${each.folder}`, each);
  const foreign = new Set(packages.flatMap(({ dependencies = [] }) => dependencies));
  return { paths, loading, modules, folders, packages, named, foreign, textOf };
}
