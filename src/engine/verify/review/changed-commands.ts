import { without } from '../compare.ts';
import type { Failure, ReviewItem } from '../types.ts';
import { successorOf } from './commands.ts';
import { formerChecking, treeOf } from './mixed-trees.ts';
import type { Experiment, Rejections } from './old-checks.ts';
import { itemOf } from './wording.ts';

/** The checks that a turn removed, or left running no test, though they found nothing wrong. */
export function droppedChecks({ commands, verdict }: Experiment, { former, failures }: Rejections): ReviewItem[] {
  return commands.retired.flatMap((check) => {
    const successor = successorOf(check, commands);
    const before = former.find((result) => result.check.name === check.name);
    const now = verdict.results.find((result) => result.check.name === successor?.name);
    const emptied = before?.ran && now?.status !== 'failed' && now && !now.ran;
    const explained = failures.some((failure) => failure.check === check.name);
    if (explained || before?.status !== 'passed' || (successor && !emptied)) return [];
    const message = successor ? 'its new command reports no test' : 'this check no longer runs';
    return [itemOf('out-of-sight', { check: check.name, kind: check.kind, message })];
  });
}

/** The verdict's failures that only a changed command finds: with the old one, the same files pass. */
export async function onlyByNewCommands({ trial, change, commands, verdict }: Experiment): Promise<Failure[]> {
  const found: Failure[] = [];
  for (const check of commands.retired) {
    const successor = successorOf(check, commands);
    const own = [...verdict.introduced, ...(verdict.undecided ?? [])].filter((each) => each.check === successor?.name);
    if (own.length === 0) continue;
    const { files, texts } = await formerChecking(change, true, false);
    const manifests = new Map([...texts].filter(([path]) => change.roleOf(path) === 'manifest'));
    const [now] = await trial.run([check], await treeOf(trial.trees, change.to, { files, texts: manifests }));
    const [before] = now?.failures.length ? await trial.run([check], change.from) : [];
    if (now && without(now.failures, before?.failures ?? []).length === 0) found.push(...own);
  }
  return found;
}
