import { posix } from 'node:path';
import { COMMANDS, EVERYTHING } from '../languages/loading.ts';
import { folderOf, isWithin } from '../platform/real-path.ts';
import { SOURCE } from './paths.ts';
import type { SourceIndex } from './source-index.ts';

/** The start of a path that a bundler's settings replace, such as `@/` or `$lib/`. */
const ALIAS = /^(?:[@~$][^/]*\/|#)/;

/** The files that a suite may load, found as far as they are needed. */
export class Reach {
  readonly files = new Set<string>();
  private readonly unread: string[] = [];
  private readonly takenFolders = new Set<string>();
  private readonly takenPackages = new Set<string>();

  /** `asRun` gives what the suite's runner keeps of a file's text. */
  constructor(
    private readonly index: SourceIndex,
    private readonly asRun = (text: string): string => text,
  ) {
    for (const { name, entries, folder } of index.packages) if (name === undefined) this.followAll(entries, folder);
  }

  add(path: string): void {
    if (this.files.has(path)) return;
    this.files.add(path);
    this.unread.push(path);
    if (!this.index.loading.runsParents || !SOURCE.test(path)) return;
    for (let folder = folderOf(path); folder; folder = folderOf(folder)) {
      for (const index of this.indexesOf(folder)) this.add(index);
    }
  }

  /** Adds what a file in the folder `from` may mean by a mention. */
  follow(written: string, from: string): void {
    if (written === EVERYTHING) for (const path of this.index.paths) this.files.add(path);
    else if (written === COMMANDS)
      for (const { commands = [], folder } of this.index.packages) this.followAll(commands, folder);
    else if (written === './*') this.addFolder(from);
    else if (written.endsWith('/*'))
      for (const { item } of this.index.folders.find(`./${written.slice(0, -2)}`, from)) this.addFolder(item);
    else this.followModule(written, from);
  }

  /** Reads on until `isDone`, the latest file first, so that one test is followed to its end before the next. */
  async spread(isDone: () => boolean): Promise<void> {
    while (!isDone()) {
      const path = this.unread.pop();
      if (path === undefined) return;
      const text = this.asRun(await this.index.textOf(path));
      for (const written of new Set(this.index.loading.mentions(text))) this.follow(written, folderOf(path));
    }
  }

  private followModule(written: string, from: string): void {
    const isRelative = written.startsWith('.');
    const [name = ''] = isRelative ? [] : (/^(?:@[^/]*\/)?[^/]*/.exec(written) ?? []);
    const own = this.index.named.get(isRelative ? `./${posix.join(from, written).replace(/^\.\/?$|\/$/, '')}` : name);
    if (own && !this.takenPackages.has(own.folder)) {
      this.takenPackages.add(own.folder);
      this.followAll(own.entries, own.folder);
    }
    if (own && name && name !== written) this.followAll([written.slice(name.length + 1)], own.folder);
    if (this.index.foreign.has(name)) return;
    for (const { item, root } of this.index.modules.find(written.replace(ALIAS, ''), from)) {
      // `import json` does not mean `app/json.py` where `app` is a package.
      const isInside = this.index.loading.runsParents && root !== from && this.indexesOf(root).length > 0;
      if (!isInside || written.endsWith(posix.basename(item))) this.add(item);
    }
  }

  private followAll(entries: readonly string[], folder: string): void {
    for (const entry of entries) this.follow(`./${entry.replace(/\/\*.*/, '/*')}`, folder);
  }

  private indexesOf(folder: string): string[] {
    return folder ? this.index.modules.at(folder).filter((path) => folderOf(path) === folder) : [];
  }

  /** The project's root stands only for the files directly in it. */
  private addFolder(folder: string): void {
    if (this.takenFolders.has(folder)) return;
    this.takenFolders.add(folder);
    for (const path of this.index.paths) {
      if (SOURCE.test(path) && (folder ? isWithin(path, folder) : !path.includes('/'))) this.add(path);
    }
  }
}
