import type { Finding } from '../../../engine/review/findings.ts';
import { isLarge, MAX_PATCH_BYTES } from '../../../engine/review/patch.ts';
import type { PlacedComment } from '../../../engine/review/prompt.ts';
import type { Content, ReviewFile } from '../../../engine/review/review.ts';
import { type CodeRow, rowsOf } from '../../../engine/review/rows.ts';

type Note =
  | { readonly kind: 'comment'; readonly placed: PlacedComment }
  | { readonly kind: 'finding'; readonly finding: Finding };

/** A row of the review. It takes one line of the screen, or several if it wraps. */
export type Row = (
  | CodeRow
  | Note
  | { readonly kind: 'file' }
  /** Says why no code is shown. */
  | { readonly kind: 'remark'; readonly text: string; readonly opens?: 'fold' | 'large' }
) & {
  /** Finds the same row when the file is laid out again. */
  readonly id: string;
  /** The line of the new side that it stands at. */
  readonly line: number;
};

/** How the reader wants one file shown. */
export interface FileView {
  readonly folded: boolean;
  readonly context: number;
  readonly revealed: ReadonlySet<number>;
  readonly sideBySide: boolean;
}

const HEAD: Row = { kind: 'file', id: 'file', line: 0 };

/** It stands for all of the file, so a cursor that comes to it from below ends on the last line. */
const READING: Row = { kind: 'remark', id: 'reading', text: 'Reading…', line: Number.POSITIVE_INFINITY };

const remark = (text: string, opens?: 'fold' | 'large', line = 0): Row => ({
  kind: 'remark',
  id: 'remark',
  text,
  opens,
  line,
});

function size(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

function remarkOn({ before, after, oldPath, unchanged }: ReviewFile, { patch, problem }: Content): Row | undefined {
  if (problem) return remark(`It could not be read: ${problem}`);
  const sizes = patch.sizes?.map(size).join(' → ');
  if (isLarge(patch)) return remark(`A large file, ${sizes}. Enter shows it as text.`, 'large');
  if (sizes) return remark(`A binary file, ${sizes}. Enter shows it as text.`, 'large');
  if (patch.extent === 'cut') {
    return remark(
      `This is the first ${size(MAX_PATCH_BYTES)} of the change. reckoner diff prints all of it.`,
      undefined,
      READING.line,
    );
  }
  if (patch.lines.length > 0 || unchanged) return undefined;
  if (!before || !after) return remark('An empty file.');
  return oldPath || before.mode !== after.mode
    ? remark('Its content is the same.')
    : remark('Only white space differs.');
}

/** The index of the line that a finding names, or of the last line before it that the patch has. */
function lineOf({ failure: { line }, side }: Finding, { patch: { lines } }: Content): number | undefined {
  const absent = side === 'old' ? 'added' : 'removed';
  const at = lines.findIndex((each) => each.kind !== absent && each[side === 'old' ? 'oldLine' : 'newLine'] === line);
  if (at < 0) return undefined;
  // What took a removed line's place is what the finding is about.
  let end = at;
  while (lines[at]?.kind === 'removed' && /^(added|removed)$/.test(lines[end + 1]?.kind ?? '')) end++;
  return end;
}

/** The rows of one file, from its name on, with each comment and finding under its line. */
export function layOut(file: ReviewFile, view: FileView): Row[] {
  const { content, findings, comments, seen } = file;
  if (view.folded) return seen ? [HEAD] : [HEAD, remark('Folded. Enter shows it.', 'fold')];
  if (!content) return [HEAD, READING];
  const { lines } = content.patch;
  const notes = [
    ...findings.map((finding) => ({
      at: lineOf(finding, content),
      note: { kind: 'finding', id: finding.key, finding } as const,
    })),
    ...comments.map((placed) => ({
      at: placed.place?.at,
      note: { kind: 'comment', id: placed.comment.id, placed } as const,
    })),
  ];
  const under = (indexes: readonly (number | undefined)[], line: number): Row[] =>
    notes.flatMap(({ at, note }) => (indexes.includes(at) ? { ...note, line } : []));
  const exposure = { ...view, noted: notes.flatMap(({ at }) => at ?? []) };
  const rows = [HEAD, ...under([undefined], 0)];
  for (const row of rowsOf(content.patch, exposure)) {
    const shown = lines[row.kind === 'gap' ? row.hidden.from : (row.lines.at(-1) ?? 0)];
    const line = shown?.newLine ?? 0;
    rows.push({ ...row, id: `${row.kind} ${shown?.kind} ${shown?.oldLine} ${line}`, line });
    if (row.kind === 'code' && notes.length > 0) rows.push(...under(row.lines, line));
  }
  const last = remarkOn(file, content);
  return last ? [...rows, last] : rows;
}
