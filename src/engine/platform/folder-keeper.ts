import { existsSync, type FSWatcher, mkdirSync, watch } from 'node:fs';
import { join } from 'node:path';

/** Whatever deletes one file is usually about to delete the rest. */
const SETTLE_MS = 50;
/** It may also delete what is being mended. */
const ATTEMPTS = 10;

export interface KeeperTargets {
  /** Makes the folders above it again, if they are the caller's. */
  prepare?(): void;
  /** Makes the files again. */
  mend(): Promise<unknown>;
  /** They could not be mended. */
  lost(): void;
}

/** Keeps the sockets and scripts of a private folder in place, against a cleaner of temporary files or an `rm`. */
export class FolderKeeper {
  private readonly vital: string[];
  private watcher?: FSWatcher;
  private timer?: NodeJS.Timeout;
  private mending?: Promise<void>;
  private failures = 0;
  private disposed = false;

  /** It keeps those of `names` that are there now. */
  constructor(
    private readonly folder: string,
    names: readonly string[],
    private readonly targets: KeeperTargets,
  ) {
    this.vital = names.map((name) => join(folder, name)).filter((path) => existsSync(path));
    this.watch();
  }

  /** A watch sees nothing of a folder above its own, so callers look too. */
  check(): void {
    if (this.disposed || this.mending || this.vital.every((path) => existsSync(path))) return;
    this.mending = this.mend().then(
      () => this.mended(true),
      () => this.mended(false),
    );
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    await this.mending;
    clearTimeout(this.timer);
    this.watcher?.close();
  }

  private mended(succeeded: boolean): void {
    this.mending = undefined;
    this.failures = succeeded ? 0 : this.failures + 1;
    if (this.failures < ATTEMPTS) this.checkSoon();
    else if (this.failures === ATTEMPTS) this.targets.lost();
  }

  private async mend(): Promise<void> {
    this.targets.prepare?.();
    // The folders above it are not ours to make: one may have been a link.
    if (!existsSync(this.folder)) mkdirSync(this.folder, { mode: 0o700 });
    await this.targets.mend();
    this.watch();
  }

  private checkSoon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.check(), SETTLE_MS);
  }

  private watch(): void {
    this.watcher?.close();
    try {
      this.watcher = watch(this.folder, () => this.checkSoon()).on('error', () => this.checkSoon());
    } catch {
      // The system has no watches left. The next `check` finds what this would have.
    }
  }
}
