import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { startOf } from '../platform/text.ts';
import { isLocal, isUnproven } from './draft-mark.ts';
import { type Edit, linesOf } from './edits.ts';
import { type Category, conventionOf, type Entry, identityOf, isRecorded } from './entry.ts';
import { fixesOnlyTests, hunksOf, isSmallFile } from './fixes.ts';
import { bestOf, type Concept, conceptsOf, type Match, scoresOf, worthOf } from './match.ts';
import { bearingOn } from './signs.ts';
import { termsOf } from './terms.ts';
import { isEveryday } from './vocabulary.ts';
import { fileNameOf, type WordIndex } from './word-index.ts';
import { codeNamesIn } from './worth.ts';

/** The work that entries are ranked against. */
export interface Focus {
  readonly prompt: string;
  readonly root: string;
  readonly branch?: string;
  /** What the session has just worked on, relative to the root. */
  readonly inPlay?: readonly string[];
  /** Identities of the entries that this conversation has had already. */
  readonly told?: ReadonlySet<string>;
  /** Ids of the lessons that keep being injected and never apply. Shared words no longer bring them in. */
  readonly faded?: ReadonlySet<string>;
  /** The agent's edits are seen, so what is about code can wait for that code, where a prompt allows only a guess. */
  readonly hooked?: boolean;
}

export interface Ranked {
  readonly entry: Entry;
  readonly score: number;
  readonly relevant: boolean;
  readonly reason: string;
  readonly caveats: readonly string[];
}

/** The most entries of each kind that one prompt brings in, in the order in which they are injected. */
const LIMITS: Readonly<Record<Exclude<Category, 'rules'>, number>> = {
  mistakes: 6,
  codebase: 4,
  preferences: 3,
  questions: 2,
  journal: 1,
};
const CANDIDATES = 12;

/** Scores count rare words. An entry bears on a prompt when it shares this many, or much of a short prompt. */
const ENOUGH = 1.15;
const SHARE_OF_PROMPT = 0.4;
const LEAST = 0.6;
/** An entry that matches the same words as a better one has to come this close to it. */
const CLOSE = 0.85;
/** Unless it matches this much more than enough in words that no better one has, and so serves another part of the prompt. */
const ANOTHER_TOPIC = 1.3;
const NAMED_FILE = 2;
const FILE_IN_PLAY = 0.5;

/** The best candidates of each category, with a verdict on each. The relevant ones come first, best first. */
export function rankEntries(index: WordIndex, focus: Focus, skip: ReadonlySet<Entry>): Ranked[] {
  const concepts = conceptsOf(index, focus.prompt);
  const scores = scoresOf(index, concepts);
  const waits = (entry: Entry): boolean =>
    entry.files.length > 0 && entry.files.every((file) => waitsForEdit(entry, file, focus));
  const byFile = new Map<number, { file: string; decisive: boolean }>();
  const credit = (file: string, slots: readonly number[], worth: number, decisive: (entry: Entry) => boolean): void => {
    for (const slot of slots.filter((each) => !byFile.has(each))) {
      scores[slot] = (scores[slot] ?? 0) + worth;
      byFile.set(slot, { file, decisive: decisive(index.slots[slot] as Entry) });
    }
  };
  for (const file of filesNamedIn(focus.prompt)) {
    const slots = slotsAbout(index, file, (path) => path.endsWith(`/${file}`) || file.endsWith(`/${path}`));
    // A bare "index.ts" may mean any of many files.
    const meant = new Set(slots.map((slot) => index.slots[slot]?.files.find((path) => path.endsWith(file))));
    if (meant.size <= 2) credit(file, slots, NAMED_FILE, (entry) => !waits(entry));
  }
  for (const file of focus.inPlay ?? []) {
    credit(
      file,
      slotsAbout(index, file),
      FILE_IN_PLAY,
      (entry) => !focus.told?.has(identityOf(entry)) && !isLostIn(entry, file, focus),
    );
  }

  const whole = concepts.reduce((sum, { weight }) => sum + weight, 0);
  // The more a prompt says, the more it shares with any entry by chance.
  const enough = ENOUGH + Math.max(0, Math.log2(whole / 8)) / 2;
  const needed = Math.max(LEAST, Math.min(enough, SHARE_OF_PROMPT * whole));

  return (Object.entries(LIMITS) as [Category, number][]).flatMap(([category, limit]) => {
    const eligible = (entry: Entry): boolean =>
      entry.category === category && !skip.has(entry) && !isAnswered(entry) && entry.source !== 'command';
    const matches = bestOf(index, scores, CANDIDATES, eligible).filter(
      ({ slot, score }) => score > needed / 2 || byFile.has(slot),
    );
    // The prompt after an undo is kept as its reason. That the entry matches it perfectly says nothing against the others.
    const best = matches.find(({ entry }) => entry.source !== 'undo');
    const answered = new Set<Concept>();
    const judged = matches.map((match): Ranked => {
      const shared = concepts.filter((concept) => worthOf(concept, match.slot) > 0);
      const fresh = shared.filter((each) => !answered.has(each)).map((each) => Math.min(1, worthOf(each, match.slot)));
      const about = byFile.get(match.slot);
      const outdone =
        match.score < CLOSE * (best?.score ?? 0) &&
        fresh.reduce((sum, worth) => sum + worth, 0) < ANOTHER_TOPIC * enough;
      const least = waits(match.entry) ? 3 : isUnproven(match.entry) ? 2 : 0;
      const byChance = !sharesSubject(match, shared, least);
      const strong = (match.score >= needed && !byChance) || isNamedIn(focus.prompt, match.entry, shared);
      const faded = focus.faded?.has(match.entry.id);
      const bendsTests = isRecorded(match.entry) && fixesOnlyTests(match.entry);
      const had = match.entry.source === 'auto-verify' && focus.told?.has(identityOf(match.entry));
      const wanted = about?.decisive || (strong && !outdone && !faded && !had);
      const outdated = wanted && isOutdated(match.entry, focus.root);
      const relevant = wanted && !bendsTests && !outdated;
      if (relevant && match.entry.source !== 'undo') for (const concept of shared) answered.add(concept);
      const words = [...new Set(shared.sort((a, b) => b.weight - a.weight).map(({ word }) => word))].slice(0, 5);
      const why = [about && `about ${about.file}`, words.length > 0 && `matches ${words.join(', ')}`]
        .filter(Boolean)
        .join('; ');
      const against =
        (bendsTests && 'its fix changes only tests') ||
        (outdated && 'the code that it quotes is gone') ||
        (had && 'this conversation has had it') ||
        (faded && 'faded, since it never applied') ||
        (strong ? 'a better entry covers it' : 'too weak');
      return { ...weighed(match, focus), relevant, reason: relevant ? why : `${against}: ${why}` };
    });
    judged.sort((a, b) => Number(b.relevant) - Number(a.relevant) || b.score - a.score);
    return judged.map((each, at) =>
      each.relevant && at >= limit
        ? { ...each, relevant: false, reason: `past the limit of ${limit}: ${each.reason}` }
        : each,
    );
  });
}

/** The entries about one file, the weightiest first. */
export function rankAboutFile(index: WordIndex, file: string, focus: Focus): Ranked[] {
  const entries = slotsAbout(index, file).map((slot) => index.slots[slot] as Entry);
  return entries
    .filter((entry) => entry.category !== 'journal' && entry.category !== 'rules' && !isAnswered(entry))
    .filter((entry) => !conventionOf(entry) && !(isRecorded(entry) && fixesOnlyTests(entry)))
    .sort(
      (a, b) =>
        Math.min(b.repeatCount, 3) - Math.min(a.repeatCount, 3) ||
        Number(b.timestamp > a.timestamp) - Number(b.timestamp < a.timestamp),
    )
    .slice(0, CANDIDATES)
    .filter((entry) => !isLostIn(entry, file, focus) && !isOutdated(entry, focus.root))
    .map((entry) => ({
      ...weighed({ entry, score: entry.category === 'mistakes' ? 2 : 1 }, focus),
      relevant: true,
      reason: `about ${file}`,
    }))
    .sort((a, b) => b.score - a.score);
}

/** The lessons about the code that an edit wrote, whichever file they were learned in. */
export function rankAboutEdit(index: WordIndex, file: string, edit: Edit, focus: Focus): Ranked[] {
  return index.entries.flatMap((entry) => {
    const reason = entry.source === 'auto-verify' && bearingOn(entry, file, edit);
    if (!reason || (!conventionOf(entry) && fixesOnlyTests(entry)) || isOutdated(entry, focus.root)) return [];
    return { ...weighed({ entry, score: 1 }, focus), relevant: true, reason };
  });
}

/**
 * Whether a prompt shares `least` telling words with a lesson, or a whole name. For an agent's advice they must be in
 * the advice: the request that led to it, and the code around its fix, are about something else.
 */
function sharesSubject({ entry, slot }: Match, shared: readonly Concept[], least: number): boolean {
  const advised = entry.advice === 'agent' ? new Set(termsOf(entry.summary)) : undefined;
  const own = shared.filter(({ word }) => !advised || advised.has(termsOf(word).at(-1) ?? ''));
  const telling = new Set(own.filter((each) => worthOf(each, slot) >= LEAST).map(({ word }) => word));
  return telling.size >= least || own.some(({ isName }) => isName);
}

/** Whether a prompt names the file or function that an agent's advice is about, or writes another of its names as code. */
function isNamedIn(prompt: string, { advice, summary }: Entry, shared: readonly Concept[]): boolean {
  if (advice !== 'agent') return false;
  const files = filesNamedIn(summary).map(fileNameOf);
  if (files.length > 0 && filesNamedIn(prompt).some((file) => files.includes(fileNameOf(file)))) return true;
  const names = codeNamesIn(summary);
  return shared.some(
    ({ word, weight }) =>
      weight >= LEAST &&
      names.includes(word) &&
      (summary.includes(`${word}(`) || prompt.includes(`${word}(`) || prompt.includes(`\`${word}\``)),
  );
}

/** Whether a lesson is about one spot that has been rewritten since. A task's fix may not have been merged yet. */
function isOutdated(entry: Entry, root: string): boolean {
  const [hunk] = entry.scope === 'project' && isLocal(entry) ? hunksOf(entry) : [];
  // In a small file, the lesson is still about what the file does.
  if (!hunk?.added.length || isSmallFile(resolve(root, hunk.path))) return false;
  const text = linesOf(resolve(root, hunk.path)).join('\n');
  return text !== '' && ![...hunk.added, ...hunk.removed].some((line) => text.includes(line));
}

/** Whether a lesson is about one spot in a large file, where the agent's edit will show if it applies. */
function waitsForEdit({ source, fix }: Entry, file: string, { root, hooked }: Focus): boolean {
  return hooked === true && source === 'auto-verify' && fix !== undefined && !isSmallFile(resolve(root, file));
}

/** Whether a lesson is about one spot in a large file, and nothing points there yet. */
function isLostIn(entry: Entry, file: string, focus: Focus): boolean {
  const { root, prompt } = focus;
  if (waitsForEdit(entry, file, focus)) return true;
  if (!isUnproven(entry) || isSmallFile(resolve(root, file))) return false;
  const ofFile = termsOf(file);
  const asked = new Set(termsOf(startOf(prompt, 2000)).filter((term) => !isEveryday(term) && !ofFile.includes(term)));
  // An agent's advice is prose, with which one shared word is chance. An edit of what it names still brings it.
  return new Set(termsOf(entry.summary).filter((term) => asked.has(term))).size < (isLocal(entry) ? 1 : 2);
}

export function areFilesGone({ files }: Entry, root: string): boolean {
  return files.length > 0 && !files.some((file) => existsSync(resolve(root, file)));
}

/** An entry's standing changes its place among the relevant ones. It never makes one relevant. */
function weighed(
  { entry, score }: Omit<Match, 'slot'>,
  { root, branch }: Omit<Focus, 'prompt'>,
): Pick<Ranked, 'entry' | 'score' | 'caveats'> {
  const gone = areFilesGone(entry, root);
  const elsewhere =
    (entry.scope === 'project' || entry.category !== 'mistakes') &&
    entry.branch &&
    branch &&
    entry.branch !== branch &&
    !/^(main|master)$/.test(entry.branch);
  const caveats = [gone ? 'its files are gone' : [], elsewhere ? `from branch ${entry.branch}` : []].flat();
  const factors = [gone && 0.5, elsewhere && 0.85, entry.promoted && 1.3, entry.resolved === false && 1.1];
  return { entry, caveats, score: factors.reduce<number>((product, factor) => product * (factor || 1), score) };
}

function isAnswered({ category, resolved }: Entry): boolean {
  return category === 'questions' && resolved === true;
}

/** Paths are compared without case, since older entries hold them lower-cased. */
function slotsAbout(index: WordIndex, file: string, alike?: (path: string) => boolean): number[] {
  const lower = file.toLowerCase();
  return (index.fileNames.get(fileNameOf(file)) ?? []).filter((slot) =>
    index.slots[slot]?.files.some((path) => path.toLowerCase() === lower || alike?.(path.toLowerCase())),
  );
}

const MAX_NAMED = 50;

function filesNamedIn(prompt: string): string[] {
  const words = prompt.slice(0, 20_000).split(/[\s"'`()<>,;:!?@\u3000-\u303f\uff00-\uffef]+/);
  const names = words.filter((word) => word.length < 300 && /\w[./]\w|^\.\w|^[A-Z]\w+file$/.test(word));
  return [...new Set(names.map((name) => name.replace(/^\.\/|\.+$/g, '').toLowerCase()))].slice(0, MAX_NAMED);
}
