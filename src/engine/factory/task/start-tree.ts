import { randomUUID } from 'node:crypto';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { joinPaths, splitPaths } from '../../checkpoints/paths.ts';
import type { CheckpointStore } from '../../checkpoints/store.ts';
import { saveTurn } from '../../checkpoints/turns.ts';
import { runGit } from '../../platform/git.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { gitInside } from '../repos/save.ts';
import type { TaskRun } from './task-run.ts';

const GITLINK = '160000';
const ABSENT = '000000';

/** The files that a task changed, by whether its base commit has them. Submodules are left out. */
async function changedPaths({ repo, host, signal }: TaskRun, base: string, tree: string) {
  const bare = { cwd: repo.path, env: host.env, gitDir: repo.path };
  const fields = splitPaths(await runGit(bare, ['diff-tree', '-r', '-z', '--no-renames', base, tree], { signal }));
  const paths = { old: [] as string[], added: [] as string[] };
  for (let at = 0; at < fields.length; at += 2) {
    const mode = fields[at]?.slice(1, 7);
    if (mode !== GITLINK) paths[mode === ABSENT ? 'added' : 'old'].push(fields[at + 1] as string);
  }
  return { old: joinPaths(paths.old), added: joinPaths(paths.added) };
}

/**
 * The checkpoint that a task started from, made afterwards: the files as they are, with those that differ between
 * `tree` and the base commit put back. Taking it beforehand would hold the agent until every file had been hashed.
 */
export async function startTreeOf(
  run: TaskRun,
  workspace: Workspace,
  store: CheckpointStore,
  tree: string,
): Promise<string> {
  const base = run.task.baseCommit ?? '';
  const [now, { old, added }] = await Promise.all([store.snapshot(), changedPaths(run, base, tree)]);
  const scratch = await mkdtemp(join(run.worktree.gitDir, 'start-'));
  const own = await mkdtemp(join(run.log.directory, 'scratch-'));
  const files = join(scratch, 'files');
  try {
    // Checkpoints hold bytes as they are on disk, so the old files go through a real checkout, with its line ends and
    // its filters, which only the sandbox has.
    await mkdir(files);
    const inside = gitInside(run.worktree, workspace);
    const env = { GIT_INDEX_FILE: join(scratch, 'base') };
    await inside(['read-tree', base], { env });
    await inside(['checkout-index', '-z', '--stdin', `--prefix=${files}/`], { env, input: old });

    const options = { cwd: files, env: { GIT_WORK_TREE: files, GIT_INDEX_FILE: join(own, 'index') } };
    const shadow = (args: string[], input?: Buffer) =>
      store.shadow.git(['-c', 'core.splitIndex=false', ...args], { ...options, input });
    await shadow(['read-tree', now.tree]);
    await shadow(['update-index', '--force-remove', '-z', '--stdin'], added);
    await shadow(['update-index', '--add', '--replace', '-z', '--stdin'], old);
    const before = { ...now, tree: (await shadow(['write-tree'])).toString().trim() };
    // An entry in the timeline keeps it from being pruned during the fix rounds.
    const entry = { id: randomUUID(), time: Date.now(), prompt: 'task start', before, after: before };
    await saveTurn(store.shadow.dir, { ...entry, kind: 'manual', files: 0, undoable: false });
    return before.tree;
  } finally {
    for (const folder of [scratch, own]) await rm(folder, { recursive: true, force: true });
  }
}
