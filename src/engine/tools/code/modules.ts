import { posix } from 'node:path';
import { GRAMMARS, grammarOf, syntaxOf } from '../../languages/grammars.ts';
import type { ModuleRules, Syntax } from '../../languages/language.ts';
import { LANGUAGES } from '../../languages/registry.ts';
import { readText } from '../../platform/files.ts';
import { folderOf } from '../../platform/real-path.ts';

const EXTENSIONS = [...GRAMMARS.values()].flatMap(({ extensions }) => extensions);
export const EXTENSION = new RegExp(String.raw`(\.d)?\.(${EXTENSIONS.join('|')})$`);

const MANIFESTS = new Set(LANGUAGES.map(({ syntax }) => syntax?.modules.packageName?.manifest));

export const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
const joined = (...parts: string[]): string => posix.join('.', ...parts).replace(/^\.\/?$|\/$/, '');

export const isManifest = (path: string): boolean => MANIFESTS.has(nameOf(path));

/** Files of the same syntax can import one another. */
export function syntaxOfFile(path: string): Syntax | undefined {
  const grammar = grammarOf(path);
  return grammar === undefined ? undefined : syntaxOf(grammar);
}

/** Turns what an import says into a module: a folder, or a file's path without its extension. */
export class Modules {
  /** A folder without an index file maps to no file. */
  private readonly files = new Map<string, string | undefined>();
  private readonly byName = new Map<string, string[]>();
  private readonly packages = new Map<string, string>();
  private readonly resolved = new Map<string, string | undefined>();

  private readonly rules: ModuleRules;

  constructor(syntax: Syntax, root: string, paths: readonly string[]) {
    this.rules = syntax.modules;
    const { packageName, index, importsFoldersOnly } = this.rules;
    for (const path of paths) {
      const name = nameOf(path) === packageName?.manifest && packageName.read(readText(`${root}/${path}`) ?? '');
      if (name) this.packages.set(name, folderOf(path));
      if (syntaxOfFile(path) !== syntax) continue;
      const stem = path.replace(EXTENSION, '');
      if (!importsFoldersOnly) this.add(stem, path);
      this.add(folderOf(path), index?.test(stem) ? path : undefined);
    }
  }

  fileOf(module: string): string | undefined {
    return this.files.get(module);
  }

  /** `undefined` for what is not in the project. */
  resolve(written: string, importer: string): string | undefined {
    const key = `${this.rules.candidates ? importer : folderOf(importer)}\0${written}`;
    if (!this.resolved.has(key)) this.resolved.set(key, this.find(written, importer));
    return this.resolved.get(key);
  }

  private add(module: string, file?: string): void {
    if (!this.files.has(module)) {
      const namesakes = this.byName.get(nameOf(module));
      if (namesakes) namesakes.push(module);
      else this.byName.set(nameOf(module), [module]);
    }
    // Source wins over its declarations.
    const known = this.files.get(module);
    this.files.set(module, !known || /\.(d\.[cm]?ts|pyi)$/.test(known) ? (file ?? known) : known);
  }

  private find(written: string, importer: string): string | undefined {
    const { rules } = this;
    const folder = folderOf(importer);
    const first = (...modules: string[]): string | undefined => modules.find((module) => this.files.has(module));
    const path = rules.writesExtensions ? written.replace(EXTENSION, '') : written;
    if (path.startsWith('.')) return first(joined(folder, path));

    const segments = path.split('/');
    for (let length = segments.length; length > 0; length--) {
      const home = this.packages.get(segments.slice(0, length).join('/'));
      const rest = segments.slice(length).join('/');
      if (home === undefined) continue;
      return rules.importsFoldersOnly
        ? first(joined(home, rest))
        : first(joined(home, 'src', rest), joined(home, rest));
    }
    if (rules.candidates) return first(...rules.candidates(segments, importer).map((module) => joined(module)));
    // A longer name may start at a source root or an alias.
    if (segments.length === 1 && rules.bareNamesAreForeign) return undefined;
    return this.nearest(path.replace(/^([@~#]|\$lib)\/|^#/, ''), folder);
  }

  private nearest(ending: string, folder: string): string | undefined {
    let [best, closeness] = [undefined as string | undefined, -1];
    for (const module of this.byName.get(nameOf(ending)) ?? []) {
      if (module !== ending && !module.endsWith(`/${ending}`)) continue;
      if (this.rules.rootsAreNoPackages && this.files.get(module.slice(0, -ending.length - 1))) continue;
      let shared = 0;
      while (shared < folder.length && folder[shared] === module[shared]) shared++;
      if (shared > closeness) [best, closeness] = [module, shared];
    }
    return best;
  }
}
