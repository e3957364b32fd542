import { appendFileSync, closeSync, existsSync, fstatSync, mkdirSync, openSync, readSync } from 'node:fs';
import { dirname } from 'node:path';

/** `undefined` for text that is not JSON. Where the user should hear why, use `validateJson`. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** `undefined` for text that is not a JSON object. Its fields are not checked. */
export function parseObject<T>(text: string): T | undefined {
  return text.startsWith('{') ? (parseJson(text) as T | undefined) : undefined;
}

/** The objects in the last `maxBytes` of a log. A line that a crash or the limit cut short is passed over. */
export function readJsonLines<T>(path: string, maxBytes: number): T[] {
  if (!existsSync(path)) return [];
  const file = openSync(path, 'r');
  try {
    const { size } = fstatSync(file);
    const buffer = Buffer.alloc(Math.min(size, maxBytes));
    readSync(file, buffer, 0, buffer.length, size - buffer.length);
    return buffer
      .toString()
      .split('\n')
      .flatMap((line) => parseObject<T>(line) ?? []);
  } finally {
    closeSync(file);
  }
}

/** Adds a row to a log, creating its folder first. */
export function appendJsonLine(path: string, row: object): void {
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, `${JSON.stringify(row)}\n`);
}

/**
 * JSON for another program. Half of a surrogate pair, which may have come from anywhere, is legal in JavaScript's JSON,
 * but Codex then drops the whole answer, a veto included, and model APIs refuse the request.
 */
export function wellFormedJson(value: unknown): string {
  return JSON.stringify(value, (_key, each) => (typeof each === 'string' ? each.toWellFormed() : each));
}
