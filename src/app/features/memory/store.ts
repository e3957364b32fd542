import type { Spend } from '../../../engine/memory/metrics.ts';
import { MemoryStore } from '../../../engine/memory/store.ts';
import { count, dollars } from '../../../engine/platform/text.ts';
import type { CommandContext } from '../types.ts';

export function describeSpend({ calls, costUsd, unpriced }: Spend): string {
  const cost = unpriced === calls ? '' : `, ${dollars(costUsd)}`;
  return `${count(calls, 'model call')}${cost}${unpriced > 0 ? ` (${unpriced} with no cost reported)` : ''}`;
}

/** The cockpit's store, or a new one. The CLI names any file that cannot be read, as the cockpit has already. */
export function storeOf({ cockpit, workspace }: Pick<CommandContext, 'cockpit' | 'workspace'>): MemoryStore {
  if (cockpit) return cockpit.memory;
  const store = new MemoryStore(workspace);
  store.entries();
  for (const problem of store.problems()) process.stderr.write(`${problem}\n`);
  return store;
}
