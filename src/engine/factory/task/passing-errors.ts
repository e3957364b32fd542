import { setTimeout as delay } from 'node:timers/promises';
import type { ProcessOptions } from '../../platform/process.ts';
import { redact } from '../../platform/redact.ts';
import { clip, count, endOf, oneLine, plainText } from '../../platform/text.ts';
import type { TaskRun } from './task-run.ts';

/** An agent passes its provider's error on as text, so that is all there is to go by. */
const PASSES =
  /rate.?limit|too many requests|overloaded|RESOURCE_EXHAUSTED|(service|temporarily) unavailable|bad gateway|gateway time-?out|internal server error|ECONNRESET|\b(status|error|code|HTTP)\W{0,3}(429|50[0234]|529)\b/i;
const LASTS = /insufficient.quota|billing|credit balance|invalid.api.key|unauthorized/i;
const NAMED_WAIT = /(?:try again|retry)[ -](?:in|after):? ([\d.]+) ?(ms|m|h|s?)/i;
const UNITS: Readonly<Record<string, number>> = { ms: 1, m: 60_000, h: 3_600_000 };

/** Doubling from the first, these come to a little over half an hour. */
const FIRST_WAIT_MS = 15_000;
const MAX_WAITS = 7;
const LONGEST_WAIT_MS = 3_600_000;
const KEPT_STDERR = 2000;

/** How long to wait before another try, or `undefined` if the error is not one that passes. */
function waitFor(error: string, waits: number): number | undefined {
  if (waits >= MAX_WAITS || !PASSES.test(error) || LASTS.test(error)) return undefined;
  const [, amount, unit = ''] = NAMED_WAIT.exec(error) ?? [];
  const named = Number.parseFloat(amount ?? '') * (UNITS[unit.toLowerCase()] ?? 1000);
  if (named > LONGEST_WAIT_MS) return undefined;
  return Math.min((named || FIRST_WAIT_MS) * 2 ** waits, LONGEST_WAIT_MS);
}

/** Runs the agent, logged under `node`, for as long as it ends in a rate limit or a passing server error. */
export async function outwaiting<Result extends { readonly error?: string }>(
  run: TaskRun,
  node: string,
  attempt: (onOutput: NonNullable<ProcessOptions['onOutput']>, again: boolean) => Promise<Result>,
): Promise<Result> {
  for (let waits = 0; ; waits++) {
    let stderr = '';
    const result = await run.capturing(node, (log) =>
      attempt((chunk, stream) => {
        if (stream === 'stderr') stderr = endOf(stderr + chunk, KEPT_STDERR);
        return log(chunk, stream);
      }, waits > 0),
    );
    // Of an agent that is not known, the error is only its exit code.
    const error = result.error && `${result.error}: ${plainText(stderr).trim().split('\n').slice(-3).join(' ')}`;
    const wait = error ? waitFor(error, waits) : undefined;
    if (wait === undefined) return result;
    const how = `${count(Math.ceil(wait / 1000), 'second')} (${waits + 1} of ${MAX_WAITS})`;
    run.notice(`Waiting ${how} after: ${clip(oneLine(redact(error ?? '')), 200)}`);
    await delay(wait, undefined, { signal: run.signal });
  }
}
