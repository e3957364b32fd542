import { diffArrays } from 'diff';
import type { Change } from '../checkpoints/change.ts';
import { readBlobs } from '../checkpoints/objects.ts';
import type { Shadow } from '../checkpoints/shadow.ts';
import type { Share, TurnRecord } from '../checkpoints/turns.ts';
import type { DiffLine } from '../platform/diff.ts';
import type { ChangedFile } from './comparison.ts';
import { type Patch, sideOf, withoutReturn } from './patch.ts';
import type { TurnChanges } from './turn-changes.ts';

/** Who made a change: the prompt of a turn, or else a few words such as "you". */
export interface Author {
  readonly label: string;
  readonly isPrompt?: boolean;
}

export const YOU: Author = { label: 'you' };
/** Where git has moved too, a change outside any turn may be anyone's. */
export const NO_TURN: Author = { label: 'outside any turn' };

const OTHERS: Readonly<Record<Share['author'], Author>> = {
  user: YOU,
  both: YOU,
  git: { label: 'git' },
  session: { label: 'another session' },
};

/** Past this many differing lines, two versions count as a rewrite. It keeps each comparison within a frame. */
const MAX_EDITS = 600;
/** The earliest versions of a file that changed more often than this are put down to no turn. */
const MAX_VERSIONS = 100;

/** A version of a file, and who made it of the one before. */
interface Step {
  readonly blob?: string;
  readonly author: Author;
}

/** What the turns have to do with the files of a range. */
export interface Provenance {
  readonly turns: readonly TurnChanges[];
  /** Where no checkpoint has a file as the old side does, the turns from this time on count. */
  readonly since: number;
}

/** What one turn did to a file, under either of its names. */
interface Touch {
  readonly turn: TurnRecord;
  readonly change: Change;
}

/** The turns that have changed a file since it was as the old side has it. */
export function touchesOf({ turns, since }: Provenance, { bytePath, oldPath, before }: ChangedFile): Touch[] {
  const all = turns.flatMap(({ turn, changes }) => {
    const [own, former] = [changes.get(bytePath), oldPath ? changes.get(oldPath) : undefined];
    const change = own ? { ...own, before: own.before ?? former?.before } : former;
    return change && !turn.undoneAt ? { turn, change } : [];
  });
  const versions = all.flatMap(({ change }) => [change.before?.blob, change.after?.blob]);
  const start = versions.lastIndexOf(before?.blob);
  return start < 0 ? all.filter(({ turn }) => turn.time >= since) : all.slice(Math.ceil(start / 2));
}

function stepsOf(touches: readonly Touch[], between: Author): Step[] {
  return touches.flatMap(({ turn, change }): Step[] => {
    const before = { blob: change.before?.blob, author: between };
    const agent = turn.kind === 'turn' ? { label: turn.prompt || 'a turn', isPrompt: true } : YOU;
    const after = { blob: change.after?.blob, author: agent };
    const share = turn.shares?.find((each) => each.bytePath === change.bytePath);
    if (!share) return [before, after];
    const other = share.withGit ? OTHERS.git : OTHERS[share.author];
    if (share.author !== 'both') return [before, { ...after, author: other }];
    if (share.tangled) return [before, { ...after, author: { label: `${other.label} and the agent` } }];
    return [before, { blob: share.base?.blob, author: other }, after];
  });
}

const textsOf = (data: Buffer | undefined): string[] =>
  data?.length ? data.toString().replace(/\n$/, '').split('\n').map(withoutReturn) : [];

const areSame = (a: readonly string[], b: readonly string[]): boolean =>
  a.length === b.length && a.every((text, at) => text === b[at]);

/**
 * Who made each hunk of a patch. It follows every line from the old side through each version that a checkpoint
 * has to the new side. What changed between turns is put down to `between`.
 */
export async function findAuthors(
  shadow: Shadow,
  provenance: Provenance,
  file: ChangedFile,
  { lines, hunks, extent }: Patch,
  between: Author,
): Promise<Author[][]> {
  const all = stepsOf(touchesOf(provenance, file), between);
  const steps = all
    .slice(-MAX_VERSIONS)
    .map((step, at) => (at === 0 && all.length > MAX_VERSIONS ? { ...step, author: NO_TURN } : step));
  const [first] = steps;
  // Most files are changed by one turn and nobody else, which the blobs' names show.
  if (steps.length === 2 && first?.blob === file.before?.blob && steps[1]?.blob === file.after?.blob) {
    return hunks.map(() => [(steps[1] as Step).author]);
  }
  if (steps.length === 0) return between === NO_TURN ? [] : hunks.map(() => [between]);
  if (extent !== 'whole') return [];
  const blobs = await readBlobs(
    shadow,
    steps.flatMap(({ blob }) => blob ?? []),
  );
  const [oldSide, newSide] = [sideOf(lines, 'old'), sideOf(lines, 'new')];
  const [oldTexts, newTexts] = [oldSide, newSide].map((side) => side.map(({ text }) => withoutReturn(text))) as [
    string[],
    string[],
  ];
  const versions = steps.map(({ blob, author }) => ({ texts: textsOf(blobs.get(blob ?? '')), author }));
  versions.push({ texts: newTexts, author: between });
  const start = versions.findLastIndex(({ texts }) => areSame(texts, oldTexts)) + 1;
  const end = versions.findIndex(({ texts }, at) => at >= start && areSame(texts, newTexts)) + 1;

  const madeBy = new Map<DiffLine, Author>();
  let previous = oldTexts;
  /** For each line of the version at hand: the line of the old side that it is, or who added it. */
  let origins: (DiffLine | Author)[] = oldSide;
  for (const { texts, author } of versions.slice(start, end)) {
    origins = follow(origins, previous, texts, author, (line) => madeBy.set(line, author));
    previous = texts;
  }
  for (const [at, origin] of origins.entries()) {
    if ('label' in origin && newSide[at]) madeBy.set(newSide[at], origin);
  }
  return hunks.map(({ from, to }) => {
    const changed = lines.slice(from, to).filter(({ kind }) => kind !== 'context');
    const authors = changed.flatMap((line) => madeBy.get(line) ?? []);
    return [...new Map(authors.map((author) => [author.label, author])).values()];
  });
}

/** The origins of a file's lines after one more change. */
function follow(
  origins: readonly (DiffLine | Author)[],
  before: string[],
  after: string[],
  author: Author,
  onRemoved: (line: DiffLine) => void,
): (DiffLine | Author)[] {
  const rewrite = [
    { removed: true, added: false, count: before.length },
    { removed: false, added: true, count: after.length },
  ];
  let at = 0;
  return (diffArrays(before, after, { maxEditLength: MAX_EDITS }) ?? rewrite).flatMap(({ added, removed, count }) => {
    if (added) return Array.from({ length: count }, () => author);
    const passed = origins.slice(at, at + count);
    at += count;
    if (!removed) return passed;
    for (const origin of passed) if ('kind' in origin) onRemoved(origin);
    return [];
  });
}
