import type { DiffLine } from '../platform/diff.ts';
import { isChange, type Patch, type Stretch, skippedBefore } from './patch.ts';

/** What the reader has chosen to see of a patch. */
export interface Exposure {
  /** How many lines around each change. */
  readonly context: number;
  /** Further lines, by their number on the new side. */
  readonly revealed: ReadonlySet<number>;
  /** The indexes of the lines that a comment or a finding stands under. */
  readonly noted: readonly number[];
  readonly sideBySide: boolean;
}

export type CodeRow =
  /** Stands before a hunk, and for lines that are not shown. `hidden` is those of them that the patch has. */
  | {
      readonly kind: 'gap';
      readonly hidden: Stretch;
      readonly count: number;
      readonly heading: string;
      readonly hunk?: number;
    }
  /** The indexes of the lines on it: one, or side by side a removed line and the added line beside it. */
  | { readonly kind: 'code'; readonly lines: readonly number[]; readonly hunk?: number };

/** A line that opens a block, but names nothing. */
const STATEMENT =
  /^\s*(?:[^\w$@]|(?:if|else|elif|for|while|switch|case|default|match|try|catch|except|finally|with|do|loop|return|await|select)\b)/;
/** How far up a heading is looked for. */
const MAX_SCOPE_LINES = 2000;

const indentOf = (text: string): number => text.search(/\S/);

/** The line that opens the definition around a change, if it is not in sight. */
function headingAt(lines: readonly DiffLine[], shownFrom: number): string {
  let change = shownFrom;
  while (lines[change] && (!isChange(lines[change] as DiffLine) || indentOf(lines[change]?.text ?? '') < 0)) change++;
  let indent = indentOf(lines[change]?.text ?? '');
  for (let at = change - 1; at >= Math.max(0, change - MAX_SCOPE_LINES) && indent > 0; at--) {
    const { text, kind } = lines[at] as DiffLine;
    const own = indentOf(text);
    if (own < 0 || own >= indent || kind === 'note' || /^\s*[)\]}#/*]/.test(text)) continue;
    if (!STATEMENT.test(text)) return at < shownFrom ? text.trim() : '';
    indent = own;
  }
  return '';
}

function visibleLines({ lines }: Patch, { context, revealed, noted }: Exposure): Uint8Array {
  const visible = new Uint8Array(lines.length);
  let filled = 0;
  for (const [at, line] of lines.entries()) {
    if (line.kind === 'context' && revealed.has(line.newLine)) visible[at] = 1;
    if (!isChange(line)) continue;
    visible.fill(1, Math.max(filled, at - context), at + context + 1);
    filled = at + context + 1;
  }
  for (const at of noted) visible.fill(1, Math.max(0, at - context), at + context + 1);
  return visible;
}

/** The run of changes around a line: its removed lines, and then its added ones. Git's notes are left out. */
export function blockAround(
  lines: readonly DiffLine[],
  at: number,
): { removed: number[]; added: number[]; end: number } {
  let start = at;
  while (start > 0 && lines[start - 1]?.kind !== 'context') start--;
  const block = { removed: [] as number[], added: [] as number[], end: start };
  for (let line = lines[start]; line && line.kind !== 'context'; line = lines[++block.end]) {
    if (line.kind !== 'note') block[line.kind].push(block.end);
  }
  return block;
}

/** The rows that show a patch. */
export function rowsOf(patch: Patch, exposure: Exposure): CodeRow[] {
  const { lines, hunks, extent } = patch;
  const visible = visibleLines(patch, exposure);
  const rows: CodeRow[] = [];
  /** The first hunk that does not lie behind. */
  let next = 0;
  for (let at = 0; at < lines.length; ) {
    const from = at;
    while (at < lines.length && !visible[at]) at++;
    while ((hunks[next]?.to ?? Number.POSITIVE_INFINITY) <= at) next++;
    const upcoming = hunks[next];
    const count = at - from - Number(at > from && lines[at - 1]?.kind === 'note') + skippedBefore(lines, from);
    const hunk = upcoming && upcoming.from <= at ? next : undefined;
    if (count > 0) {
      const leadsTo = upcoming && visible.subarray(at, upcoming.from).every(Boolean) ? next : undefined;
      const heading = leadsTo !== undefined && extent === 'whole' ? headingAt(lines, at) : '';
      rows.push({ kind: 'gap', hidden: { from, to: at }, count, heading, hunk: leadsTo });
    }
    const line = lines[at];
    if (!line) break;
    if (!exposure.sideBySide || !isChange(line)) {
      if (line.kind !== 'note') rows.push({ kind: 'code', lines: [at], hunk });
      at++;
      continue;
    }
    const { removed, added, end } = blockAround(lines, at);
    for (let row = 0; row < Math.max(removed.length, added.length); row++) {
      rows.push({ kind: 'code', lines: [removed[row] ?? [], added[row] ?? []].flat(), hunk });
    }
    at = end;
  }
  return rows;
}
