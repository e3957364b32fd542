import { SetupError } from '../../platform/errors.ts';
import { clip, oneLine, shellQuote } from '../../platform/text.ts';
import type { Entry } from '../entry.ts';
import { storable } from '../format.ts';
import type { Offer, OfferChoice } from '../offers.ts';
import { describeTarget } from '../rules/describe.ts';
import { addRule, findRule, removeRule } from '../rules/rules.ts';
import type { MemoryStore } from '../store.ts';
import { ownWords } from './own-words.ts';
import { contradicts, forbiddenBy, programsWanted } from './stance.ts';
import { findInstruction } from './standing.ts';

const QUOTED = 40;
const quote = (text: string): string => `"${clip(oneLine(text), QUOTED)}"`;
const normal = (text: string): string =>
  oneLine(text)
    .toLowerCase()
    .replace(/[.!]+$/, '');

/**
 * Keeps the standing instruction in a prompt, or offers to. `ran` holds the programs that the agent has run.
 */
export async function learnFromUser(
  store: MemoryStore,
  prompt: string,
  ran: readonly string[],
  offer: (offer: Offer) => void,
): Promise<void> {
  const instruction = findInstruction(prompt);
  if (!instruction) return;
  const text = storable(instruction.text);
  if (!instruction.sure && !isKept(store, text)) return offer(offerToKeep(store, text, ran, offer));
  const kept = await keepEach(store, text, ran);
  offer(kept);
  const doubtful = storable(instruction.doubtful ?? '');
  if (!doubtful || isKept(store, doubtful)) return;
  // The keys apply to the latest message, so it goes on saying what was kept.
  const { message, yes } = offerToKeep(store, doubtful, ran, offer);
  offer({ message: `${kept.message}. Also, ${message}`, yes, no: kept.no && { ...kept.no, label: 'drops the first' } });
}

/**
 * The agent's model reads every prompt anyway, and knows an instruction that is given in passing. What it quotes is
 * offered only if the user typed it in one of these `prompts`. Returns what the agent is told.
 */
export function learnFromQuote(
  store: MemoryStore,
  quoted: string,
  prompts: readonly string[],
  ran: readonly string[],
  offer: (offer: Offer) => void,
): string {
  const words = normal(quoted.replace(/^["“](.*)["”]$/s, '$1'));
  const typed = prompts.map((prompt) => oneLine(ownWords(prompt).sentences.join(' ')));
  const source = words && typed.findLast((each) => each.toLowerCase().includes(words));
  if (!source) throw new SetupError('The user did not type those words. Quote them exactly, or leave out `quoted`.');
  const start = source.toLowerCase().indexOf(words);
  const text = storable(source.slice(start, start + words.length));
  // The prompt's wording may have had it kept, as part of a longer sentence.
  const preferences = store.entries().filter(({ category }) => category === 'preferences');
  if (preferences.some(({ summary }) => normal(summary).includes(words))) return 'That is kept already.';
  offer(offerToKeep(store, text, ran, offer));
  return 'Offered. It is kept once the user says yes.';
}

function isKept(store: MemoryStore, text: string): boolean {
  const kept = store.entries().flatMap(({ category, summary }) => (category === 'preferences' ? normal(summary) : []));
  return text.split('\n').every((line) => kept.includes(normal(line)));
}

function offerToKeep(store: MemoryStore, text: string, ran: readonly string[], offer: (offer: Offer) => void): Offer {
  const act = async (): Promise<string> => {
    offer(await keepEach(store, text, ran));
    return '';
  };
  const command = text
    .split('\n')
    .map((line) => `memory keep ${shellQuote(line)}`)
    .join(' && reckoner ');
  const yes = { label: 'keeps it for every session', command, act };
  return { message: `${quote(text)} sounds lasting`, yes };
}

/** Each line is a preference of its own, so that it can be dropped or enforced alone. The keys take them together. */
async function keepEach(store: MemoryStore, text: string, ran: readonly string[]): Promise<Offer> {
  const offers: Offer[] = [];
  for (const line of text.split('\n')) offers.push(await keepPreference(store, line, ran));
  if (offers.length === 1) return offers[0] as Offer;
  const drops = offers.flatMap(({ no }) => no ?? []);
  const act = async (): Promise<string> => {
    for (const drop of drops) await drop.act();
    return `Dropped ${drops.length} preferences.`;
  };
  const no = { label: 'drops them', command: drops.map(({ command }) => command).join(' && reckoner '), act };
  return { message: `Kept ${offers.length} preferences`, no, yes: offers.find(({ yes }) => yes)?.yes };
}

/** Saves a preference in the user's words. The offer is to replace what it contradicts, or else to enforce it. */
export async function keepPreference(store: MemoryStore, text: string, ran: readonly string[]): Promise<Offer> {
  const before = store.entries().filter(({ scope }) => scope !== 'global');
  const same = before.find(({ category, summary }) => category === 'preferences' && normal(summary) === normal(text));
  const entry = same ?? (await store.add({ category: 'preferences', source: 'user', summary: text }));
  const wanted = programsWanted(text);
  const outdated = before.filter(
    (each) =>
      each !== same &&
      (each.category === 'preferences' || each.category === 'rules') &&
      (contradicts(each.summary, text) || (each.target?.kind === 'command' && wanted.includes(each.target.text))),
  );
  const no: OfferChoice = {
    label: 'drops it',
    command: `memory drop ${entry.id}`,
    act: () => store.remove(entry).then(() => `Dropped ${quote(text)}.`),
  };
  const message = `Kept ${quote(text)}`;
  if (outdated.length > 0) {
    // The footer may cut the list short, so the rules come first.
    const named = outdated
      .toSorted((a, b) => Number(b.category === 'rules') - Number(a.category === 'rules'))
      .map(({ category, summary }) => (category === 'rules' ? 'the rule ' : '') + quote(summary))
      .join(' and ');
    const act = async (): Promise<string> => {
      for (const each of outdated) await dropEntry(store, each);
      return `Replaced ${named}.`;
    };
    const command = outdated
      .map(({ id, category }) => `${category === 'rules' ? 'rule remove' : 'memory drop'} ${id}`)
      .join(' && reckoner ');
    return { message, no, yes: { label: `replaces ${named}`, command, act } };
  }
  const target = forbiddenBy(text, ran);
  if (!target || (findRule(store, target) && !findRule(store, target)?.proposed)) return { message, no };
  const yes: OfferChoice = {
    label: describeTarget(target),
    command: `rule add --say ${shellQuote(text)} --${target.kind} ${shellQuote(target.text)}`,
    act: () =>
      addRule(store, { say: text, target }).then(() => `A rule now ${describeTarget(target)}, for every agent.`),
  };
  return { message, no, yes };
}

export function dropEntry(store: MemoryStore, entry: Entry): Promise<void> {
  return entry.category === 'rules' ? removeRule(store, entry) : store.remove(entry);
}
