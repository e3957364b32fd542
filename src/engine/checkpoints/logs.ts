import type { Change } from './change.ts';
import { readBlobs } from './objects.ts';
import type { BytePath } from './paths.ts';
import type { CheckpointStore } from './store.ts';
import type { Share, Snapshot } from './turns.ts';

export const isLog = (path: BytePath): boolean => /(\.log(\.\d+)?|(^|\/)nohup\.out)$/.test(path);

/** The ignored logs that only grew, and that no tool `named`. A running program writes those, as it does among data. */
export async function findGrownLogs(
  store: CheckpointStore,
  end: Snapshot,
  changes: readonly Change[],
  named: ReadonlySet<BytePath>,
): Promise<Share[]> {
  const { ignored } = await store.details(end);
  const logs = changes.flatMap(({ bytePath, before, after }) =>
    before && after && ignored.has(bytePath) && isLog(bytePath) && !named.has(bytePath)
      ? { bytePath, before, after }
      : [],
  );
  const blobs = await readBlobs(
    store.shadow,
    logs.flatMap(({ before, after }) => [before.blob, after.blob]),
  );
  return logs.flatMap(({ bytePath, before, after }): Share | [] => {
    const [was, now] = [blobs.get(before.blob) as Buffer, blobs.get(after.blob) as Buffer];
    return now.length > was.length && was.equals(now.subarray(0, was.length))
      ? { bytePath, author: 'user', base: after }
      : [];
  });
}
