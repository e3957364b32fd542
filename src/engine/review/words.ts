import { diffArrays } from 'diff';
import type { DiffLine } from '../platform/diff.ts';
import { blockAround } from './rows.ts';

/** Places in a line's text. `end` is one past the last. */
export type Highlight = readonly [start: number, end: number];

/** Past these, lines count as rewritten. They keep each comparison within a few milliseconds. */
const MAX_EDITS = 160;
const MAX_CHARACTERS = 6000;
/** A line of which more than this share differs is easier to read without highlights. */
const MAX_SHARE = 0.7;

const TOKEN = /[\p{L}\p{N}\p{M}_]+|[^\S\n]+|./gsu;

/** Which characters of each text the other lacks. */
function differences(before: string, after: string): [Uint8Array, Uint8Array] | undefined {
  if (before.length + after.length > MAX_CHARACTERS) return undefined;
  const parts = diffArrays(before.match(TOKEN) ?? [], after.match(TOKEN) ?? [], { maxEditLength: MAX_EDITS });
  if (!parts) return undefined;
  const marks: [Uint8Array, Uint8Array] = [new Uint8Array(before.length), new Uint8Array(after.length)];
  let [old, now] = [0, 0];
  for (const { added, removed, value } of parts) {
    const { length } = value.join('');
    if (removed) marks[0].fill(1, old, old + length);
    if (added) marks[1].fill(1, now, now + length);
    if (!added) old += length;
    if (!removed) now += length;
  }
  return marks;
}

/** Marked runs that only a space or a sign parts are one. With `showsSpace`, white space counts if nothing else does. */
function highlightsOf(text: string, marks: Uint8Array, showsSpace: boolean): Highlight[] {
  const found: [number, number][] = [];
  for (const [at, mark] of marks.entries()) {
    const last = found.at(-1);
    if (!mark) continue;
    if (last && (last[1] === at || (last[1] === at - 1 && /\W/.test(text.charAt(at - 1))))) last[1] = at + 1;
    else found.push([at, at + 1]);
  }
  const solid = (part: string): number => part.replace(/\s/g, '').length;
  const share = found.reduce((sum, [start, end]) => sum + solid(text.slice(start, end)), 0) / solid(text);
  if (share > MAX_SHARE || text.trim() === '') return [];
  const indent = text.search(/\S/);
  const words = found.flatMap(([start, end]): Highlight[] =>
    solid(text.slice(start, end)) > 0 ? [[Math.max(start, indent), end]] : [],
  );
  return words.length > 0 || !showsSpace ? words : found;
}

/** The words that changed within a patch's lines. Each run of changes is compared when it first comes into sight. */
export class ChangedWords {
  private readonly known = new Map<number, readonly Highlight[]>();
  private readonly blocks = new Map<number, ReturnType<typeof blockAround>>();

  constructor(private readonly lines: readonly DiffLine[]) {}

  at(index: number): readonly Highlight[] {
    if (this.known.has(index)) return this.known.get(index) ?? [];
    const block = this.blocks.get(index) ?? blockAround(this.lines, index);
    const { removed, added } = block;
    if (!this.blocks.has(index)) {
      for (const each of [...removed, ...added]) this.blocks.set(each, block);
      // Lines that were broken or joined anew match only as a whole.
      if (removed.length !== added.length) this.compare(removed, added);
    }
    if (removed.length === added.length) {
      const row = Math.max(removed.indexOf(index), added.indexOf(index));
      this.compare(removed.slice(row, row + 1), added.slice(row, row + 1));
    }
    if (!this.known.has(index)) this.known.set(index, []);
    return this.known.get(index) ?? [];
  }

  private compare(removed: readonly number[], added: readonly number[]): void {
    if (removed.length === 0 || added.length === 0) return;
    const textAt = (index: number): string => this.lines[index]?.text ?? '';
    const marks = differences(removed.map(textAt).join('\n'), added.map(textAt).join('\n'));
    for (const [side, marked] of marks?.entries() ?? []) {
      let start = 0;
      for (const index of side === 0 ? removed : added) {
        const text = textAt(index);
        this.known.set(
          index,
          highlightsOf(text, marked.subarray(start, start + text.length), removed.length === added.length),
        );
        start += text.length + 1;
      }
    }
  }
}
