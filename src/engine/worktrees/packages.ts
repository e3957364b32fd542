import { existsSync, lstatSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Language, MovablePackages } from '../languages/language.ts';
import { LANGUAGES } from '../languages/registry.ts';
import { namesIn, readText } from '../platform/files.ts';
import { allEnded } from '../verify/runner.ts';
import { type Donor, isFreeIn } from './included.ts';
import { copyInstalled } from './move-folder.ts';
import { installCommand } from './setup.ts';

type Movable = Language & { readonly movablePackages: MovablePackages };

const MOVABLE = LANGUAGES.filter((language): language is Movable => language.movablePackages !== undefined);

/** An installer may write its lockfile this long after its last package. */
const LOCKFILE_LAG_MS = 5000;

/** The packages of one language, as they were copied into a worktree. */
export interface Copied {
  readonly language: Movable;
  /** The top of the work tree that they came from. */
  readonly from: string;
  readonly folders: readonly string[];
  /** What the worktree asked for when they were copied. */
  readonly wanted: string;
}

/** What git does not track in a donor. */
const loosePaths = ({ untracked, ignored }: Donor): string[] =>
  [...untracked, ...ignored].map((path) => path.replace(/\/$/, ''));

function foldersIn(donor: Donor, { movablePackages: packages }: Movable): string[] {
  return loosePaths(donor).filter((path) => {
    const full = join(donor.root, path);
    const isOne = packages.isFolder(full);
    return isOne && statSync(full, { throwIfNoEntry: false })?.isDirectory();
  });
}

/** The files that say which packages a tree needs: its lockfiles, or without any its manifests. */
function listsIn(root: string, { setup = {}, movablePackages }: Movable, folders: readonly string[]): string[] {
  const places = [...new Set(['.', ...folders.map(dirname)])].sort();
  const files = (wanted: (name: string) => boolean): string[] =>
    places.flatMap((place) =>
      namesIn(join(root, place))
        .filter(wanted)
        .sort()
        .map((name) => join(place, name)),
    );
  const lockfiles = files((name) => Object.hasOwn(setup, name));
  return lockfiles.length > 0 ? lockfiles : files((name) => movablePackages.manifest.test(name));
}

function wantedIn(root: string, language: Movable, folders: readonly string[]): string {
  const texts = listsIn(root, language, folders).map((path) => `${path}\0${readText(join(root, path))}`);
  return texts.join('\0').replaceAll('\r\n', '\n');
}

/** Whether the donor has installed since its lockfile last changed, as it may not have after a pull. */
function isUpToDate(root: string, language: Movable, folders: readonly string[]): boolean {
  const timeOf = (path: string): number => lstatSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const inside = (path: string): string[] => namesIn(join(root, path)).map((name) => join(path, name));
  const entries = folders.flatMap((folder) => [folder, ...inside(folder)]);
  const installed = entries.reduce((latest, path) => Math.max(latest, timeOf(path)), 0);
  return listsIn(root, language, folders).every((path) => timeOf(path) < installed + LOCKFILE_LAG_MS);
}

/** The first donor whose packages are the ones that `root` needs. If no set-up could install those, the nearest will do. */
function chooseDonor(donors: readonly Donor[], root: string, language: Movable): [Donor, string[]] | undefined {
  const offers = donors.map((donor): [Donor, string[]] => [donor, foldersIn(donor, language)]);
  const stocked = offers.filter(([, folders]) => folders.length > 0);
  const matching = stocked.filter(
    ([donor, folders]) => wantedIn(donor.root, language, folders) === wantedIn(root, language, folders),
  );
  const exact = matching.find(([donor, folders]) => isUpToDate(donor.root, language, folders));
  return exact ?? (installCommand(language, root) ? undefined : (matching[0] ?? stocked[0]));
}

/** Copies into the worktree at `root` the installed packages that fit it. Languages in `except` have theirs already. */
export async function copyPackages(
  donors: readonly Donor[],
  root: string,
  signal: AbortSignal,
  except: readonly Language[] = [],
): Promise<Copied[]> {
  const copies = MOVABLE.filter((language) => !except.includes(language)).map(async (language): Promise<Copied[]> => {
    const [donor, all] = chooseDonor(donors, root, language) ?? [];
    if (!donor || !all) return [];
    const { movablePackages: packages } = language;
    const fits = (path: string): boolean => existsSync(join(root, dirname(path))) && isFreeIn(root, path);
    const folders = all.filter(fits);
    const companions = loosePaths(donor).filter((path) => packages.companions?.test(path) && fits(path));
    const move = { from: donor.root, to: root, packages, signal };
    await allEnded([...folders, ...companions].map((path) => copyInstalled(move, path)));
    return folders.length > 0
      ? [{ language, from: donor.root, folders, wanted: wantedIn(root, language, folders) }]
      : [];
  });
  return (await allEnded(copies)).flat();
}

/** Removes the packages that the worktree's files no longer ask for, and returns the rest. */
export async function dropOutdated(copied: readonly Copied[], root: string): Promise<Copied[]> {
  const current = copied.filter(({ language, folders, wanted }) => wantedIn(root, language, folders) === wanted);
  const outdated = copied.filter((each) => !current.includes(each)).flatMap(({ folders }) => folders);
  await Promise.all(outdated.map((folder) => rm(join(root, folder), { recursive: true, force: true })));
  return current;
}
