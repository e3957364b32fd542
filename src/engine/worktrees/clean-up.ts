import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { listPaths } from '../checkpoints/paths.ts';
import { dropCheckpoints } from '../checkpoints/store.ts';
import { messageOf } from '../platform/errors.ts';
import { commitOf, type Git, gitAt } from '../platform/git.ts';
import { type Env, runProcess } from '../platform/process.ts';
import { locateProject } from '../platform/project.ts';
import { count } from '../platform/text.ts';
import { deleteWorktree, listSubmodules } from './checkout.ts';
import { findIgnoredData } from './ignored-data.ts';
import { changeWorktree, type WorktreeRecord, worktreeFile } from './record.ts';
import { pointHooksBack } from './shared-hooks.ts';
import { operationIn, readUncommitted, workIn } from './status.ts';

/** How many of these commits' ancestors the user's own branches, tags and remotes lack. */
async function countUnlanded(
  git: Git,
  { branch, base, pushed }: WorktreeRecord,
  tips: readonly string[],
): Promise<number> {
  const target = base && (await commitOf(git, `refs/heads/${base}`));
  const safe = target ? [target] : [`--exclude=${branch}`, '--branches', '--remotes'];
  const published = pushed ? [pushed.commit] : [];
  return Number(await git(['rev-list', '--count', ...tips, '--not', ...safe, ...published]));
}

/** A worktree's submodules are clones of its own, so their commits, stashes and ignored files go with it. */
async function whySubmodulesStay(root: string, origin: string, env: Env, since: number): Promise<string | undefined> {
  for (const { path } of await listSubmodules(root, env)) {
    const [own, users] = [join(root, path), join(origin, path)];
    if (!existsSync(join(own, '.git'))) continue;
    const git = gitAt(own, env);
    const commits = (await git(['rev-list', '--all', '--not', '--remotes', '--tags'])).split('\n').filter(Boolean);
    const check = { input: commits.join('\n') };
    const answers = existsSync(join(users, '.git'))
      ? await gitAt(users, env)(['cat-file', '--batch-check'], check)
      : 'missing';
    if (commits.length > 0 && /missing$/m.test(answers)) return `commits in the submodule ${path}`;
    const data = findIgnoredData(own, env, (await readUncommitted(git)).ignored, ({ ctimeMs }) => ctimeMs > since);
    const why =
      data.length > 0 ? `ignored files in the submodule ${path}` : await whySubmodulesStay(own, users, env, since);
    if (why) return why;
  }
  return undefined;
}

/** What would be lost with a worktree, or `undefined` once git confirms that nothing would. Any doubt throws. */
async function unlandedIn(record: WorktreeRecord, env: Env): Promise<string | undefined> {
  const { root, origin, branch, carried, readyAt } = record;
  const there = existsSync(root);
  const git = gitAt(there ? root : origin, env);
  const tips = [there ? await git(['rev-parse', 'HEAD']) : '', await commitOf(git, `refs/heads/${branch}`)].filter(
    Boolean,
  );
  const commits = tips.length > 0 ? await countUnlanded(git, record, tips) : 0;
  if (!there) return commits > 0 ? `${count(commits, 'commit')} on ${branch}` : undefined;
  const status = await readUncommitted(git);
  const work = workIn(status, carried);
  // The time of the last change also tells of a file that was moved here.
  const data = findIgnoredData(root, env, [...status.ignored, ...carried], ({ ctimeMs }) => ctimeMs > readyAt + 1);
  const operation = operationIn(locateProject(root).gitDir ?? '');
  const found = [
    commits > 0 && `${count(commits, 'commit')} that ${record.base ?? 'no branch'} ${record.base ? 'lacks' : 'has'}`,
    work.length > 0 && `uncommitted changes to ${listPaths(work)}`,
    data.length > 0 && `files that no commit would hold: ${listPaths(data)}`,
    operation && `an unfinished ${operation}`,
    await whySubmodulesStay(root, origin, env, readyAt + 1),
  ];
  return found.filter(Boolean).join('; ') || undefined;
}

async function sizeOf(root: string, env: Env): Promise<number> {
  const { stdout } = await runProcess(['du', '-sk', root], { cwd: '/', env });
  return (Number.parseInt(stdout.toString(), 10) || 0) * 1024;
}

/** Deletes a worktree and its branch, whatever they hold. Returns the branch's last commit, if it had one. */
export async function discardWorktree(home: string, record: WorktreeRecord, env: Env): Promise<string> {
  const { root, origin, branch, pushed } = record;
  const repository = [root, origin]
    .filter((path) => existsSync(path))
    .map(locateProject)
    .find(({ commonDir }) => commonDir && existsSync(commonDir));
  const git = repository?.commonDir ? gitAt(repository.commonDir, env, undefined, repository.commonDir) : undefined;
  const tip = git ? await commitOf(git, `refs/heads/${branch}`) : '';
  if (existsSync(origin)) await pointHooksBack(root, origin, env);
  if (repository) await deleteWorktree(repository, root);
  else rmSync(root, { recursive: true, force: true });
  // Git refuses if the user has the branch checked out. One with a pull request stays for the next round.
  if (git && tip && !pushed) await git(['branch', '--quiet', '--delete', '--force', branch ?? ''], { accept: [0, 1] });
  await dropCheckpoints(home, root);
  worktreeFile(home, root).remove();
  return tip;
}

/** Removes a worktree if nothing would be lost with it, unless the agent made it. Otherwise notes why it stays, and returns that. */
export async function removeIfLanded(home: string, record: WorktreeRecord, env: Env): Promise<WorktreeRecord['kept']> {
  const why = await unlandedIn(record, env).catch(
    (error) => `work that git could not account for (${messageOf(error)})`,
  );
  if (!why && record.agentsOwn) return void worktreeFile(home, record.root).remove();
  if (!why) return void (await discardWorktree(home, record, env));
  const kept = { why, bytes: await sizeOf(record.root, env) };
  changeWorktree(home, record, { kept });
  return kept;
}
