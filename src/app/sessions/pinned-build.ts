import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { namesIn, readText } from '../../engine/platform/files.ts';
import { installedPath } from '../../engine/platform/install.ts';

/** A reflection may still be running from a copy whose session has ended. */
const KEEP_MS = 24 * 60 * 60 * 1000;

const buildsFolder = (home: string): string => join(home, 'builds');

/**
 * A session loads its code as it needs it, for days, and an upgrade replaces the installed files. So it runs from a copy
 * under the home, made once for each build. Returns that copy's folder.
 */
export function pinBuild(home: string): string {
  const root = installedPath('.');
  if (dirname(root) === buildsFolder(home)) return root;
  const { ino, ctimeMs } = statSync(join(root, 'dist/main.cjs'));
  const pinned = join(buildsFolder(home), `${Math.round(ctimeMs)}-${ino}`);
  if (existsSync(pinned)) return pinned;

  mkdirSync(buildsFolder(home), { recursive: true });
  const draft = mkdtempSync(`${pinned}.`);
  copyFileSync(join(root, 'package.json'), join(draft, 'package.json'));
  for (const part of ['bin', 'dist', 'themes']) copyCode(join(root, part), join(draft, part));
  linkPackages(root, draft);
  try {
    renameSync(draft, pinned);
  } catch (error) {
    rmSync(draft, { recursive: true });
    // Another client may have been quicker.
    if (!existsSync(pinned)) throw error;
  }
  return pinned;
}

/** A first launch waits for these hundreds of files, over which `cpSync` takes half as long again. */
function copyCode(from: string, to: string): void {
  mkdirSync(to);
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const copy = entry.isDirectory() ? copyCode : copyFileSync;
    if (!entry.name.endsWith('.map')) copy(join(from, entry.name), join(to, entry.name));
  }
}

/** The native packages are too large to copy. Each package manager puts them somewhere else. */
function linkPackages(root: string, copy: string): void {
  const { dependencies } = JSON.parse(readText(join(root, 'package.json')) ?? '') as { dependencies: object };
  const { resolve } = createRequire(join(root, 'package.json'));
  for (const name of Object.keys(dependencies)) {
    const installed = resolve
      .paths(name)
      ?.map((folder) => join(folder, name))
      .find(existsSync);
    const link = join(copy, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    if (installed) symlinkSync(installed, link);
  }
}

/** Removes the copies that are a day old and not `inUse`. */
export function dropOldBuilds(home: string, inUse: readonly string[]): void {
  for (const build of namesIn(buildsFolder(home)).map((name) => join(buildsFolder(home), name))) {
    const madeAt = statSync(build, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (!inUse.includes(build) && Date.now() - madeAt > KEEP_MS) rmSync(build, { recursive: true, force: true });
  }
}
