import type { Offer } from '../offers.ts';
import type { MemoryStore } from '../store.ts';
import { describeTarget } from './describe.ts';
import { addRule, findRule, type RuleDraft, removeRule } from './rules.ts';

/** Saves a rule as proposed, so that it can also be taken up later. `undefined` if there is such a rule already. */
export async function proposeRule(store: MemoryStore, draft: RuleDraft, why: string): Promise<Offer | undefined> {
  if (findRule(store, draft.target)) return undefined;
  const rule = await addRule(store, { ...draft, proposed: true });
  const does = describeTarget(draft.target, draft.files);
  return {
    message: `${why} a rule that ${does}`,
    yes: {
      label: 'enforces it',
      command: `rule accept ${rule.id}`,
      act: () => store.enforce(rule).then(() => `A rule now ${does}, for every agent.`),
    },
    no: {
      label: 'drops it',
      command: `rule remove ${rule.id}`,
      act: () => removeRule(store, rule).then(() => 'Dropped the proposal.'),
    },
  };
}
