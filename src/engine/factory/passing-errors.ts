import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../platform/errors.ts';
import { redact } from '../platform/redact.ts';
import { clip, count, oneLine } from '../platform/text.ts';

/** Agents, gh and git pass a server's error on as text, so that is all there is to go by. */
const RATE_LIMIT =
  /rate.?limit|too many requests|submitted too quickly|RESOURCE_EXHAUSTED|\b(status|error|code|HTTP)\W{0,3}429\b/i;
const SERVER_ERROR =
  /overloaded|(service|temporarily) unavailable|bad gateway|gateway time-?out|internal server error|ECONNRESET|connection reset|\b(status|error|code|HTTP)\W{0,3}(50[0234]|529)\b/i;
const LASTS = /insufficient.quota|billing|credit balance|invalid.api.key|unauthorized/i;
const NAMED_WAIT = /(?:try again|retry)[ -](?:in|after):? ([\d.]+) ?(ms|m|h|s?)/i;
const UNITS: Readonly<Record<string, number>> = { ms: 1, m: 60_000, h: 3_600_000 };

const MAX_WAITS = 7;
const LONGEST_WAIT_MS = 3_600_000;

/** The first wait for each kind of error, unless the error names one. Each later wait is twice as long. */
export interface FirstWaits {
  readonly rateLimitMs: number;
  readonly serverErrorMs: number;
}

/** Whoever is waiting. */
export interface Waiter {
  readonly signal: AbortSignal;
  /** Shows that a wait begins. Without it, nothing is waited out. */
  readonly onWait?: (message: string, waited: Promise<unknown>) => void;
}

export const passes = (error: string): boolean =>
  (RATE_LIMIT.test(error) || SERVER_ERROR.test(error)) && !LASTS.test(error);

/** How long to wait before another try, or `undefined` if the error is not one that passes. */
function waitFor(error: string, waits: number, { rateLimitMs, serverErrorMs }: FirstWaits): number | undefined {
  if (waits >= MAX_WAITS || !passes(error)) return undefined;
  const first = RATE_LIMIT.test(error) ? rateLimitMs : serverErrorMs;
  const [, amount, unit = ''] = NAMED_WAIT.exec(error) ?? [];
  const named = Number.parseFloat(amount ?? '') * (UNITS[unit.toLowerCase()] ?? 1000);
  if (named > LONGEST_WAIT_MS) return undefined;
  return Math.min((named || first) * 2 ** waits, LONGEST_WAIT_MS);
}

/** Repeats `attempt` for as long as its `failure` is a rate limit or a passing server error. */
export async function outwait<Result extends { readonly failure?: string }>(
  { signal, onWait }: Waiter,
  firstWaits: FirstWaits,
  attempt: (again: boolean) => Promise<Result>,
): Promise<Result> {
  for (let waits = 0; ; waits++) {
    const result = await attempt(waits > 0);
    const { failure = '' } = result;
    const wait = waitFor(failure, waits, firstWaits);
    if (wait === undefined || !onWait) return result;
    const until = new Date(Date.now() + wait).toTimeString().slice(0, 8);
    const how = `${count(Math.ceil(wait / 1000), 'second')}, until ${until} (${waits + 1} of ${MAX_WAITS}),`;
    const waited = delay(wait, undefined, { signal });
    onWait(`Waiting ${how} after: ${clip(oneLine(redact(failure)), 200)}`, waited);
    await waited;
  }
}

/** The same for work that fails by throwing. */
export async function outwaitThrown<T>(waiter: Waiter, firstWaits: FirstWaits, work: () => Promise<T>): Promise<T> {
  const { outcome } = await outwait(waiter, firstWaits, async () => {
    const outcome = work();
    return { outcome, failure: await outcome.then(() => undefined, messageOf) };
  });
  return outcome;
}
