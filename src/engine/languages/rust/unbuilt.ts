import { dirname, join } from 'node:path';
import { depfilesIn, notCompiled } from '../depfiles.ts';
import type { FinishedRun } from '../language.ts';
import { targetOf } from './target.ts';

/** Tests hand such files to the compiler themselves, or read them as text. */
const SAMPLE = /\/tests?\/[^/]+\/|\/(?:fixtures|testdata)\//;

/** A benchmark, a module for another system or behind a feature, a crate outside the workspace, a file with no `mod`. */
export function unbuiltByCargo(files: readonly string[], { check, project, env, copy }: FinishedRun): string[] {
  const folder = project.at(check.directory ?? '');
  const buildsElsewhere =
    env.CARGO_TARGET_DIR ||
    / --(?:profile|target-dir|manifest-path)\b/.test(check.command) ||
    folder.upwards().some((each) => /^(?:target|\w+-dir) *=/m.test(each.read('.cargo/config.toml')));
  if (!check.command.startsWith('cargo ') || copy || buildsElsewhere) return [];
  const target = targetOf(folder, env);
  const depfiles = ['debug', 'release']
    .flatMap((profile) => ['deps', 'examples'].map((kind) => join(target, profile, kind)))
    .flatMap((directory) => depfilesIn(directory, false))
    .sort((a, b) => b.time - a.time);
  const isBuildScript = (file: string): boolean => /\/build(?:\.rs$|\/)/.test(file);
  const sources = files.filter((file) => !isBuildScript(file) && !SAMPLE.test(file.slice(project.root.length)));
  return notCompiled(sources, depfiles, dirname(target));
}
