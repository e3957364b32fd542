import { constants, existsSync, mkdtempSync, realpathSync } from 'node:fs';
import { cp, lstat, mkdir, readdir, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { Loan } from '../languages/language.ts';
import { LANGUAGES } from '../languages/registry.ts';
import { atDeath } from '../platform/tether.ts';
import type { Workspace } from '../platform/workspace.ts';
import { holdsPackages, isDispensable, mirror } from './ignored-folders.ts';
import type { Trees } from './trees.ts';

/** Ignored folders other than packages, such as generated code, are copied until this much is spent. */
const MAX_COPIED = { files: 10_000, bytes: 200 * 1024 * 1024 };

const MAX_NEIGHBOURS = 200;

export type CopySource = Pick<Trees, 'copyTo' | 'skipped'>;

/** Private temporary space, for reports and for copies of checkpoints. A confined check can write here. */
export class Scratch {
  private made?: string;
  private serial = 0;
  private readonly removals = new Set<Promise<void>>();
  private readonly loans = new Map<string, Promise<void>>();

  constructor(private readonly workspace: Workspace) {}

  get directory(): string {
    if (!this.made || !existsSync(this.made)) {
      this.made = realpathSync(mkdtempSync(join(tmpdir(), 'reckoner-checks-')));
      atDeath(['rm', '-rf', '--', this.made]);
    }
    return this.made;
  }

  /** A path that nothing has used. */
  next(label: string): string {
    return join(this.directory, `${label}-${++this.serial}`);
  }

  /** A copy of `tree` in which checks can run. `restore` may see to ignored folders itself, and says to which. */
  async copy(
    trees: CopySource,
    tree: string,
    restore?: (copy: string) => Promise<ReadonlySet<string>>,
  ): Promise<string> {
    const { project, home } = this.workspace;
    // Some tools treat a path through a hidden folder otherwise, and must treat the copy as they do the project.
    const copy = join(this.next(project.root.includes('/.') ? '.copy' : 'copy'), basename(project.root));
    await mkdir(copy, { recursive: true });
    await trees.copyTo(tree, copy);
    await linkNeighbours(project.root, copy);
    const restored = await restore?.(copy);
    const left = { ...MAX_COPIED };
    const affordable = async (path: string): Promise<boolean> => {
      const stats = await lstat(path);
      left.bytes -= stats.size;
      return left.files-- > 0 && left.bytes > 0 && !stats.isSocket() && !stats.isFIFO();
    };
    for (const path of await trees.skipped()) {
      const from = join(project.root, path);
      const to = join(copy, path);
      if (from === home || restored?.has(path) || isDispensable(from) || existsSync(to) || !existsSync(dirname(to)))
        continue;
      const lend = LANGUAGES.map(({ lendPackages }) => lendPackages?.({ from, to, root: project.root, copy }));
      const lending = lend.filter((each) => each !== undefined);
      if (lending.length > 0) await Promise.all(lending);
      else if (LANGUAGES.some(({ locatesProject }) => locatesProject?.(from)))
        await mirror(from, to, { links: () => true, goesOn: () => true });
      else if (holdsPackages(from)) await symlink(from, to);
      else {
        const options = {
          recursive: true,
          verbatimSymlinks: true,
          preserveTimestamps: true,
          mode: constants.COPYFILE_FICLONE,
        };
        // The check that needs what could not be copied fails on the copy, and is then left undecided.
        await cp(from, to, { ...options, filter: affordable }).catch(() => {});
      }
    }
    return copy;
  }

  /** What cannot be lent is built anew. */
  async take(loan: Loan | undefined): Promise<void> {
    if (!loan) return;
    if (!this.loans.has(loan.to) && !existsSync(loan.to))
      this.loans.set(
        loan.to,
        loan.fill().catch(() => {}),
      );
    await this.loans.get(loan.to);
  }

  /** Removes a copy in the background. */
  discard(copy: string): void {
    const removal = remove(dirname(copy)).finally(() => this.removals.delete(removal));
    this.removals.add(removal);
  }

  async dispose(): Promise<void> {
    await Promise.all(this.removals);
    if (this.made) await remove(this.made);
  }
}

/** Path dependencies and shared settings may lie beside the project. */
export async function linkNeighbours(root: string, copy: string): Promise<void> {
  const names = await readdir(dirname(root)).catch(() => []);
  const free = names.filter((name) => !name.startsWith('.') && !existsSync(join(dirname(copy), name)));
  if (free.length > MAX_NEIGHBOURS) return;
  await Promise.all(free.map((name) => symlink(join(dirname(root), name), join(dirname(copy), name))));
}

/** What cannot be removed is left for the system to clear. */
function remove(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
}
