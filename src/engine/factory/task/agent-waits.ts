import type { ProcessOptions } from '../../platform/process.ts';
import { endOf, plainText } from '../../platform/text.ts';
import { type FirstWaits, outwait } from '../passing-errors.ts';
import type { TaskRun } from './task-run.ts';

/** With their doubling, these come to a little over half an hour. */
const MODEL_WAITS: FirstWaits = { rateLimitMs: 15_000, serverErrorMs: 15_000 };
const KEPT_STDERR = 2000;

/** Runs the agent, logged under `node`, for as long as it ends in a rate limit or a passing server error. */
export function outwaiting<Result extends { readonly error?: string }>(
  run: TaskRun,
  node: string,
  attempt: (onOutput: NonNullable<ProcessOptions['onOutput']>, again: boolean) => Promise<Result>,
): Promise<Result> {
  return outwait(run, MODEL_WAITS, async (again) => {
    let stderr = '';
    const result = await run.capturing(node, (log) =>
      attempt((chunk, stream) => {
        if (stream === 'stderr') stderr = endOf(stderr + chunk, KEPT_STDERR);
        return log(chunk, stream);
      }, again),
    );
    // Of an agent that is not known, the error is only its exit code.
    const said = plainText(stderr).trim().split('\n').slice(-3).join(' ');
    return { ...result, failure: result.error && [result.error, said].filter(Boolean).join(': ') };
  });
}
