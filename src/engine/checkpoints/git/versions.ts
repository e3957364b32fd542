import { askProject, projectRepository, runGit } from '../../platform/git.ts';
import { type Change, MODES, type Version } from '../change.ts';
import { parseChanges } from '../compare.ts';
import { type MergeSides, mergeVersions } from '../merge.ts';
import { hashBlob, keepBlobs, readBlobs } from '../objects.ts';
import { type BytePath, joinPaths, splitPaths } from '../paths.ts';
import type { CheckpointStore } from '../store.ts';
import { type Delta, NO_COMMIT } from './own-commits.ts';
import { emptyTree } from './position.ts';

const SUBMODULE = '160000';

/**
 * The files of the project's commits, as the store would hold them had they been checked out. It looks only at the paths
 * of `changes`, which is all that a turn changed on disk. The project's filters are never run: an agent can define them.
 */
export class CommittedFiles {
  /** Submodules that a delta moved to another commit. */
  readonly submodules = new Set<BytePath>();
  private readonly unstored = new Map<string, Buffer>();

  constructor(
    private readonly store: CheckpointStore,
    private readonly changes: ReadonlyMap<BytePath, Change>,
  ) {}

  /** What differs between two commits. `whole` says that it all lies in the paths of the turn. */
  async diff({ from, to }: Delta): Promise<{ changes: Change[]; whole: boolean }> {
    if (from === to) return { changes: [], whole: true };
    const trees = await Promise.all(
      [from, to].map((commit) => (commit === NO_COMMIT ? emptyTree(this.store.workspace) : commit)),
    );
    const all = parseChanges(
      await askProject(this.store.workspace, ['diff-tree', '-r', '-z', '--no-renames', ...trees]),
    );
    for (const { bytePath, before, after } of all) {
      if (before?.mode === SUBMODULE || after?.mode === SUBMODULE) this.submodules.add(bytePath);
    }
    const changes = all.filter(({ bytePath }) => this.changes.has(bytePath) && !this.submodules.has(bytePath));
    return { changes: await this.asOnDisk(changes), whole: changes.length === all.length };
  }

  /** Lines that both sides changed go to `favour`, and without it give `conflict`. */
  merge(sides: MergeSides, favour?: 'ours' | 'theirs'): Promise<Version | undefined | 'conflict'> {
    const bare = (version?: Version): Version | undefined => version && { mode: version.mode, blob: version.blob };
    const { base, ours, theirs } = sides;
    const stripped = { base: bare(base), ours: bare(ours), theirs: bare(theirs) };
    return mergeVersions(this.store.shadow, stripped, this.unstored, favour);
  }

  /** Makes sure that the store holds these versions. */
  keep(versions: readonly (Version | undefined)[]): Promise<void> {
    const wanted = new Set(versions.map((version) => version?.blob));
    return keepBlobs(this.store.shadow, new Map([...this.unstored].filter(([blob]) => wanted.has(blob))));
  }

  /** Those of the paths whose bytes git converts in a way that cannot be followed here, as for Git LFS. */
  async converted(paths: readonly BytePath[]): Promise<Set<BytePath>> {
    if (paths.length === 0) return new Set();
    const args = ['check-attr', '-z', '--stdin', 'filter', 'ident', 'working-tree-encoding'];
    const fields = splitPaths(await runGit(projectRepository(this.store.workspace), args, { input: joinPaths(paths) }));
    return new Set(fields.filter((_, at) => at % 3 === 0 && !/^(unspecified|unset)$/.test(fields[at + 2] ?? '')));
  }

  /** Most versions are those that the turn began or ended with, and need not be read. */
  private async asOnDisk(changes: readonly Change[]): Promise<Change[]> {
    const onDisk = (path: BytePath): string[] => {
      const { before, after } = this.changes.get(path) ?? {};
      return [before, after].flatMap((version) => version?.blob ?? []);
    };
    const unknown = ({ bytePath, before, after }: Change): string[] =>
      [before, after].flatMap((version) => (version && !onDisk(bytePath).includes(version.blob) ? version.blob : []));
    const unread = changes.filter((change) => unknown(change).length > 0);
    const [committed, stored] = await Promise.all([
      this.readCommitted([...new Set(unread.flatMap(unknown))]),
      readBlobs(
        this.store.shadow,
        unread.flatMap(({ bytePath }) => onDisk(bytePath)),
      ),
    ]);
    const convert = (path: BytePath, version?: Version): Version | undefined => {
      let data = version && !onDisk(path).includes(version.blob) && committed.get(version.blob);
      if (!version || !data) return version;
      const isText = version.mode !== MODES.link && !data.includes(0) && !data.includes('\r\n');
      if (isText && onDisk(path).some((blob) => stored.get(blob)?.includes('\r\n'))) {
        data = Buffer.from(data.toString('latin1').replaceAll('\n', '\r\n'), 'latin1');
      }
      const blob = hashBlob(data);
      this.unstored.set(blob, data);
      return { mode: version.mode, blob };
    };
    return changes.map((change) => ({
      ...change,
      before: convert(change.bytePath, change.before),
      after: convert(change.bytePath, change.after),
    }));
  }

  private async readCommitted(blobs: readonly string[]): Promise<Map<string, Buffer>> {
    const found = new Map<string, Buffer>();
    if (blobs.length === 0) return found;
    const options = { input: `${blobs.join('\n')}\n`, env: { GIT_NO_LAZY_FETCH: '1' } };
    const output = await runGit(projectRepository(this.store.workspace), ['cat-file', '--batch'], options);
    let at = 0;
    for (const blob of blobs) {
      const start = output.indexOf('\n', at) + 1;
      const size = Number(output.toString('latin1', at, start).split(' ')[2]);
      if (Number.isNaN(size)) throw new Error(`The project's repository lacks the file ${blob}.`);
      found.set(blob, output.subarray(start, start + size));
      at = start + size + 1;
    }
    return found;
  }
}
