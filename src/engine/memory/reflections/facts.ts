import { excerpt } from '../../platform/excerpt.ts';
import { count, firstFew, startOf } from '../../platform/text.ts';
import type { Sections } from './document.ts';
import type { Row } from './transcript.ts';

/** What the loop saw of a session. */
export interface Facts {
  readonly prompts: readonly string[];
  readonly files: readonly string[];
  readonly tools: number;
  /** The status of each check that gave one. */
  readonly verdicts: readonly string[];
  readonly failures: readonly string[];
  readonly outstanding: readonly string[];
  /** Undone turns and refused tool calls. */
  readonly corrections: readonly string[];
  readonly openSteps: readonly string[];
  /** The last turn's, unless it never ended. */
  readonly outcome?: string;
  readonly reply?: string;
}

const MAX_LISTED = 10;
const MIN_EVENTS = 3;

export function factsOf(rows: readonly Row[]): Facts {
  const of = (type: string, key: string): string[] =>
    rows.filter((row) => row.type === type).flatMap(({ properties }) => [properties[key] ?? []].flat().map(String));
  const last = (...types: string[]): Row['properties'] =>
    rows.findLast(({ type }) => types.includes(type))?.properties ?? {};
  const { outcome, reply } = last('turn-start', 'turn-end') as { outcome?: string; reply?: string };
  return {
    prompts: of('turn-start', 'prompt'),
    files: [...new Set(of('changed', 'paths'))],
    tools: of('tool', 'name').length,
    verdicts: of('verdict', 'status'),
    failures: [...new Set(of('verdict', 'failures'))],
    outstanding: (last('verdict', 'accepted', 'undo').failures ?? []) as string[],
    corrections: [
      ...of('undo', 'files').map((files) => `The user undid a change to ${files}`),
      ...of('refused', 'reason').map((reason) => `Refused: ${reason}`),
    ],
    openSteps: (last('steps').open ?? []) as string[],
    outcome,
    reply,
  };
}

/** Whether a model could find anything in it. */
export function isTrivial({ prompts, files, tools, corrections }: Facts): boolean {
  return (
    prompts.length === 0 || (files.length + corrections.length === 0 && (prompts.length < MIN_EVENTS || tools === 0))
  );
}

/** Whether the bare facts are worth keeping: something went wrong, or the session was a long one. */
export function isNotable(facts: Facts): boolean {
  return (
    !isTrivial(facts) &&
    (facts.failures.length + facts.corrections.length > 0 ||
      (facts.files.length > 0 && facts.prompts.length >= MIN_EVENTS))
  );
}

function list(items: readonly string[], limit = MAX_LISTED): string | undefined {
  const lines = firstFew(items, limit, (item) => excerpt(item, 300));
  return lines.map((line) => `- ${line}`).join('\n') || undefined;
}

/** A reflection without a model. It draws no lesson and gives no advice. */
export function sectionsOf(facts: Facts): Sections {
  const { prompts, files, verdicts, failures, outstanding, corrections, openSteps, outcome } = facts;
  const passed = verdicts.filter((status) => status === 'passed').length;
  const grade =
    outstanding.length > 0 || outcome === 'error'
      ? 'FAILED'
      : outcome === 'completed' && verdicts.at(-1) === 'passed'
        ? 'ACCOMPLISHED'
        : 'PARTIAL';
  const ending = outcome
    ? `the last one ${outcome === 'error' ? 'ended in an error' : `was ${outcome}`}`
    : 'the last one never ended';
  const checks =
    verdicts.length > 0 ? `${passed} of ${count(verdicts.length, 'run')} of the checks passed` : 'Nothing was checked';
  const mistakes = failures.map((failure) => `${failure}${outstanding.includes(failure) ? ' (still failing)' : ''}`);
  return {
    Goal: list(prompts),
    Outcome: `${grade}: ${count(prompts.length, 'turn')}; ${ending}.`,
    'What worked': files.length > 0 ? `Changed:\n${list(files)}` : undefined,
    'Mistakes and corrections': list([...corrections, ...mistakes]),
    'What was left undone': list([...outstanding, ...openSteps]),
    'Quality check': `${checks}.`,
  };
}

/** Where the work stood, for the journal. */
export function journalOf({ prompts, files, outstanding, openSteps, reply }: Facts): string {
  const parts = {
    'Asked for': list(prompts.slice(-3)),
    Changed: list(files.toReversed(), 8),
    'Still failing': list(outstanding, 5),
    'Open steps': list(openSteps, 5),
    'Last reply': list(reply ? [reply] : []),
  };
  const lines = Object.entries(parts).flatMap(([title, text]) => (text ? `${title}:\n${text}` : []));
  return startOf(['The conversation was compacted.', ...lines].join('\n'), 7000);
}
