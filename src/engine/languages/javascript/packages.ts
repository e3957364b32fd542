import { mkdir, readdir, realpath, symlink } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { isWithin } from '../../platform/real-path.ts';
import type { PackageLoan } from '../language.ts';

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
