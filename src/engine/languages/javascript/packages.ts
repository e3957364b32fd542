import { mkdir, readdir, realpath, symlink } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { isWithin } from '../../platform/real-path.ts';
import type { Folder } from '../folder.ts';
import type { PackageLoan } from '../language.ts';
import { scriptsOf } from './scripts.ts';

/** One link a package, so that caches land in the copy, and the workspace's own packages resolve inside it. */
export async function linkPackages(loan: PackageLoan): Promise<void> {
  const { from, to, root, copy } = loan;
  await mkdir(to);
  const all = await readdir(from, { withFileTypes: true });
  const entries = all.filter(({ name }) => !/^\.(?:cache|tmp|vite)/.test(name));
  await Promise.all(
    entries.map(async (entry) => {
      const source = join(from, entry.name);
      const link = join(to, entry.name);
      if (entry.isDirectory() && entry.name.startsWith('@')) return linkPackages({ ...loan, from: source, to: link });
      const target = entry.isSymbolicLink() ? await realpath(source).catch(() => source) : source;
      const inner = relative(root, target);
      const isOwn = isWithin(target, root) && !inner.split('/').includes('node_modules');
      await symlink(isOwn ? join(copy, inner) : target, link);
    }),
  );
}

/** A worktree has the user's hooks already. */
const ONLY_HOOKS = /^(?:npx |is-ci \|\| )?(?:husky|simple-git-hooks|lefthook)(?: install)?(?: \|\| true)?$/;

/** Runs the scripts that follow an install, which may generate code that the checks need. */
export function installScripts(folder: Folder): string | undefined {
  const scripts = scriptsOf(folder);
  const due = ['postinstall', 'prepare'].filter((name) => scripts[name] && !ONLY_HOOKS.test(scripts[name]));
  return due.map((name) => `npm run ${name}`).join(' && ') || undefined;
}
