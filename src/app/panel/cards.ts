import type { Card, Shelf } from '../../components/lesson.tsx';
import type { Entry } from '../../engine/memory/entry.ts';
import type { State } from './state.ts';

const MAX_REPEATS = 3;

/** Sorts the entries, which come newest first, onto the pane's shelves. Each appears once. */
export function shelve(
  entries: readonly Entry[],
  { learned, injection }: Pick<State, 'learned' | 'injection'>,
): Card[] {
  const reasons = new Map(
    injection?.trace.filter(({ included }) => included).map(({ entry, reason }) => [entry.id, reason]),
  );
  const ranked = [...reasons.keys()];
  const shelves: [Shelf, readonly Entry[]][] = [
    ['just learned', entries.filter(({ id }) => learned.includes(id))],
    [
      'this turn',
      entries.filter(({ id }) => reasons.has(id)).sort((a, b) => ranked.indexOf(a.id) - ranked.indexOf(b.id)),
    ],
    ['pinned', entries.filter(({ pinned }) => pinned)],
    [
      'repeats',
      entries
        .filter(({ repeatCount }) => repeatCount > 1)
        .sort((a, b) => b.repeatCount - a.repeatCount)
        .slice(0, MAX_REPEATS),
    ],
    ['recent', entries],
  ];
  const cards = new Map<Entry, Card>();
  for (const [shelf, members] of shelves) {
    for (const entry of members) {
      if (!cards.has(entry))
        cards.set(entry, { entry, shelf, reason: shelf === 'this turn' ? reasons.get(entry.id) : undefined });
    }
  }
  return [...cards.values()];
}

const haystacks = new WeakMap<Entry, string>();

/** The cards that hold every word of the filter, in any letter case. */
export function filterCards(cards: readonly Card[], filter: string): readonly Card[] {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return cards;
  return cards.filter(({ entry }) => {
    let text = haystacks.get(entry);
    if (text === undefined) {
      text = [entry.summary, entry.category, entry.prevention, entry.fix, entry.files, entry.tags]
        .join(' ')
        .toLowerCase();
      haystacks.set(entry, text);
    }
    return words.every((word) => text.includes(word));
  });
}
