import { excerpt } from '../../platform/excerpt.ts';
import { logMetric, readMetrics, recurrences } from '../metrics.ts';
import { headline } from '../render.ts';
import type { MemoryStore } from '../store.ts';
import { vetAnswer } from './changes.ts';
import { pendingReflections } from './pending.ts';
import { digestOf, type Proposal, saveProposal } from './proposal.ts';
import { consult, type SessionAgent } from './reflect.ts';
import { type RetroInput, retroPrompt } from './retro-prompt.ts';
import { findPatterns, MAX_REFLECTIONS, triage } from './triage.ts';

const MAX_LISTED = 10;

/** All of a retro that needs no model. */
export function prepareRetro(store: MemoryStore, now: number): RetroInput {
  const reflections = triage(pendingReflections(store.places), now).slice(0, MAX_REFLECTIONS);
  const entries = store.entries();
  const byLesson = recurrences(readMetrics(store));
  const flagged = entries.flatMap((entry) => {
    const { flagged, recurred, injected } = byLesson.get(entry.id) ?? {};
    return flagged
      ? { id: entry.id, text: `${headline(entry, 200)} (came back in ${recurred} of ${injected} turns)` }
      : [];
  });
  return {
    root: store.workspace.project.root,
    reflections,
    patterns: findPatterns(reflections).slice(0, MAX_LISTED),
    flagged: flagged.slice(0, MAX_LISTED),
    previous: entries.find(({ source }) => source === 'retro')?.summary,
  };
}

/** Asks the agent, read-only, for changes. It saves them as a proposal, and applies none. */
export async function proposeChanges(
  store: MemoryStore,
  input: RetroInput,
  agent: SessionAgent,
  signal: AbortSignal,
): Promise<{ proposal?: Proposal; costUsd?: number; error?: string }> {
  const processed = Object.fromEntries(input.reflections.map(({ path }) => [path, digestOf(path)]));
  const {
    by,
    reply,
    costUsd,
    error: failure,
  } = await consult(store.workspace, agent, { prompt: retroPrompt(input), role: 'plan', signal });
  const evidenced = (names: readonly string[]): string[] => {
    const cited = (name: string): boolean => names.some((each) => each.includes(name));
    const reflections = input.reflections
      .filter(({ name, weight }) => weight !== 'invalid' && cited(name))
      .map(({ name }) => name);
    const lessons = input.flagged.map(({ id }) => id).filter(cited);
    return reflections.length > 1 || lessons.length > 0 ? [...reflections, ...lessons] : [];
  };
  const vetted = failure ? undefined : vetAnswer(reply, input.root, evidenced);
  const error = vetted ? undefined : excerpt(failure ?? `${by} did not answer with a proposal: ${reply}`, 300);
  logMetric(store, { type: 'retro', payload: { by, costUsd, error } });
  if (!vetted) return { costUsd, error };
  const proposal: Proposal = { ...vetted, processed };
  await saveProposal(store, proposal);
  return { proposal, costUsd };
}
