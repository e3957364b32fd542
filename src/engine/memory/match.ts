import type { Entry } from './entry.ts';
import { isIdentifier, termsOfWord, wordsOf } from './terms.ts';
import { isEveryday, synonymsOf } from './vocabulary.ts';
import type { WordIndex } from './word-index.ts';

/** One idea in a text: a word, with its other forms and its synonyms. */
export interface Concept {
  /** As the user wrote it. */
  readonly word: string;
  /** It is a whole identifier of several parts, and memory knows it. */
  readonly isName: boolean;
  /** What a perfect match is worth: 1 for a rare word, near 0 for a common one. */
  readonly weight: number;
  /** Sorted lists of the slots that match it, best first. */
  readonly hits: readonly { readonly slots: readonly number[]; readonly worth: number }[];
}

export interface Match {
  readonly entry: Entry;
  readonly slot: number;
  /** Roughly, how many rare words it shares with the text. */
  readonly score: number;
}

const SYNONYM_WORTH = 0.8;
const SUBJECT_WORTH = 1.6;
const QUOTED_WORTH = 0.5;
const EVERYDAY_WORTH = 0.25;
const WHOLE_WORTH = 2;
const PART_WORTH = 0.4;
/** Rarity is judged as if memory held this many entries more, or in a small one no word would be rare. */
const PRIOR_ENTRIES = 200;
/** An entry that states more terms than this matches by chance more often, and its matches count for less. */
const USUAL_LENGTH = 30;
/** Of a long paste, the request is at one end or the other. */
const MAX_END = 1500;

export function conceptsOf(index: WordIndex, text: string): Concept[] {
  const ends = text.length > 2 * MAX_END ? `${text.slice(0, MAX_END)} ${text.slice(-MAX_END)}` : text;
  const said = new Map<string, string>();
  for (const word of wordsOf(ends)) for (const term of termsOfWord(word)) said.set(term, said.get(term) ?? word);

  // Where memory knows an identifier as a whole, an entry that only has its parts is about something else.
  const wholes = new Set<string>();
  const parts = new Set<string>();
  for (const word of new Set(wordsOf(ends))) {
    const terms = isIdentifier(word) ? termsOfWord(word) : [];
    const whole = terms.at(-1);
    if (!whole || !index.terms.has(whole)) continue;
    wholes.add(whole);
    for (const part of terms.slice(0, -1)) parts.add(part);
  }
  const emphasis = (term: string): number => (wholes.has(term) ? WHOLE_WORTH : parts.has(term) ? PART_WORTH : 1);

  const total = index.size + PRIOR_ENTRIES;
  const frequency = (term: string): number => {
    const postings = index.terms.get(term);
    return postings ? postings.subject.length + postings.stated.length + postings.quoted.length : 0;
  };
  const rarity = (term: string): number =>
    Math.max(0, 1 - Math.log(Math.max(1, frequency(term))) / Math.log(total)) *
    (isEveryday(term) ? EVERYDAY_WORTH : 1) *
    emphasis(term);

  const seen = new Set<readonly string[]>();
  return [...said].flatMap(([term, word]) => {
    const group = synonymsOf(term) ?? [term];
    if (seen.size === seen.add(group).size) return [];
    const weight = rarity(term);
    const hits = group.flatMap((each) => {
      const postings = index.terms.get(each);
      if (!postings) return [];
      const worth = said.has(each) ? rarity(each) : SYNONYM_WORTH * Math.min(weight, rarity(each));
      return [
        { slots: postings.subject, worth: worth * SUBJECT_WORTH },
        { slots: postings.stated, worth },
        { slots: postings.quoted, worth: worth * QUOTED_WORTH },
      ];
    });
    return { word, isName: wholes.has(term), weight, hits: hits.sort((a, b) => b.worth - a.worth) };
  });
}

/** Each slot's score. A concept counts once for an entry, in its best form. */
export function scoresOf(index: WordIndex, concepts: readonly Concept[]): Float32Array {
  const scores = new Float32Array(index.slots.length);
  const counted = new Int32Array(index.slots.length).fill(-1);
  concepts.forEach(({ hits }, at) => {
    for (const { slots, worth } of hits) {
      for (const slot of slots) {
        if (counted[slot] === at) continue;
        counted[slot] = at;
        scores[slot] = (scores[slot] ?? 0) + worth;
      }
    }
  });
  index.lengths.forEach((length, slot) => {
    if (length > USUAL_LENGTH) scores[slot] = (scores[slot] ?? 0) * (USUAL_LENGTH / length) ** 0.25;
  });
  return scores;
}

/** What one concept adds to one slot's score. */
export function worthOf({ hits }: Concept, slot: number): number {
  return hits.find(({ slots }) => holds(slots, slot))?.worth ?? 0;
}

/** The best `limit` entries that are `wanted`, the newer first among equals. */
export function bestOf(
  index: WordIndex,
  scores: Float32Array,
  limit: number,
  wanted: (entry: Entry) => boolean,
): Match[] {
  const best: Match[] = [];
  const beats = (score: number, entry: Entry, other: Match): boolean =>
    score > other.score || (score === other.score && entry.timestamp > other.entry.timestamp);
  for (let slot = 0; slot < scores.length; slot++) {
    const score = scores[slot] ?? 0;
    const worst = best[limit - 1];
    if (score <= 0 || (worst && score < worst.score)) continue;
    const entry = index.slots[slot];
    if (!entry || !wanted(entry) || (worst && !beats(score, entry, worst))) continue;
    const at = best.findIndex((other) => beats(score, entry, other));
    best.splice(at < 0 ? best.length : at, 0, { entry, slot, score });
    if (best.length > limit) best.pop();
  }
  return best;
}

function holds(sorted: readonly number[], slot: number): boolean {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] ?? 0) < slot) low = middle + 1;
    else high = middle;
  }
  return sorted[low] === slot;
}
