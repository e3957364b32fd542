import { existsSync, lstatSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { uptime } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { SetupError } from '../../platform/errors.ts';
import { readText } from '../../platform/files.ts';
import type { Git } from '../../platform/git.ts';
import { commitOf, gitAt, onPaths, runGit } from '../../platform/git.ts';
import { readHeadRef } from '../../platform/head.ts';
import { JsonFile } from '../../platform/json-file.ts';
import type { Env } from '../../platform/process.ts';
import { locateProject } from '../../platform/project.ts';
import { changedBetween } from '../status.ts';

/**
 * A git command of a landing's runs on to its end if Reckoner is killed. A power cut ends git too, and may leave its
 * locks and half of a checkout behind. So each such step is noted first, and the next landing puts that right.
 */
export interface Step {
  /** The work tree that git writes in. */
  readonly root: string;
  /** The branch that it moves. */
  readonly ref?: string;
  /** Set if it writes files: HEAD before the step, and the tree that it is checking out. */
  readonly checkout?: { readonly from: string; readonly to: string };
}

interface Noted extends Step {
  readonly time: number;
  readonly pid?: number;
}

/** Git takes the index's lock as it starts. A later lock is somebody else's. */
const LOCKED_WITHIN_MS = 5000;
const PATIENCE_MS = 60_000;
const POLL_MS = 100;
/** A file's time may lag the clock by this much. */
const CLOCK_TICK_MS = 20;

export class Journal {
  private readonly file: JsonFile<Noted>;

  constructor(
    folder: string,
    private readonly env: Env,
  ) {
    this.file = new JsonFile(join(folder, 'step.json'), {
      version: 1,
      isWhole: ({ root }) => typeof root === 'string',
    });
  }

  /** `work` is lent a git that runs in the step's work tree. */
  async during<T>(step: Step, work: (git: Git) => Promise<T>): Promise<T> {
    const noted = { ...step, time: Date.now() };
    await this.file.writeDurably(noted);
    const onStart = (pid: number): void => this.file.write({ ...noted, time: Date.now(), pid });
    try {
      const result = await work((args, options) => gitAt(step.root, this.env)(args, { ...options, onStart }));
      this.file.remove();
      return result;
    } catch (error) {
      // A full disk stops git halfway too. If there is no room to put that right, the note stays.
      await this.recover().catch(() => {});
      throw error;
    }
  }

  /** Takes back what a step that was cut short had written. Returns those files. */
  async recover(): Promise<string[]> {
    const step = this.file.read();
    if (!step) return [];
    let restored: string[] = [];
    if (existsSync(step.root)) {
      await this.outlive(step);
      for (const lock of locksOf(step)) rmSync(lock, { force: true });
      restored = await this.takeBack(step);
    }
    this.file.remove();
    return restored;
  }

  /** Waits for the git of a landing that was killed. */
  private async outlive(step: Noted): Promise<void> {
    for (
      const deadline = Date.now() + PATIENCE_MS;
      mayBeRunning(step) && locksOf(step).length > 0;
      await delay(POLL_MS)
    ) {
      if (Date.now() > deadline)
        throw new SetupError(
          `The git of an earlier landing (process ${step.pid}) still runs. Let it end, and land again.`,
        );
    }
  }

  /** Only a file that is missing, or holds the start or all of what git was writing, is touched. Git has those bytes. */
  private async takeBack({ root, checkout }: Noted): Promise<string[]> {
    const { env } = this;
    const git = gitAt(root, env);
    if (!checkout || (await commitOf(git, 'HEAD')) !== checkout.from || (await commitOf(git, 'MERGE_HEAD'))) return [];
    const { from, to } = checkout;
    const added = new Set(await changedBetween(git, from, to, 'A'));
    const written: string[] = [];
    for (const path of await changedBetween(git, from, to)) {
      const full = join(root, path);
      const stats = isFolder(dirname(full)) ? lstatSync(full, { throwIfNoEntry: false }) : undefined;
      if (stats?.isDirectory()) continue;
      const wanted =
        stats && (await runGit({ cwd: root, env }, ['cat-file', '--filters', `${to}:${path}`]).catch(() => undefined));
      const held = stats && (stats.isSymbolicLink() ? readlinkSync(full, 'buffer') : readFileSync(full));
      if (!held || wanted?.subarray(0, held.length).equals(held)) written.push(path);
    }
    if (written.length === 0) return [];
    await onPaths(git, ['reset', '--quiet', from], written);
    for (const path of written.filter((each) => added.has(each) && isFolder(dirname(join(root, each)))))
      rmSync(join(root, path), { force: true });
    const old = written.filter((path) => !added.has(path));
    // Git declines those that a sparse checkout leaves out.
    await git(['checkout-index', '--force', '--quiet', '--index', '-z', '--stdin'], {
      input: old.map((path) => `${path}\0`).join(''),
      accept: [0, 1],
    });
    return written;
  }
}

function isFolder(path: string): boolean {
  return existsSync(path) && lstatSync(path).isDirectory();
}

/** Ids repeat, so this can only say that it is not. */
function mayBeRunning({ pid, time }: Noted): boolean {
  const bootTime = Date.now() - uptime() * 1000;
  if (!pid || time < bootTime) return false;
  try {
    process.kill(pid, 0);
    // In a container, nothing may clear away a process that has ended.
    return !/\) Z /.test(readText(`/proc/${pid}/stat`) ?? '');
  } catch {
    return false;
  }
}

/** The locks that a step's git took. A ref is locked for an instant, but a person's commit holds the index while they write. */
function locksOf({ root, ref, time }: Noted): string[] {
  const { gitDir = '', commonDir = '' } = locateProject(root);
  const index = join(gitDir, 'index.lock');
  const own = ['HEAD', 'ORIG_HEAD', 'AUTO_MERGE'].map((name) => join(gitDir, `${name}.lock`));
  const shared = [ref ?? readHeadRef(gitDir) ?? 'HEAD', 'reftable/tables.list'].map((name) =>
    join(commonDir, `${name}.lock`),
  );
  return [index, ...own, ...shared].filter((path) => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    const after = stats ? (stats.birthtimeMs || stats.mtimeMs) - time : -Infinity;
    return after > -CLOCK_TICK_MS && (path !== index || after < LOCKED_WITHIN_MS);
  });
}
