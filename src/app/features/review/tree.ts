import type { TreeRow } from '../../../components/file-tree.tsx';
import type { Review, ReviewFile } from '../../../engine/review/review.ts';

interface Branch {
  readonly depth: number;
  readonly name: string;
  /** Absent for a folder. */
  readonly index?: number;
}

/** The cursor, a file's mark, its counts and the rule. */
const MARKS_COLS = 16;
/** Deeper folders are indented no further, since their names need the room. */
const MAX_DEPTH = 5;

/** Folders and files in the review's order. A folder that holds only one other shares its row. */
function branchesOf(
  paths: readonly (readonly string[])[],
  from: number,
  to: number,
  level: number,
  depth: number,
): Branch[] {
  const branches: Branch[] = [];
  for (let at = from; at < to; ) {
    const parts = paths[at] as readonly string[];
    if (parts.length === level + 1) {
      branches.push({ depth, name: parts[level] as string, index: at++ });
      continue;
    }
    const isInside = (other: readonly string[] | undefined, deep: number): boolean =>
      other !== undefined && other.length > deep + 1 && other[deep] === parts[deep];
    let end = at;
    while (end < to && isInside(paths[end], level)) end++;
    let deep = level + 1;
    while (paths.slice(at, end).every((other) => isInside(other, deep))) deep++;
    branches.push({ depth, name: `${parts.slice(level, deep).join('/')}/` });
    for (const branch of branchesOf(paths, at, end, deep, Math.min(MAX_DEPTH, depth + 1))) branches.push(branch);
    at = end;
  }
  return branches;
}

function markOf({
  findings,
  seen,
  before,
  after,
  oldPath,
  unchanged,
}: ReviewFile): NonNullable<TreeRow['file']>['mark'] {
  if (findings.length > 0) return findings.some(({ kind }) => kind === 'failure') ? ['✗', 'error'] : ['◆', 'warning'];
  if (seen) return ['✓', 'success'];
  if (unchanged) return ['·', 'dim'];
  if (!before || !after) return before ? ['D', 'error'] : ['A', 'success'];
  return oldPath ? ['R', 'accent'] : ['M', 'muted'];
}

/** The file tree of a review, and which part of it is in sight. */
export class Tree {
  private branches: Branch[] = [];
  private scope?: Review['scope'];
  private first = 0;

  constructor(private readonly review: Review) {}

  /** The room that its longest row could use. */
  get cols(): number {
    this.grow();
    return this.branches.reduce((most, { depth, name }) => Math.max(most, depth + name.length), 0) + MARKS_COLS;
  }

  /** At most `height` rows, moved just enough to show the file with this index and a few around it. */
  rows(selected: number, height: number): TreeRow[] {
    const { files, counts } = this.review;
    this.grow();
    const at = this.branches.findIndex(({ index }) => index === selected);
    const margin = Math.floor(height / 5);
    const wanted = Math.max(Math.min(this.first, at - margin), at + margin + 1 - height);
    this.first = Math.max(0, Math.min(wanted, this.branches.length - height));
    return this.branches.slice(this.first, this.first + height).map(({ depth, name, index = -1 }) => {
      const file = files[index];
      if (!file) return { depth, name };
      const { seen, comments, bytePath } = file;
      return {
        depth,
        name,
        file: { index, mark: markOf(file), seen, comments: comments.length, ...counts?.get(bytePath) },
      };
    });
  }

  private grow(): void {
    const { files, scope } = this.review;
    if (scope === this.scope) return;
    const paths = files.map(({ path }) => path.split('/'));
    const blamed = files.filter(({ findings }) => findings.length > 0).length;
    this.branches = [...branchesOf(paths, 0, blamed, 0, 0), ...branchesOf(paths, blamed, paths.length, 0, 0)];
    this.scope = scope;
  }
}
