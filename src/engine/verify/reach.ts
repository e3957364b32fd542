import { readFile, stat } from 'node:fs/promises';
import { join, posix } from 'node:path';
import type { Package } from '../languages/loading.ts';
import { COMMANDS, EVERYTHING, type Loading } from '../languages/loading.ts';
import { isWithin } from '../platform/real-path.ts';
import { Namesakes } from './namesakes.ts';
import { mayBeScript, SOURCE } from './paths.ts';

/** Larger files are bundles or data. */
const MAX_FILE_BYTES = 2_000_000;

/** The start of a path that a bundler's settings replace, such as `@/` or `$lib/`. */
const ALIAS = /^(?:[@~$][^/]*\/|#)/;

const folderOf = (path: string): string => posix.dirname(path).replace(/^\.$/, '');

/** The files that a suite may load, found as far as they are needed. */
export class Reach {
  readonly files = new Set<string>();
  private readonly unread: string[] = [];
  private readonly modules = new Namesakes();
  private readonly folders = new Namesakes();
  private readonly takenFolders = new Set<string>();
  /** The project's own packages, by their name and by their folder. */
  private readonly packages = new Map<string, Package & { readonly folder: string }>();
  private readonly takenPackages = new Set<string>();
  /** The names of other people's packages. */
  private readonly foreign = new Set<string>();

  constructor(
    private readonly root: string,
    private readonly paths: readonly string[],
    private readonly loading: Loading,
  ) {
    const folders = new Set<string>();
    for (const path of paths) {
      if (SOURCE.test(path) || mayBeScript(path)) this.modules.add(path, path);
      if (posix.parse(path).name === loading.index) this.modules.add(folderOf(path), path);
      for (let folder = folderOf(path); folder && !folders.has(folder); folder = folderOf(folder)) folders.add(folder);
    }
    for (const folder of folders) this.folders.add(folder, folder);
  }

  async readPackages(): Promise<void> {
    const { manifest } = this.loading;
    for (const path of this.paths) {
      if (posix.basename(path) !== manifest?.name) continue;
      const found = { ...manifest.read(await this.textOf(path)), folder: folderOf(path) };
      for (const name of found.dependencies ?? []) this.foreign.add(name);
      if (found.name === undefined) this.followAll(found.entries, found.folder);
      else for (const key of [found.name, `./${found.folder}`]) this.packages.set(key, found);
    }
  }

  add(path: string): void {
    if (this.files.has(path)) return;
    this.files.add(path);
    this.unread.push(path);
    if (!this.loading.runsParents || !SOURCE.test(path)) return;
    for (let folder = folderOf(path); folder; folder = folderOf(folder)) {
      for (const index of this.indexesOf(folder)) this.add(index);
    }
  }

  /** Adds what a file in the folder `from` may mean by a mention. */
  follow(written: string, from: string): void {
    if (written === EVERYTHING) for (const path of this.paths) this.files.add(path);
    else if (written === COMMANDS)
      for (const { commands = [], folder } of this.packages.values()) this.followAll(commands, folder);
    else if (written === './*') this.addFolder(from);
    else if (written.endsWith('/*'))
      for (const { item } of this.folders.find(`./${written.slice(0, -2)}`, from)) this.addFolder(item);
    else this.followModule(written, from);
  }

  /** Reads on until `isDone`, the latest file first, so that one test is followed to its end before the next. */
  async spread(isDone: () => boolean): Promise<void> {
    while (!isDone()) {
      const path = this.unread.pop();
      if (path === undefined) return;
      for (const written of new Set(this.loading.mentions(await this.textOf(path))))
        this.follow(written, folderOf(path));
    }
  }

  async textOf(path: string): Promise<string> {
    const full = join(this.root, path);
    const info = await stat(full).catch(() => undefined);
    return info?.isFile() && info.size <= MAX_FILE_BYTES ? readFile(full, 'utf8').catch(() => '') : '';
  }

  private followModule(written: string, from: string): void {
    const isRelative = written.startsWith('.');
    const [name = ''] = isRelative ? [] : (/^(?:@[^/]*\/)?[^/]*/.exec(written) ?? []);
    const own = this.packages.get(isRelative ? `./${posix.join(from, written).replace(/^\.\/?$|\/$/, '')}` : name);
    if (own && !this.takenPackages.has(own.folder)) {
      this.takenPackages.add(own.folder);
      this.followAll(own.entries, own.folder);
    }
    if (own && name && name !== written) this.followAll([written.slice(name.length + 1)], own.folder);
    if (this.foreign.has(name)) return;
    for (const { item, root } of this.modules.find(written.replace(ALIAS, ''), from)) {
      // `import json` does not mean `app/json.py` where `app` is a package.
      const isInside = this.loading.runsParents && root !== from && this.indexesOf(root).length > 0;
      if (!isInside || written.endsWith(posix.basename(item))) this.add(item);
    }
  }

  private followAll(entries: readonly string[], folder: string): void {
    for (const entry of entries) this.follow(`./${entry.replace(/\/\*.*/, '/*')}`, folder);
  }

  private indexesOf(folder: string): string[] {
    return folder ? this.modules.at(folder).filter((path) => folderOf(path) === folder) : [];
  }

  /** The project's root stands only for the files directly in it. */
  private addFolder(folder: string): void {
    if (this.takenFolders.has(folder)) return;
    this.takenFolders.add(folder);
    for (const path of this.paths) {
      if (SOURCE.test(path) && (folder ? isWithin(path, folder) : !path.includes('/'))) this.add(path);
    }
  }
}
