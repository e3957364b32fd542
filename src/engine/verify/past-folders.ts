import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { mirror } from './ignored-folders.ts';
import { type Start, type Surroundings, samePackages } from './surroundings.ts';

/** An installed program names its interpreter by full path, which would lead back to today's packages. */
const LAUNCHER = /(?:^|\/)\.?bin\/[^/]+$/;
const MAX_LAUNCHER_BYTES = 20_000;
/** A file's time may lag the clock by this much. */
const CLOCK_TICK_MS = 10;

export interface PastFolders {
  /** The ignored folders that the copy must not take from the project as it is now. */
  readonly settled: ReadonlySet<string>;
  /** False if something that a check may read has changed since, and is lost as it was. */
  readonly exact: boolean;
}

/** Puts the ignored folders of `start` into a copy of the project at `root`. Unchanged packages are left to be lent. */
export async function restoreFolders(
  surroundings: Surroundings,
  start: Start,
  root: string,
  copy: string,
): Promise<PastFolders> {
  const now = await surroundings.now();
  const upgraded = !samePackages(start.folders, now);
  // Output that has appeared since was no part of the start. Without any packages, though, no check would run at all.
  const appeared = now.filter(({ path, packages }) => !packages && !start.folders.some((each) => each.path === path));
  const settled = new Set(appeared.map(({ path }) => path));
  let exact = true;
  for (const folder of start.folders.filter(({ packages }) => upgraded || !packages)) {
    const { path, stamp, packages } = folder;
    const kept = surroundings.keptAt(folder);
    const target = join(copy, path);
    if (!kept) {
      // A large hidden folder of output is a dev server's, which changes all the time and which no check reads.
      const matters = packages || !basename(path).startsWith('.');
      if (matters && !now.some((each) => each.path === path && each.stamp === stamp)) exact = false;
    } else if (existsSync(dirname(target)) && !existsSync(target)) {
      const launchers: string[] = [];
      await mirror(kept, target, {
        links(file, { size }) {
          const launches = packages && LAUNCHER.test(file) && size < MAX_LAUNCHER_BYTES;
          if (launches) launchers.push(join(target, file));
          return packages && !launches;
        },
        goesOn({ mtimeMs }) {
          // A file that was changed in place has changed under its kept link too.
          if (packages && mtimeMs > start.time - CLOCK_TICK_MS) exact = false;
          return true;
        },
      });
      for (const launcher of launchers) pointAtCopy(launcher, root, copy);
      settled.add(path);
    }
  }
  return { settled, exact };
}

function pointAtCopy(launcher: string, root: string, copy: string): void {
  const text = readFileSync(launcher, 'utf8');
  if (text.startsWith('#!') && text.includes(`${root}/`))
    writeFileSync(launcher, text.split(`${root}/`).join(`${copy}/`));
}
