import { folderOf, isWithin } from '../../platform/real-path.ts';
import { EXTENSION, Modules, nameOf, syntaxOfFile } from './modules.ts';
import { type Outline, referencesIn } from './outline.ts';

/** How many other files refer to a file, and to each of its names. */
export type Usage = readonly [usedBy: number, ...names: [name: string, usedBy: number][]];

interface Tally {
  readonly path: string;
  readonly outline: Outline;
  readonly names: Map<string, number>;
  usedBy: number;
}

/** A name that more files than this define says nothing about which of them a re-export means. */
const MAX_NAMESAKES = 50;

/** By path, for each file that another refers to. */
export function countUsage(
  root: string,
  paths: readonly string[],
  outlines: ReadonlyMap<string, Outline>,
): Map<string, Usage> {
  const files = paths.flatMap((path): Tally | [] => {
    const outline = outlines.get(path);
    return outline ? { path, outline, names: new Map(), usedBy: 0 } : [];
  });
  for (const family of new Set(files.map(({ path }) => syntaxOfFile(path)))) {
    const members = files.filter(({ path }) => syntaxOfFile(path) === family);
    if (family) countFamily(members, new Modules(family, root, paths), family.modules.folderIsPackage === true);
  }
  return new Map(files.filter(({ usedBy }) => usedBy > 0).map(({ path, usedBy, names }) => [path, [usedBy, ...names]]));
}

/** `byFolder`: a folder is one package, whose files see each other's names. */
function countFamily(files: readonly Tally[], modules: Modules, byFolder: boolean): void {
  const byPath = new Map(files.map((file) => [file.path, file]));
  const keyOf = (folder: string, name: string): string => (byFolder ? `${folder}/${name}` : name);
  const definers = new Map<string, Tally[]>();
  for (const file of files) {
    const folder = folderOf(file.path);
    for (const name of file.outline.names.split(' ')) {
      const known = definers.get(keyOf(folder, name));
      if (known) known.push(file);
      else definers.set(keyOf(folder, name), [file]);
    }
  }

  for (const file of files) {
    const ending = byFolder ? '/' : EXTENSION.exec(file.path)?.[0];
    const used = new Set<Tally | undefined>();
    for (const [written, ...names] of referencesIn(file.outline)) {
      const module = modules.resolve(written, file.path);
      if (module === undefined) continue;
      // Where builds lie side by side, such as a.js, a.cjs and a.d.ts, each refers to its own kind.
      const entry = byPath.get(module + ending) ?? byPath.get(modules.fileOf(module) ?? '');
      used.add(entry);
      for (const name of names) {
        const submodule = byFolder ? undefined : byPath.get(modules.fileOf(`${module}/${name}`) ?? '');
        const home = nameOf(module) === 'index' ? folderOf(module) : module;
        const candidates = definers.get(keyOf(module, name)) ?? [];
        const direct = candidates.find((candidate) => candidate === entry || candidate === submodule);
        const definer = direct ?? (submodule ? undefined : definerBelow(home, candidates, file));
        used.add(definer ?? submodule);
        if (!definer || definer === file) continue;
        definer.names.set(name, (definer.names.get(name) ?? 0) + 1);
      }
    }
    for (const other of used) if (other && other !== file) other.usedBy++;
  }
}

/** Who defines a name that a package holds or passes on. The importer's own definition comes first. */
function definerBelow(module: string, candidates: readonly Tally[], importer: Tally): Tally | undefined {
  const below = candidates.length > MAX_NAMESAKES ? [] : candidates.filter(({ path }) => isWithin(path, module));
  return below.includes(importer) ? importer : below[0];
}
