import { channel } from 'node:diagnostics_channel';
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { writeAtomic } from './durable.ts';
import { ifMissing, SetupError } from './errors.ts';
import { readText } from './files.ts';
import { parseObject } from './json.ts';
import { tryLock } from './lock.ts';

export interface JsonFormat<T> {
  /** The version that this Reckoner writes. See docs/formats.md. */
  readonly version: number;
  /** Whether the data has all that its readers rely on. */
  isWhole(data: Partial<T>): boolean;
  /** It only saves time, so a damaged one is dropped without a word. */
  readonly disposable?: boolean;
  /** People may open it. */
  readonly indented?: boolean;
}

/** A writer that holds the lock for longer is suspended, and is not waited for. */
const LOCK_WAIT_MS = 2000;

const damage = channel('reckoner:damaged-file');

/** Calls back with a line for the user whenever a damaged file has been set aside. Returns what stops that. */
export function onDamagedFile(listener: (message: string) => void): () => void {
  const hear = (message: unknown): void => listener(String(message));
  damage.subscribe(hear);
  return () => damage.unsubscribe(hear);
}

/**
 * A stored JSON object with a version, which other processes may replace at any time. One from a newer Reckoner is
 * refused, and a damaged one is set aside, so neither is ever written over as if it were empty.
 */
export class JsonFile<T extends object> {
  private text?: string;
  private value?: T;

  constructor(
    readonly path: string,
    private readonly format: JsonFormat<T>,
  ) {}

  /** The same object as last time, unless the file has changed. `undefined` if it is missing or damaged. */
  read(onDamage = (): void => this.recover()): T | undefined {
    const text = readText(this.path);
    if (text === undefined) return undefined;
    if (text === this.text) return this.value;
    const stored = parseObject<Partial<T> & { version?: unknown }>(text.trimStart());
    const { version = 1, ...data } = stored ?? {};
    if (typeof version === 'number' && version > this.format.version) {
      throw new SetupError(`${this.path} was written by a newer Reckoner. Upgrade to use it.`);
    }
    if (!stored || typeof version !== 'number' || !this.format.isWhole(data as Partial<T>)) return void onDamage();
    this.text = text;
    this.value = data as T;
    return this.value;
  }

  /** Replaces the file in one step, without waiting for the disk. */
  write(value: T): void {
    const text = this.textOf(value);
    this.text = undefined;
    mkdirSync(dirname(this.path), { recursive: true });
    writeFileAtomic.sync(this.path, text, { fsync: false, mode: 0o600 });
    this.text = text;
    this.value = value;
  }

  /** The same, for what has to outlast a power cut. */
  writeDurably(value: T): Promise<void> {
    return writeAtomic(this.path, this.textOf(value), 0o600);
  }

  /** Lets `change` edit what is stored, or else `empty`, while no other process does. */
  update(empty: T, change: (value: T) => void): void {
    const release = tryLock(`${this.path}.lock`, LOCK_WAIT_MS);
    try {
      const value = this.read() ?? empty;
      change(value);
      if (value === empty || this.textOf(value) !== this.text) this.write(value);
    } finally {
      release?.();
    }
  }

  remove(): void {
    rmSync(this.path, { force: true });
  }

  /** Keeps the file under another name, which it returns. */
  setAside(): string {
    const name = existsSync(`${this.path}.damaged`) ? `${this.path}.${Date.now()}.damaged` : `${this.path}.damaged`;
    try {
      renameSync(this.path, name);
    } catch (error) {
      // Another process has just done the same.
      ifMissing(error);
    }
    return name;
  }

  private recover(): void {
    if (this.format.disposable) this.remove();
    else damage.publish(`${basename(this.path)} was damaged, and starts afresh. It is kept as ${this.setAside()}.`);
  }

  private textOf(value: T): string {
    const { version, indented } = this.format;
    return `${JSON.stringify({ version, ...value }, null, indented ? 2 : undefined)}\n`;
  }
}
