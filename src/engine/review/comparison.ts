import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Version } from '../checkpoints/change.ts';
import { type BytePath, displayPath, splitPaths } from '../checkpoints/paths.ts';
import { ifMissing } from '../platform/errors.ts';
import { type GitOptions, projectRepository, runGit } from '../platform/git.ts';
import { literalPattern } from '../platform/text.ts';
import type { Workspace } from '../platform/workspace.ts';

/** Git in the repository that holds both sides: the project's, a task's, or the store of checkpoints. */
export type RunGit = (args: readonly string[], options?: GitOptions) => Promise<Buffer>;

/** Two states of the files. Nothing here reads more of them than it is asked for, so a huge change opens at once. */
export interface Comparison {
  readonly git: RunGit;
  /** A tree or a commit. */
  readonly from: string;
  /** Absent for the files on disk. */
  readonly to?: string;
  /** What a checkout, a pull or the like brought. That is nobody's work, and is left out. */
  readonly leftOut?: ReadonlySet<BytePath>;
  dispose?(): Promise<void>;
}

export interface ChangedFile {
  readonly path: string;
  readonly bytePath: BytePath;
  /** Where it was, if it was renamed. */
  readonly oldPath?: BytePath;
  /** Absent when the file is new. */
  readonly before?: Version;
  /** Absent when the file was deleted. Its blob is empty if the new side is the disk. */
  readonly after?: Version;
}

export interface Counts {
  readonly added: number;
  readonly removed: number;
}

/** Git takes a file past this size for binary, and so does not read it until the user asks. */
export const LARGE_BYTES = 4 * 1024 * 1024;

/** Finding edited renames compares every new file with every deleted one. Past this many, only exact ones are found. */
const MAX_RENAME_CANDIDATES = 200;

/** Overrides each setting of the user's that would change what `git diff` prints. */
const PLAIN =
  '--no-ext-diff --no-textconv --no-color --no-relative --submodule=short --src-prefix=a/ --dst-prefix=b/ -O/dev/null';

/** The arguments of a `git diff` between the two sides. */
export function diffArguments({ from, to }: Comparison, flags: readonly string[], largeBytes = LARGE_BYTES): string[] {
  const settings = [`core.bigFileThreshold=${largeBytes}`, 'diff.suppressBlankEmpty=false', 'core.quotePath=false'];
  const renames = ['-M', `-l${MAX_RENAME_CANDIDATES}`];
  const sides = to ? [from, to] : [from];
  return [
    ...settings.flatMap((each) => ['-c', each]),
    'diff',
    ...PLAIN.split(' '),
    ...renames,
    ...flags,
    ...sides,
    '--',
  ];
}

/** An argument cannot hold bytes that are not UTF-8, so in such a name each byte past ASCII matches any. */
function pathspec(path: BytePath): string {
  const shown = displayPath(path);
  if (!shown.includes('\ufffd')) return `:(literal)${shown}`;
  return `:(glob)${path.replace(/[\\*?[]/g, '\\$&').replace(/[\x80-\xff]/g, '?')}`;
}

/** A file's path, and the one that it had before a rename. */
export function pathsOf({ bytePath, oldPath }: ChangedFile): BytePath[] {
  return oldPath ? [bytePath, oldPath] : [bytePath];
}

export function pathspecsOf(file: ChangedFile): string[] {
  return pathsOf(file).map(pathspec);
}

export async function listFiles(comparison: Comparison): Promise<ChangedFile[]> {
  const fields = splitPaths(await comparison.git(diffArguments(comparison, ['--raw', '-z', '--no-abbrev'])));
  const version = (mode = '', blob = ''): Version | undefined => (mode === '000000' ? undefined : { mode, blob });
  const files: ChangedFile[] = [];
  for (let at = 0; at < fields.length; ) {
    const [oldMode, newMode, oldBlob, newBlob, status = ''] = (fields[at++] as string).slice(1).split(' ');
    const oldPath = status.startsWith('R') ? fields[at++] : undefined;
    const bytePath = fields[at++] as BytePath;
    const sides = { before: version(oldMode, oldBlob), after: version(newMode, comparison.to && newBlob) };
    const [isOut, wasOut] = [bytePath, oldPath ?? bytePath].map((path) => comparison.leftOut?.has(path));
    // Half of what looks like a rename may be git's doing.
    if (!isOut)
      files.push({
        path: displayPath(bytePath),
        bytePath,
        ...(wasOut ? { after: sides.after } : { oldPath, ...sides }),
      });
    else if (oldPath && !wasOut) files.push({ path: displayPath(oldPath), bytePath: oldPath, before: sides.before });
  }
  return files;
}

/** The lines that each text file gains and loses. It reads every file, so no screen waits for it. */
export async function countLines(comparison: Comparison, signal?: AbortSignal): Promise<Map<BytePath, Counts>> {
  return parseCounts(await comparison.git(diffArguments(comparison, ['--numstat', '-z']), { signal }));
}

/** Reads the output of `--numstat -z`. */
export function parseCounts(output: Buffer): Map<BytePath, Counts> {
  const rows = output.toString('latin1').matchAll(/([\d-]+)\t([\d-]+)\t(?:\0[^\0]*\0)?([^\0]*)\0/g);
  const counts = new Map<BytePath, Counts>();
  for (const [, added, removed, path = ''] of rows) {
    if (added !== '-') counts.set(path, { added: Number(added), removed: Number(removed) });
  }
  return counts;
}

export function sumCounts(all: Iterable<Counts | undefined>): Counts {
  const sum = { added: 0, removed: 0 };
  for (const counts of all) {
    sum.added += counts?.added ?? 0;
    sum.removed += counts?.removed ?? 0;
  }
  return sum;
}

/** The files that gain or lose a line with this text in it, in any letter case. */
export async function filesChanging(comparison: Comparison, text: string): Promise<Set<BytePath>> {
  const flags = ['--name-only', '-z', '-i', `-G${literalPattern(text)}`];
  return new Set(splitPaths(await comparison.git(diffArguments(comparison, flags))));
}

/** Hands on the whole patch as git prints it, and keeps none of it. */
export async function streamPatch(comparison: Comparison, write: (chunk: Buffer) => void): Promise<void> {
  const paths = comparison.leftOut?.size ? (await listFiles(comparison)).flatMap(pathspecsOf) : undefined;
  if (paths?.length === 0) return;
  await comparison.git([...diffArguments(comparison, ['-U3'], 2 ** 29), ...(paths ?? [])], {
    maxOutput: 4096,
    onOutput: (chunk, stream) => stream === 'stdout' && write(chunk),
  });
}

/**
 * A commit against the files on disk, untracked ones included. Git compares only what an index lists, so they are
 * listed in a copy of the user's.
 */
export async function againstDisk(workspace: Workspace, from: string): Promise<Comparison> {
  const folder = await mkdtemp(join(tmpdir(), 'reckoner-review-'));
  const env = { GIT_INDEX_FILE: join(folder, 'index') };
  const git: RunGit = (args, options) =>
    runGit(projectRepository(workspace), ['-c', 'core.splitIndex=false', ...args], { ...options, env });
  const dispose = (): Promise<void> => rm(folder, { recursive: true, force: true });
  try {
    // An index's own time tells git which files it must read again.
    const own = join(workspace.project.gitDir ?? '', 'index');
    await cp(own, env.GIT_INDEX_FILE, { preserveTimestamps: true }).catch(ifMissing);
    await git(['add', '--intent-to-add', '--ignore-errors', '--ignore-removal', '.'], { accept: [0, 1] });
  } catch (error) {
    await dispose();
    throw error;
  }
  return { git, from, dispose };
}
