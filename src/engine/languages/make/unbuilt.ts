import { statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { depfilesIn, notCompiled } from '../depfiles.ts';
import type { FinishedRun } from '../language.ts';
import { readMakefile } from './recipes.ts';

/**
 * A makefile may choose its sources in any way and print nothing, but a file in a fresh copy shows by its access time
 * whether anything has read it. Where the makefile itself does not, the disk keeps no such times, and nothing is known.
 */
function neverOpened(files: readonly string[], { check, project }: FinishedRun, copy: string): string[] {
  const folder = project.at(check.directory ?? '');
  const statsOf = (path: string) => statSync(join(copy, path), { throwIfNoEntry: false });
  const started = statsOf(join(folder.directory, readMakefile(folder)?.file ?? 'Makefile'));
  return files.filter((file) => {
    const source = statsOf(relative(project.root, file));
    if (!source || !started || started.atimeMs <= Math.max(started.mtimeMs, source.mtimeMs)) return false;
    return source.atimeMs <= source.mtimeMs;
  });
}

/** The sources and headers that the targets of a make or CMake check do not take in. */
export function unbuiltByMake(files: readonly string[], run: FinishedRun): string[] {
  const { check, cache, copy } = run;
  const built = /\/(cmake-[\da-f]{8})"/.exec(check.command)?.[1];
  if (built && !copy) {
    const output = join(dirname(cache), built);
    return notCompiled(files, depfilesIn(output, true), output);
  }
  return copy && check.command.startsWith('make ') ? neverOpened(files, run, copy) : [];
}
