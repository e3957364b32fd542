import { cpSync, existsSync, mkdirSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../platform/errors.ts';
import { commitOf, type Git, gitAt } from '../platform/git.ts';
import type { Env } from '../platform/process.ts';
import { locateProject } from '../platform/project.ts';
import { mergeTrees } from './merge.ts';
import type { WorktreeRecord } from './record.ts';
import { changedBetween, readUncommitted, workIn } from './status.ts';

/** How a worktree stands to its base and to the others, with its uncommitted work counted in. */
export interface Standing {
  /** In commits. */
  readonly ahead: number;
  readonly behind: number;
  readonly uncommitted: number;
  /** The files that its landing would change. */
  readonly files: readonly string[];
  /** The files in which it would conflict with its base. */
  readonly conflicts: readonly string[];
  /** The same for other worktrees with that base, by their roots. */
  readonly clashes: ReadonlyMap<string, readonly string[]>;
}

/** These commits last only as long as the forecast. */
const NOBODY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((who) => [
    [`GIT_${who}_NAME`, 'Reckoner'],
    [`GIT_${who}_EMAIL`, 'reckoner@localhost'],
  ]),
);

interface Trial {
  readonly record: WorktreeRecord;
  readonly git: Git;
  /** A commit of its files as they are on disk. */
  readonly work: string;
  readonly commonDir: string;
  readonly standing: Standing & { readonly clashes: Map<string, readonly string[]> };
}

async function tryAgainstBase(record: WorktreeRecord, ref: string, env: Env, scratch: string): Promise<Trial> {
  const { gitDir = '', commonDir = '' } = locateProject(record.root);
  const plain = gitAt(record.root, env);
  const index = join(await mkdtemp(join(scratch, 'index-')), 'index');
  const objects = {
    GIT_OBJECT_DIRECTORY: join(scratch, 'objects'),
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(commonDir, 'objects')),
  };
  const git: Git = (args, options) =>
    plain(['-c', 'core.splitIndex=false', ...args], {
      ...options,
      env: { ...objects, ...NOBODY, GIT_INDEX_FILE: index },
    });
  const [head, base, status] = await Promise.all([
    commitOf(plain, 'HEAD'),
    commitOf(plain, ref),
    readUncommitted(plain),
  ]);
  if (!base)
    throw new Error(record.base ? `the branch ${record.base} is gone` : 'it did not start from a branch of yours');
  const paths = workIn(status, record.carried).filter((path) => !path.endsWith('/'));
  let work = head;
  if (paths.length > 0) {
    // Git goes by the index's own time to tell which files may have changed within the same second.
    cpSync(join(gitDir, 'index'), index, { preserveTimestamps: true });
    await git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], {
      input: paths.map((path) => `${path}\0`).join(''),
    });
    const merging = await commitOf(plain, 'MERGE_HEAD');
    const parents = [head, merging].filter(Boolean).flatMap((parent) => ['-p', parent]);
    work = await git(['commit-tree', ...parents, '-m', 'forecast', await git(['write-tree'])]);
  }
  const [counts, { tree, conflicts }] = await Promise.all([
    plain(['rev-list', '--left-right', '--count', `${base}...${head}`]),
    mergeTrees(git, base, work),
  ]);
  const [behind = 0, ahead = 0] = counts.split('\t').map(Number);
  const carried = new Set(record.carried);
  const files = (await changedBetween(git, base, tree)).filter((path) => !carried.has(path));
  return {
    record,
    git,
    work,
    commonDir,
    standing: { ahead, behind, uncommitted: paths.length, files, conflicts, clashes: new Map() },
  };
}

/** Lends a folder for git's objects, so that a forecast writes nothing in any repository. */
async function withScratch<T>(work: (scratch: string) => Promise<T>): Promise<T> {
  const scratch = await mkdtemp(join(tmpdir(), 'reckoner-forecast-'));
  try {
    mkdirSync(join(scratch, 'objects'));
    return await work(scratch);
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** The files that landing a worktree on `ref` would change. */
export function filesToLand(record: WorktreeRecord, ref: string, env: Env): Promise<readonly string[]> {
  return withScratch(async (scratch) => (await tryAgainstBase(record, ref, env, scratch)).standing.files);
}

/** The standing of each worktree by its root, or why it has none. */
export function forecast(records: readonly WorktreeRecord[], env: Env): Promise<Map<string, Standing | string>> {
  const found = new Map<string, Standing | string>();
  const trials: Trial[] = [];
  return withScratch(async (scratch) => {
    await Promise.all(
      records.map(async (record) => {
        try {
          if (!existsSync(record.root)) throw new Error('its folder is gone');
          const trial = await tryAgainstBase(record, `refs/heads/${record.base}`, env, scratch);
          trials.push(trial);
          found.set(record.root, trial.standing);
        } catch (error) {
          found.set(record.root, messageOf(error));
        }
      }),
    );
    for (const [at, one] of trials.entries()) {
      const files = new Set(one.standing.files);
      const rivals = trials
        .slice(at + 1)
        .filter(
          (other) =>
            other.commonDir === one.commonDir &&
            other.record.base === one.record.base &&
            other.standing.files.some((path) => files.has(path)),
        );
      await Promise.all(
        rivals.map(async (other) => {
          const { conflicts } = await mergeTrees(one.git, one.work, other.work);
          if (conflicts.length === 0) return;
          one.standing.clashes.set(other.record.root, conflicts);
          other.standing.clashes.set(one.record.root, conflicts);
        }),
      );
    }
    return found;
  });
}
