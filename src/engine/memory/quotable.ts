import { join } from 'node:path';
import type { CheckpointStore } from '../checkpoints/store.ts';
import { Secrets } from '../policy/secrets.ts';

const MAX_DIFFED_FILES = 200;

/** A lesson goes to a model and may be shared, so it quotes no file that git ignores or the guardrails protect. */
export async function quotableDiff(
  store: CheckpointStore,
  from: string,
  to: string,
  only?: readonly string[],
): Promise<string> {
  const { workspace } = store;
  const secrets = new Secrets(workspace);
  const changes = (await store.changes(from, to))
    .filter(({ path }) => only?.includes(path) ?? true)
    .slice(0, MAX_DIFFED_FILES);
  const ignored = await store.shadow.findIgnored(changes.map(({ bytePath }) => bytePath));
  const paths = changes.flatMap(({ path, bytePath }) =>
    ignored.has(bytePath) || secrets.includes(join(workspace.project.root, path)) ? [] : path,
  );
  return paths.length > 0 ? store.diff(from, to, paths) : '';
}
