import type { Entry } from '../../../engine/memory/entry.ts';
import { checkPattern } from '../../../engine/memory/rules/patterns.ts';
import { addRule, type RuleDraft } from '../../../engine/memory/rules/rules.ts';
import type { MemoryStore } from '../../../engine/memory/store.ts';

/** Saves a rule of the user's, once its pattern is known to be code. */
export async function addCheckedRule(store: MemoryStore, draft: RuleDraft): Promise<Entry> {
  if (draft.target.kind === 'pattern') {
    const { patternSearch } = await import('../../../engine/tools/code/pattern-search.ts');
    checkPattern(patternSearch, draft.target.text);
  }
  return addRule(store, draft);
}
