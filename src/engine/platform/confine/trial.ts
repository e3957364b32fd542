import { messageOf } from '../errors.ts';
import { type Argv, type ProcessOptions, runProcess } from '../process.ts';
import { clip, oneLine } from '../text.ts';

const TIMEOUT_MS = 60_000;

/** Really starts a sandbox, since an installed one may still be forbidden its namespaces. Gives the cause if it fails. */
export async function whyNotStarting(
  command: () => Argv,
  { cwd, env }: Pick<ProcessOptions, 'cwd' | 'env'>,
): Promise<string | undefined> {
  const cause = await Promise.resolve()
    .then(() => runProcess(command(), { cwd, env, timeoutMs: TIMEOUT_MS }))
    .then(({ code, stderr }) => (code === 0 ? undefined : stderr.toString() || 'it did not answer'), messageOf);
  return cause && clip(oneLine(cause), 200);
}
