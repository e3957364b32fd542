import { existsSync } from 'node:fs';
import { cp, mkdir, readdir, symlink } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { parseToml, valueAt } from '../../platform/documents.ts';
import type { Folder } from '../folder.ts';
import type { CheckRun, Loan } from '../language.ts';

const LIBRARY = /^lib.*-([\da-f]{16})\.(?:rlib|rmeta|so|dylib)$/;
const UNIT = /^(.*)-([\da-f]{16})$/;

/** The folder that holds the lockfile of a folder's crate. */
const workspaceOf = (folder: Folder): Folder => folder.upwards().find((each) => each.exists('Cargo.lock')) ?? folder;

/** Where Cargo builds when it runs in this folder of the project itself. */
export function targetOf(folder: Folder, env: CheckRun['env']): string {
  if (env.CARGO_TARGET_DIR) return resolve(folder.root, folder.directory, env.CARGO_TARGET_DIR);
  return join(folder.root, workspaceOf(folder).directory, 'target');
}

/** All copies build here, so that none overwrites the user's own build. */
export const targetForCopies = ({ scratch }: CheckRun): string => join(scratch, 'target');

/** The packages that come from a registry or from git, and so are the same in any copy. */
function dependenciesOf(folder: Folder): Set<string> {
  const packages = [valueAt(parseToml(workspaceOf(folder).read('Cargo.lock')), 'package') ?? []].flat();
  const nameOf = (each: unknown): string => String(valueAt(each, 'name'));
  const own = new Set(packages.filter((each) => !valueAt(each, 'source')).map(nameOf));
  return new Set(packages.map(nameOf).filter((name) => !own.has(name)));
}

/**
 * Libraries are linked, since the compiler replaces them whole. What Cargo and build scripts write in place is copied.
 * The project's own crates are left out: Cargo goes by the age of files, and could take their build for the copy's.
 */
async function lendBuilt(from: string, to: string, names: ReadonlySet<string>): Promise<void> {
  const units = (await readdir(join(from, '.fingerprint'))).filter((unit) => names.has(UNIT.exec(unit)?.[1] ?? ''));
  const hashes = new Set(units.map((unit) => UNIT.exec(unit)?.[2]));
  await mkdir(join(to, 'deps'), { recursive: true });
  for (const name of await readdir(join(from, 'deps'))) {
    if (hashes.has(LIBRARY.exec(name)?.[1] ?? '')) await symlink(join(from, 'deps', name), join(to, 'deps', name));
  }
  // A fingerprint says that the rest is there, so those come last.
  for (const path of ['build', '.fingerprint'].flatMap((kind) => units.map((unit) => join(kind, unit)))) {
    const options = { recursive: true, preserveTimestamps: true };
    if (existsSync(join(from, path))) await cp(join(from, path), join(to, path), options);
  }
}

/** Spares a copy the compiling of every dependency, which takes many times as long as its own crate. */
export function lendDependencies(run: CheckRun): Loan | undefined {
  const { check, project, env } = run;
  if (!check.command.startsWith('cargo ')) return undefined;
  const folder = project.at(check.directory ?? '');
  const profile = / --release\b/.test(check.command) ? 'release' : 'debug';
  const from = join(targetOf(folder, env), profile);
  const to = join(targetForCopies(run), profile);
  return { to, fill: () => lendBuilt(from, to, dependenciesOf(folder)) };
}
