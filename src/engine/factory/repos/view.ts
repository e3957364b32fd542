import { lstatSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';

// Git keeps one stash for all worktrees, among refs that no task may write. But agents stash, and so do commit hooks
// such as lint-staged. So a task's git is shown a view of the bare clone: a folder of links to it, in which the top of
// `refs` and the reflogs lead into the task's own git directory. The view itself, with its config, stays read-only.

const SHARED = ['HEAD', 'config', 'info', 'lfs', 'objects', 'packed-refs', 'worktrees'];
const SHARED_REFS = ['heads', 'remotes', 'tags', 'reckoner'];

function link(target: string, path: string): void {
  if (!lstatSync(path, { throwIfNoEntry: false })) symlinkSync(target, path);
}

/** Makes `view` a view of the bare `clone` for the worktree that has `gitDir`. It is safe to repeat. */
export function createView(view: string, clone: string, gitDir: string): void {
  mkdirSync(view, { recursive: true });
  mkdirSync(join(clone, 'lfs'), { recursive: true });
  for (const name of SHARED) link(join(clone, name), join(view, name));
  for (const name of ['refs', 'logs']) {
    const own = join(gitDir, `own-${name}`);
    // The task may have put a link in its place.
    if (!lstatSync(own, { throwIfNoEntry: false })?.isDirectory()) rmSync(own, { force: true });
    mkdirSync(own, { recursive: true });
    link(own, join(view, name));
  }
  for (const name of SHARED_REFS) link(join(clone, 'refs', name), join(gitDir, 'own-refs', name));
}
