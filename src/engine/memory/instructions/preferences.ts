import { clip, oneLine, shellQuote } from '../../platform/text.ts';
import type { Entry } from '../entry.ts';
import { storable } from '../format.ts';
import type { Offer, OfferChoice } from '../offers.ts';
import { describeTarget } from '../rules/describe.ts';
import { addRule, findRule, removeRule } from '../rules/rules.ts';
import type { MemoryStore } from '../store.ts';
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
  const keep = async (): Promise<void> => offer(await keepPreference(store, text, ran));
  const known = store
    .entries()
    .some((each) => each.category === 'preferences' && normal(each.summary) === normal(text));
  if (instruction.sure || known) return keep();
  const act = async (): Promise<string> => keep().then(() => '');
  const yes = { label: 'keeps it for every session', command: `memory keep ${shellQuote(text)}`, act };
  offer({ message: `${quote(text)} sounds lasting`, yes });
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
