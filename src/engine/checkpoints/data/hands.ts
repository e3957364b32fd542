import { isLog } from '../logs.ts';
import type { BytePath } from '../paths.ts';
import { MEGABYTE } from '../scanner.ts';
import type { Snapshot } from '../turns.ts';
import type { DataFile, SavedData } from './listing.ts';
import type { Vault } from './vault.ts';

/** A script waits while the user's saves are copied, so only this many are, of up to a megabyte each. */
const MAX_SAVES = 200;

/**
 * Who has changed which data in one turn. Data is not merged. If the user saved a file and then the agent changed it,
 * undo goes back to that save. Any other file in which both had a hand stays as it is.
 */
export class DataHands {
  private readonly others = new Set<BytePath>();
  private readonly agents = new Set<BytePath>();
  /** The copied saves after which only the agent has changed the file. */
  private readonly saves = new Map<BytePath, DataFile>();

  constructor(private readonly vault: Vault) {}

  /** What undo leaves, since someone else has changed it. */
  get left(): BytePath[] {
    return [...this.others].filter((path) => !this.saves.has(path) || !this.agents.has(path));
  }

  /** Those of them that the agent has changed too. */
  get tangled(): BytePath[] {
    return this.left.filter((path) => this.agents.has(path));
  }

  /** Someone else's work of which there is no copy. */
  get uncopied(): Set<BytePath> {
    return new Set([...this.others].filter((path) => !this.saves.has(path)));
  }

  /** The saves that the agent went on to change. */
  get changedSaves(): SavedData[] {
    return [...this.saves].filter(([path]) => this.agents.has(path));
  }

  hasSave(path: BytePath): boolean {
    return this.saves.has(path);
  }

  byAgent(path: BytePath): void {
    this.agents.add(path);
  }

  async byOther(path: BytePath, file: DataFile | undefined): Promise<void> {
    this.others.add(path);
    this.saves.delete(path);
    if (file?.kind !== 'file' || file.size > MEGABYTE || isLog(path)) return;
    if (this.agents.has(path) || this.saves.size >= MAX_SAVES) return;
    if (this.vault.holds(file) || (await this.vault.keepNow(path, file))) this.saves.set(path, file);
  }
}

/** A turn's start as undo goes back to it. */
export function withSaves(vault: Vault, start: Snapshot, saves: readonly SavedData[] = []): Snapshot {
  const listing = saves.length > 0 && vault.listing(start.data);
  return listing ? { ...start, data: vault.saveListing(new Map([...listing, ...saves])) } : start;
}
