import { watch } from 'node:fs';
import { join } from 'node:path';
import { JsonFile } from '../platform/json-file.ts';

interface Item {
  readonly time: number;
  readonly text: string;
  readonly told?: boolean;
}

const FILE = 'news.json';
const MAX_ITEMS = 10;

/** What was restored, kept in the store so that an agent hears of it even if another process did it. */
export class News {
  private readonly file: JsonFile<{ items: Item[] }>;
  private toldAt = Date.now();

  constructor(dir: string) {
    this.file = new JsonFile(join(dir, FILE), { version: 1, isWhole: ({ items }) => Array.isArray(items) });
  }

  add(text: string): void {
    this.file.update({ items: [] }, (stored) => {
      stored.items = [...stored.items, { time: Date.now(), text }].slice(-MAX_ITEMS);
    });
  }

  /** What this session's agent has not heard. A new session hears only what no other has. */
  take(): string[] {
    const items = this.file.read()?.items ?? [];
    const unheard = items.filter(({ time, told }) => !told || time > this.toldAt);
    this.toldAt = Date.now();
    if (items.some(({ told }) => !told)) {
      this.file.update({ items }, (stored) => {
        stored.items = stored.items.map((item) => ({ ...item, told: true }));
      });
    }
    return unheard.map(({ text }) => text);
  }
}

/** Calls back when any process may have restored files, until `signal` aborts. */
export function watchRestores(dir: string, signal: AbortSignal, listener: () => void): void {
  watch(dir, { signal, persistent: false }, (_, name) => name === FILE && listener()).on('error', () => {});
}
