import { randomUUID } from 'node:crypto';
import { constants, existsSync } from 'node:fs';
import { copyFile, link, mkdir, readdir, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { foldersOf } from '../languages/registry.ts';
import { writeAtomic } from '../platform/durable.ts';
import { codeOf, ifMissing } from '../platform/errors.ts';
import { readText } from '../platform/files.ts';
import type { GitContext, GitOptions } from '../platform/git.ts';
import { runGit } from '../platform/git.ts';
import { excludeFiles, findIgnored } from '../platform/ignore.ts';
import { withLock } from '../platform/lock.ts';
import type { Workspace } from '../platform/workspace.ts';
import { locateStore, recordIdentity } from './location.ts';
import type { BytePath } from './paths.ts';

/** Switches off every conversion, so that the store holds the bytes that are on disk. */
const RAW_BYTES = '* -text -eol -filter -ident -working-tree-encoding\n';

const CONFIG = `[core]
  splitIndex = true
  looseCompression = 1
  fsync = loose-object
  fsyncMethod = batch
  fileMode = true
  protectNTFS = false
  quotePath = false
[splitIndex]
  sharedIndexExpire = 1.day.ago
`;

/** Reckoner names blobs and writes refs itself, so it cannot follow git's defaults. An older git has no others. */
const FORMATS = { GIT_DEFAULT_HASH: 'sha1', GIT_DEFAULT_REF_FORMAT: 'files' };

/** On macOS git would otherwise compose the accents in a name, which the disk lists as they were written. */
const EXACT_NAMES = ['-c', 'core.ignoreCase=false', '-c', 'core.precomposeUnicode=false'];

/** Installed packages and caches count as ignored even where nothing says so, unless git tracks them. */
const ALWAYS_IGNORED = foldersOf('packages', 'caches')
  .map((name) => `${name}/\n`)
  .join('');

/** Packs on another file system are copied up to this size. A longer history costs more than it saves. */
const MAX_COPIED_BYTES = 256 * 1024 * 1024;

/** A bare repository outside the project, with an index of this process's own. */
export class Shadow {
  readonly dir: string;
  readonly root: string;
  /** Names this user of the store among others. It starts with the process id, which messages show. */
  readonly owner = `${process.pid}-${randomUUID()}`;
  readonly index: string;
  private readonly repository: GitContext;

  constructor(private readonly workspace: Workspace) {
    this.root = workspace.project.root;
    this.dir = locateStore(workspace.home, workspace.project);
    this.index = this.scratch('index');
    this.repository = { cwd: this.root, env: workspace.env, gitDir: this.dir, isolated: true };
  }

  /** A file of this owner's. It is cleared away after a crash. */
  scratch(name: string = randomUUID()): string {
    return join(this.dir, 'live', `${this.owner}.${name}`);
  }

  /** Names are exact in the store, whatever the disk: a rename that changes only case is a change. */
  git(args: readonly string[], { cwd = this.root, ...options }: GitOptions & { cwd?: string } = {}): Promise<Buffer> {
    const env = { GIT_WORK_TREE: this.root, GIT_INDEX_FILE: this.index, ...options.env };
    return runGit({ ...this.repository, cwd }, [...(args[0] === 'check-ignore' ? [] : EXACT_NAMES), ...args], {
      ...options,
      env,
    });
  }

  /** Those of the paths that the project's ignore rules match. */
  findIgnored(paths: readonly BytePath[]): Promise<Set<BytePath>> {
    return findIgnored((args, options) => this.git(args, options), paths, 'latin1');
  }

  /** Runs `work` under the store's lock. */
  locked<T>(work: () => Promise<T>): Promise<T> {
    return withLock(join(this.dir, 'store.lock'), work);
  }

  /** Creates or mends the repository if need be, and refreshes what it takes from the user's. Hold the store's lock. */
  async prepare(): Promise<void> {
    const attributes = join(this.dir, 'info', 'attributes');
    const excludes = await this.excludes();
    const [config, head] = [join(this.dir, 'config'), join(this.dir, 'HEAD')];
    const whole =
      readText(attributes) === RAW_BYTES &&
      readText(config)?.endsWith(CONFIG) &&
      /^ref: .*\n$/.test(readText(head) ?? '');
    if (!whole) {
      // Objects and the timeline stay, so this mends a damaged store as well.
      for (const file of [config, `${config}.lock`, head, `${head}.lock`]) await rm(file, { force: true });
      for (const name of ['info', 'live']) await mkdir(join(this.dir, name), { recursive: true, mode: 0o700 });
      await runGit(this.repository, ['init', '--quiet', '--bare', '--template='], { env: FORMATS });
      await writeFile(config, CONFIG, { flag: 'a' });
      await this.reusePacks();
      await writeAtomic(attributes, RAW_BYTES);
    }
    recordIdentity(this.dir, this.workspace.project);
    const file = join(this.dir, 'info', 'exclude');
    if (readText(file) !== excludes) await writeAtomic(file, excludes);
  }

  private async excludes(): Promise<string> {
    const files = await excludeFiles(this.workspace);
    return [ALWAYS_IGNORED, ...files.map((file) => readText(file) ?? '')].join('\n');
  }

  /** Hard links cost no disk, spare the first checkpoint from storing every file, and outlive the user's `gc`. */
  private async reusePacks(): Promise<void> {
    const { commonDir } = this.workspace.project;
    if (!commonDir || /objectformat\s*=\s*sha256/i.test(readText(join(commonDir, 'config')) ?? '')) return;
    const [from, to] = [join(commonDir, 'objects', 'pack'), join(this.dir, 'objects', 'pack')];
    let copied = 0;
    for (const pack of ((await readdir(from).catch(ifMissing)) ?? []).filter((name) => /^pack-.*\.pack$/.test(name))) {
      const names = [pack, pack.replace(/pack$/, 'idx')];
      if (names.every((name) => existsSync(join(to, name)))) continue;
      const share = (name: string): Promise<void> =>
        link(join(from, name), join(to, name)).catch(async (error) => {
          copied += (await stat(join(from, name))).size;
          if (codeOf(error) === 'EEXIST' || copied > MAX_COPIED_BYTES) throw error;
          await copyFile(join(from, name), join(to, name), constants.COPYFILE_FICLONE);
        });
      try {
        for (const name of names) await share(name);
      } catch {
        // A pack only saves time: its files are stored one by one instead.
        for (const name of names) await rm(join(to, name), { force: true });
      }
    }
  }
}
