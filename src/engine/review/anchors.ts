import type { DiffLine } from '../platform/diff.ts';
import { MASK, redact } from '../platform/redact.ts';
import { startOf } from '../platform/text.ts';
import type { Anchor } from './notes.ts';
import { sideOf, withoutReturn } from './patch.ts';

/** Where a comment's lines are now. */
export interface Place {
  /** The index of the patch's line under which the comment stands. Absent if nothing shows where they were. */
  readonly at?: number;
  /** Their numbers on the new side. */
  readonly first?: number;
  readonly last?: number;
  readonly changed: boolean;
}

const NEIGHBOURS = 3;
/** A minified file is one line, and this much of it tells it from any other. */
const MAX_LINE = 400;
/** What took the place of a comment's lines may be this much longer, and still be found by its neighbours. */
const MAX_GROWTH = 40;

/** More than any neighbours can score: lines that the file had once, and has once, are the same lines. */
const SURE = 2 * NEIGHBOURS + 1;

const SIGNS = { added: '+', removed: '-', context: ' ', note: '' };

const plain = ({ text }: DiffLine): string => startOf(withoutReturn(text), MAX_LINE);

/** A private key is a secret on every line, though only its first says so. */
function storable(lines: readonly DiffLine[]): Map<DiffLine, string> {
  let inKey = false;
  const texts = lines.map((line): [DiffLine, string] => {
    inKey ||= /-----BEGIN [A-Z ]*PRIVATE KEY/.test(line.text);
    const text = inKey ? MASK : plain(line);
    inKey &&= !line.text.includes('-----END ');
    return [line, text];
  });
  return new Map(texts);
}

/** A stored line has lost its secrets, so it matches whatever stands in their place. */
function matches(line: DiffLine | undefined, stored: string): boolean {
  if (!line) return false;
  const text = plain(line);
  return text === stored || stored === MASK || (stored.includes(MASK) && redact(text) === stored);
}

const keptBy = ({ code }: Pick<Anchor, 'code'>): string[] =>
  code.flatMap((signed) => (signed.startsWith('-') ? [] : signed.slice(1)));

function startsOf(side: readonly DiffLine[], kept: readonly string[]): number[] {
  return [...side.keys()].filter((start) => kept.every((text, at) => matches(side[start + at], text)));
}

/** The anchor of the patch's lines with these indexes, which are in order. */
export function anchorAt(lines: readonly DiffLine[], indexes: readonly number[]): Anchor {
  const [from = 0, to = 0] = [indexes[0], indexes.at(-1)];
  const named = new Set(indexes);
  // A selection may reach over lines that were hidden.
  const chosen = lines
    .slice(from, to + 1)
    .filter(({ kind }, at) => kind === 'context' || (kind !== 'note' && named.has(from + at)));
  const kept = sideOf(chosen, 'new');
  const line = (kept[0] ?? chosen[0])?.newLine ?? 1;
  const side = sideOf(lines, 'new');
  const texts = storable(lines);
  const stored = (each: DiffLine): string => redact(texts.get(each) ?? '');
  const start = side.filter(({ newLine }) => newLine < line).length;
  const code = chosen.map((each) => SIGNS[each.kind] + stored(each));
  return {
    line,
    code,
    above: side
      .slice(Math.max(0, start - NEIGHBOURS), start)
      .map(stored)
      .reverse(),
    below: side.slice(start + kept.length, start + kept.length + NEIGHBOURS).map(stored),
    unique: kept.length > 0 && startsOf(side, keptBy({ code })).length === 1,
  };
}

/** How many of a comment's neighbours stand in a row from `start` on. A blank line says nothing. */
function fit(side: readonly DiffLine[], start: number, step: 1 | -1, neighbours: readonly string[]): number {
  let score = 0;
  for (const [at, text] of neighbours.entries()) {
    if (!matches(side[start + at * step], text)) return score;
    if (text.trim()) score++;
  }
  // At an end of the file, that end stands in for the neighbours that it lacks.
  return neighbours.length < NEIGHBOURS && !side[start + neighbours.length * step] ? score + 1 : score;
}

interface Candidate {
  readonly start: number;
  readonly end: number;
  readonly score: number;
  readonly changed: boolean;
}

/**
 * Finds a comment's lines in a later patch. Equal lines may stand in several places, so the neighbours decide: if they
 * fit best around other lines, the comment's own have changed.
 */
export function locate(anchor: Anchor, lines: readonly DiffLine[]): Place {
  const side = sideOf(lines, 'new');
  const kept = keptBy(anchor);
  const above = (start: number): number => fit(side, start - 1, -1, anchor.above);
  const below = (end: number): number => fit(side, end, 1, anchor.below);
  const starts = kept.length > 0 ? startsOf(side, kept) : [...side.keys(), side.length];
  const onlyOne = anchor.unique && starts.length === 1;
  const candidates: Candidate[] = starts.map((start) => {
    const end = start + kept.length;
    return { start, end, score: onlyOne ? SURE : above(start) + below(end), changed: false };
  });
  for (let start = 0; start <= side.length; start++) {
    const before = above(start);
    const lastEnd = Math.min(side.length, start + kept.length + (before > 0 ? MAX_GROWTH : 0));
    for (let end = before > 0 ? start : lastEnd; end <= lastEnd; end++) {
      const after = below(end);
      // With no neighbour below, nothing says that they grew.
      if (after > 0 || (before > 0 && end === Math.min(lastEnd, start + kept.length))) {
        candidates.push({ start, end, score: before + after, changed: true });
      }
    }
  }
  const distance = ({ start }: Candidate): number => Math.abs((side[start]?.newLine ?? side.length) - anchor.line);
  const [best] = candidates
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score || Number(a.changed) - Number(b.changed) || distance(a) - distance(b));
  if (!best) return { changed: true };
  const [first, last] = [side[best.start], side[best.end - 1]];
  const at = removedEnd(anchor, lines, last) ?? (last && lines.indexOf(last));
  return { at, first: first?.newLine, last: Math.max(first?.newLine ?? 0, last?.newLine ?? 0), changed: best.changed };
}

/** A comment that ends on a removed line stands under that line, while the patch still shows it. */
function removedEnd({ code }: Anchor, lines: readonly DiffLine[], after: DiffLine | undefined): number | undefined {
  const signed = code.at(-1) ?? '';
  if (!signed.startsWith('-')) return undefined;
  for (let at = after ? lines.indexOf(after) + 1 : 0; lines[at]?.kind === 'removed'; at++) {
    if (matches(lines[at], signed.slice(1))) return at;
  }
  return undefined;
}
