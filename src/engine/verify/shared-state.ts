import { mkdirSync, watch } from 'node:fs';
import type { Workspace } from '../platform/workspace.ts';
import { ACCEPTED_FILE } from './review/accepted.ts';
import { stateDirectory } from './state.ts';

/** The ledger and the last verdict are written one after the other, and are read together. */
const SETTLE_MS = 50;

/** Calls back when any Reckoner in this tree has written the ledger or a verdict. Returns what stops that. */
export function watchSharedState(workspace: Workspace, onChange: () => void): () => void {
  const directory = stateDirectory(workspace);
  let timer: NodeJS.Timeout | undefined;
  try {
    mkdirSync(directory, { recursive: true });
    const watcher = watch(directory, { persistent: false }, (_event, name) => {
      if (name !== 'ledger.json' && name !== 'last.json' && name !== ACCEPTED_FILE) return;
      clearTimeout(timer);
      timer = setTimeout(onChange, SETTLE_MS).unref();
    });
    watcher.on('error', () => watcher.close());
    return () => {
      clearTimeout(timer);
      watcher.close();
    };
  } catch {
    // The system may have no watches left. Each turn still reads the ledger afresh.
    return () => {};
  }
}
