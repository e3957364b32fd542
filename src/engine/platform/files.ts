import { lstatSync, readdirSync, readFileSync, type Stats } from 'node:fs';
import { ifMissing } from './errors.ts';

/** The text of a small file without its byte-order mark, or `undefined` if there is no such file. */
export function readText(path: string): string | undefined {
  try {
    return new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    return ifMissing(error);
  }
}

/** What is at a path itself, without following a link. `undefined` if there is nothing, or it cannot be looked at. */
export function statOf(file: Buffer | string): Stats | undefined {
  try {
    return lstatSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** The names in a directory, or none if there is no such directory. */
export function namesIn(directory: string): string[] {
  try {
    return readdirSync(directory);
  } catch (error) {
    return ifMissing(error) ?? [];
  }
}
