import { readFile, stat } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { EVERYTHING, type Loading } from '../languages/loading.ts';
import { isWithin } from '../platform/real-path.ts';
import { Namesakes } from './namesakes.ts';
import { SOURCE } from './paths.ts';

/** Larger files are bundles or data. */
const MAX_FILE_BYTES = 2_000_000;

const folderOf = (path: string): string => posix.dirname(path).replace(/^\.$/, '');

/** The files that a suite may load, found as far as they are needed. */
export class Reach {
  readonly files = new Set<string>();
  private readonly unread: string[] = [];
  private readonly modules = new Namesakes<string>();
  private readonly folders = new Namesakes<string>();
  private readonly takenFolders = new Set<string>();
  /** What comes with each package, by its name and by its folder. */
  private readonly packages = new Map<string, { readonly folder: string; readonly entries: readonly string[] }>();

  constructor(
    private readonly root: string,
    private readonly paths: readonly string[],
    private readonly loading: Loading,
  ) {
    const folders = new Set<string>();
    for (const path of paths) {
      if (SOURCE.test(path) || !posix.extname(path)) this.modules.add(path, path);
      if (posix.parse(path).name === loading.index) this.modules.add(folderOf(path), path);
      for (let folder = folderOf(path); folder && !folders.has(folder); folder = folderOf(folder)) folders.add(folder);
    }
    for (const folder of folders) this.folders.add(folder, folder);
  }

  async readPackages(): Promise<void> {
    const { manifest } = this.loading;
    for (const path of this.paths) {
      if (posix.basename(path) !== manifest?.name) continue;
      const { name, entries } = manifest.read(await this.textOf(path));
      const folder = folderOf(path);
      if (name === undefined) for (const entry of entries) this.follow(posix.join(folder, entry), folder);
      else for (const key of [name, `./${folder}`]) this.packages.set(key, { folder, entries });
    }
  }

  add(path: string): void {
    if (this.files.has(path)) return;
    this.files.add(path);
    this.unread.push(path);
    if (!this.loading.runsParents || !SOURCE.test(path)) return;
    for (let folder = folderOf(path); folder; folder = folderOf(folder)) {
      for (const index of this.modules.find(`./${folder}`, '')) if (folderOf(index) === folder) this.add(index);
    }
  }

  follow(written: string, from: string): void {
    if (written === EVERYTHING) for (const path of this.paths) this.files.add(path);
    if (written.endsWith('/*')) {
      const named = written.slice(0, -2);
      for (const folder of named === '.' ? [from] : this.folders.find(named, from)) this.addFolder(folder);
      return;
    }
    for (const path of this.modules.find(written, from)) this.add(path);
    const key = written.startsWith('.')
      ? `./${posix.join(from, written).replace(/^\.\/?$|\/$/, '')}`
      : /^(?:@[^/]*\/)?[^/]*/.exec(written)?.[0];
    const found = this.packages.get(key ?? '');
    this.packages.delete(key ?? '');
    for (const entry of found?.entries ?? []) this.follow(`./${entry.replace(/\/\*.*/, '/*')}`, found?.folder ?? '');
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

  /** The project's root stands only for the files directly in it. */
  private addFolder(folder: string): void {
    if (this.takenFolders.has(folder)) return;
    this.takenFolders.add(folder);
    for (const path of this.paths) {
      if (SOURCE.test(path) && (folder ? isWithin(path, folder) : !path.includes('/'))) this.add(path);
    }
  }
}
