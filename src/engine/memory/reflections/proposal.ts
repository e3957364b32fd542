import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { writeAtomic } from '../../platform/durable.ts';
import { messageOf, SetupError } from '../../platform/errors.ts';
import { readText } from '../../platform/files.ts';
import { JsonFile } from '../../platform/json-file.ts';
import { directoryKey } from '../../platform/project.ts';
import { redact } from '../../platform/redact.ts';
import { clip, count } from '../../platform/text.ts';
import { logMetric } from '../metrics.ts';
import type { MemoryStore } from '../store.ts';
import { planChanges, type Vetted } from './changes.ts';

/** What a retro proposed. It waits under Reckoner's home for the user's answer. */
export interface Proposal extends Vetted {
  /** The reflections that it read, each with a digest of its text. */
  readonly processed: Readonly<Record<string, string>>;
}

/** One for each work tree, since that is where its diff applies. */
function fileOf({ workspace }: MemoryStore): JsonFile<Proposal> {
  const path = join(workspace.home, 'retros', `${directoryKey(workspace.project.root)}.json`);
  return new JsonFile(path, { version: 1, isWhole: ({ changes, processed }) => Boolean(changes && processed) });
}

export const digestOf = (path: string): string => createHash('sha256').update(readFileSync(path)).digest('hex');

export function saveProposal(store: MemoryStore, proposal: Proposal): Promise<void> {
  return fileOf(store).writeDurably(proposal);
}

export function readProposal(store: MemoryStore): Proposal | undefined {
  return fileOf(store).read();
}

export function discardProposal(store: MemoryStore): void {
  fileOf(store).remove();
}

/** Makes the approved changes, numbered from 1, then moves the reflections to an archive that the journal cites. */
export async function applyProposal(
  store: MemoryStore,
  proposal: Proposal,
  approved: readonly number[],
): Promise<string> {
  const { home, project } = store.workspace;
  const changes = proposal.changes.filter((_, at) => approved.includes(at + 1));
  let files: ReturnType<typeof planChanges>;
  try {
    files = planChanges(project.root, changes);
  } catch (error) {
    throw new SetupError(`Nothing was changed: ${messageOf(error)}. Run reinforce again.`);
  }
  for (const [path, { after }] of files) await writeAtomic(path, after);
  discardProposal(store);

  const archive = join(home, 'retros', store.places.key);
  // A reflection that was rewritten since has not been processed.
  const processed = Object.keys(proposal.processed).filter(
    (path) => existsSync(path) && digestOf(path) === proposal.processed[path],
  );
  for (const path of processed) await writeAtomic(join(archive, basename(path)), redact(readText(path) ?? ''));
  const lines = proposal.changes.map((change) =>
    clip(
      `- ${changes.includes(change) ? 'Applied to' : 'Declined for'} ${change.file}: ${change.why} Test: ${change.test} Evidence: ${change.evidence.join(', ')}`,
      2000,
    ),
  );
  const summary = [
    `Retro on ${count(processed.length, 'reflection')}, now archived. ${proposal.findings}`,
    ...lines,
  ].join('\n');
  await store.add({ category: 'journal', source: 'retro', summary, files: changes.map(({ file }) => file) });
  for (const path of processed) rmSync(path);
  logMetric(store, { type: 'applied', payload: { changes: changes.length } });
  return `Applied ${count(changes.length, 'change')}. Cleared ${count(processed.length, 'reflection')}; the journal cites the copies in ${archive}.`;
}
