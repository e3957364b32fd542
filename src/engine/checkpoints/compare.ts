import { type Change, changeOf, MODES, sameVersion, type Version } from './change.ts';
import { isFolder, type Listing } from './data/listing.ts';
import { repositoryOf } from './data/repositories.ts';
import { accessOf, type Details } from './details.ts';
import { type BytePath, displayPath, isBeneath, splitPaths } from './paths.ts';
import type { Shadow } from './shadow.ts';

/** A snapshot with its details read. */
export interface Opened {
  readonly tree: string;
  readonly details: Details;
}

/** The entries that differ between two trees. With `-t` among the flags, directories are listed as well. */
export async function diffTrees(shadow: Shadow, from: string, to: string, ...flags: string[]): Promise<Change[]> {
  if (from === to) return [];
  return parseChanges(await shadow.git(['diff-tree', '-r', '-z', '--no-renames', ...flags, from, to]));
}

/** Reads the output of `diff-tree -z`. */
export function parseChanges(output: Buffer): Change[] {
  const fields = splitPaths(output);
  const version = (mode = '', blob = ''): Version | undefined => (mode === '000000' ? undefined : { mode, blob });
  const changes: Change[] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const [oldMode, newMode, oldBlob, newBlob] = (fields[at] as string).slice(1).split(' ');
    changes.push(changeOf(fields[at + 1] as BytePath, version(oldMode, oldBlob), version(newMode, newBlob)));
  }
  return changes;
}

export async function unifiedDiff(
  shadow: Shadow,
  from: string,
  to: string,
  paths: readonly string[] = [],
): Promise<string> {
  return (await shadow.git(['--literal-pathspecs', 'diff-tree', '-p', '-M', from, to, '--', ...paths])).toString();
}

/** The old path of each file that was renamed between two trees, by its new path. */
export async function findRenames(shadow: Shadow, from: string, to: string): Promise<Map<string, string>> {
  const fields = splitPaths(await shadow.git(['diff-tree', '-r', '-z', '-M', '--diff-filter=R', from, to]));
  const renames = new Map<string, string>();
  for (let at = 0; at < fields.length; at += 3) {
    renames.set(displayPath(fields[at + 2] as BytePath), displayPath(fields[at + 1] as BytePath));
  }
  return renames;
}

/**
 * All that differs between two snapshots: files, permissions and directories. A path that either of them skipped is
 * left out, since its absence from that tree says nothing.
 */
export async function compareSnapshots(shadow: Shadow, from: Opened, to: Opened): Promise<Change[]> {
  const files = new Map<BytePath, Change>();
  const inTrees = new Map<BytePath, Change>();
  for (const change of await diffTrees(shadow, from.tree, to.tree, '-t')) {
    ((change.before ?? change.after)?.mode === MODES.directory ? inTrees : files).set(change.bytePath, change);
  }

  const [a, b] = [from.details, to.details];
  const chmodded = new Set(
    [...a.access.keys(), ...b.access.keys()].filter(
      (path) => !path.endsWith('/') && !files.has(path) && a.access.get(path) !== b.access.get(path),
    ),
  );
  if (chmodded.size > 0) {
    for (const line of splitPaths(await shadow.git(['ls-tree', '-r', '-z', to.tree]))) {
      const [mode = '', , blob = ''] = line.split(/[ \t]/, 3);
      const path = line.slice(line.indexOf('\t') + 1);
      if (chmodded.has(path)) files.set(path, changeOf(path, { mode, blob }, { mode, blob }));
    }
  }

  const unusual = [...a.access.keys(), ...b.access.keys()].flatMap((key) =>
    key.endsWith('/') ? key.slice(0, -1) : [],
  );
  const candidates = new Set([...inTrees.keys(), ...a.bareDirectories, ...b.bareDirectories, ...unusual]);
  const directories = [...candidates].flatMap((path) => {
    const existed = Boolean(inTrees.get(path)?.before) || a.bareDirectories.has(path);
    const exists = Boolean(inTrees.get(path)?.after) || b.bareDirectories.has(path);
    const version = { mode: MODES.directory, blob: '' };
    if (existed !== exists) return changeOf(`${path}/`, existed ? version : undefined, exists ? version : undefined);
    const isData = isBeneath(path, a.skipped) || isBeneath(path, b.skipped);
    return isData ? [] : changeOf(`${path}/`, version, version);
  });

  const complete = (details: Details, path: BytePath, version?: Version): Version | undefined =>
    version && { ...version, access: accessOf(details, path, version.mode) };
  return [...files.values(), ...directories]
    .filter(({ bytePath, before }) => before || !isBeneath(bytePath, a.skipped))
    .filter(({ bytePath, after }) => after || !isBeneath(bytePath, b.skipped))
    .map(({ bytePath, before, after }) =>
      changeOf(bytePath, complete(a, bytePath, before), complete(b, bytePath, after)),
    )
    .filter(({ before, after }) => !sameVersion(before, after))
    .sort((x, y) => (x.bytePath < y.bytePath ? -1 : 1));
}

/** The folders of data that have stayed, with other permissions. */
export function chmoddedFolders(from: Listing, to: Listing): Change[] {
  const version = (access: number): Version => ({ mode: MODES.directory, blob: '', access });
  const changes: Change[] = [];
  for (const [path, after] of to) {
    const before = isFolder(after) ? from.get(path) : undefined;
    if (before && isFolder(before) && before.access !== after.access && !repositoryOf(path))
      changes.push(changeOf(`${path}/`, version(before.access), version(after.access)));
  }
  return changes;
}
