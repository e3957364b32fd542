import { randomUUID } from 'node:crypto';
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { namesIn } from '../../platform/files.ts';
import { readJsonLines } from '../../platform/json.ts';
import { createOwnerLock, isLocked, tryLock } from '../../platform/lock.ts';
import { redact } from '../../platform/redact.ts';
import { endOf, startOf } from '../../platform/text.ts';
import type { MemoryStore } from '../store.ts';

export interface Row {
  readonly time: string;
  readonly type: string;
  readonly properties: Readonly<Record<string, unknown>>;
}

const MAX_STRING = 8000;
const MAX_ITEMS = 50;
const MAX_KEPT = 200;
const DAY_MS = 24 * 60 * 60 * 1000;
/** Stands beside a transcript until its session has been reflected on: `SESSION.PID.open`. */
/** Marks a transcript that is owed its reflection. The process that owes it holds the mark's lock. */
const MARKER = /^([^.]+)\..*open$/;

export function transcriptsOf({ workspace, places }: Pick<MemoryStore, 'workspace' | 'places'>): string {
  return join(workspace.home, 'transcripts', places.key);
}

export function readTranscript(path: string): Row[] {
  return readJsonLines<Row>(path, Number.POSITIVE_INFINITY).filter(({ properties }) => properties);
}

/** One session's events, redacted, each on disk as soon as it has happened. */
export class Transcript {
  readonly path: string;
  private size = 0;
  private dropped = 0;
  /** How many rows of the start stay, once the limit has been reached. */
  private head?: number;

  constructor(
    directory: string,
    private readonly maxBytes: number,
  ) {
    const started = new Date().toISOString().replace('T', '-').replaceAll(':', '').slice(0, 17);
    this.path = join(directory, `${started}-${randomUUID().slice(0, 8)}.jsonl`);
    mkdirSync(directory, { recursive: true });
    this.append('session', { version: 1 });
  }

  append(type: string, properties: object): void {
    const line = this.format(type, properties);
    appendFileSync(this.path, line);
    this.size += Buffer.byteLength(line);
    if (this.size > this.maxBytes) this.dropMiddle();
  }

  private format(type: string, properties: object): string {
    const time = new Date().toISOString();
    for (let limit = MAX_STRING; ; limit >>= 1) {
      const line = JSON.stringify({ time, type, properties }, (key, value) => {
        if (Array.isArray(value)) return value.slice(0, Math.min(MAX_ITEMS, 1 + (limit >> 4)));
        return typeof value === 'string' && key !== 'time' && key !== 'type' ? bothEnds(redact(value), limit) : value;
      });
      if (Buffer.byteLength(line) <= this.maxBytes / 4 || limit < 16) return `${line}\n`;
    }
  }

  /** Keeps the first quarter, and a last half in which the outcome is. The quarter left over spaces out the rewrites. */
  private dropMiddle(): void {
    const lines = readFileSync(this.path, 'utf8').split(/(?<=\n)/);
    const fitting = (some: readonly string[], bytes: number): number => {
      let used = 0;
      return some.findIndex((line) => {
        used += Buffer.byteLength(line);
        return used > bytes;
      });
    };
    if (this.head === undefined) this.head = fitting(lines, this.maxBytes / 4);
    else lines.splice(this.head, 1);
    const rest = lines.slice(this.head);
    const tail = rest.slice(-fitting(rest.toReversed(), this.maxBytes / 2));
    this.dropped += rest.length - tail.length;
    const text = [...lines.slice(0, this.head), this.format('truncated', { rows: this.dropped }), ...tail].join('');
    writeFileSync(`${this.path}.tmp`, text);
    renameSync(`${this.path}.tmp`, this.path);
    this.size = Buffer.byteLength(text);
  }
}

function bothEnds(text: string, limit: number): string {
  return text.length <= limit ? text : `${startOf(text, limit >> 1)} … ${endOf(text, limit >> 1)}`;
}

export const sessionOf = (transcript: string): string => basename(transcript, '.jsonl');

/** Says that this process owes a transcript its reflection, until it calls the function that it gets back. */
export function markOpen(transcript: string): () => void {
  return createOwnerLock(join(dirname(transcript), `${sessionOf(transcript)}.open`));
}

/** Takes over a transcript whose session crashed, the newest first. Of two processes that try, one gets each. */
export function claimAbandoned(directory: string): { path: string; close(): void } | undefined {
  for (const name of namesIn(directory).sort().reverse()) {
    const session = MARKER.exec(name)?.[1];
    const marker = join(directory, name);
    const release = session && existsSync(marker) && tryLock(marker);
    if (!release) continue;
    const close = (): void => {
      rmSync(marker, { force: true });
      release();
    };
    return { path: join(directory, `${session}.jsonl`), close };
  }
  return undefined;
}

export function pruneTranscripts(directory: string, days: number): void {
  const names = namesIn(directory).sort().reverse();
  const held = names.filter((name) => MARKER.test(name) && isLocked(join(directory, name)));
  const open = new Set(held.map((name) => name.split('.')[0]));
  names.forEach((name, at) => {
    const changed = statSync(join(directory, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const old = at >= MAX_KEPT || Date.now() - changed > days * DAY_MS;
    if (old && !open.has(name.split('.')[0])) rmSync(join(directory, name), { force: true });
  });
}
