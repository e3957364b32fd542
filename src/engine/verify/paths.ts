import { posix } from 'node:path';
import { anyLanguage, BY_PRODUCT_FILE, foldersOf, isToolCache, namePattern } from '../languages/registry.ts';

/** Source files of the languages that Reckoner can check. */
export const SOURCE = anyLanguage(({ source }) => source);

export const TEST_FILE = anyLanguage(({ tests }) => tests.file);

/** The name of a file that marks a folder as a project. */
export const MANIFEST = anyLanguage(({ manifest }) => manifest);

/** Whether its name is one that a script with a `#!` line may have. */
export const mayBeScript = (path: string): boolean => /^(?:\.sh)?$/.test(posix.extname(path));

/** The settings of checkers, and their lists of files to leave out. */
export const CHECK_SETTINGS = new RegExp(
  String.raw`(?:^|/)(?:\.lintignore|${anyLanguage(({ settingsFile }) => settingsFile).source})$`,
);

const LEFT_FOLDER = namePattern(foldersOf('packages', 'caches', 'byProducts'));
/** A log further down may be a test's sample. */
const LOG = /^(?:[^/]*|(?:.*\/)?logs?\/[^/]*)\.log$/;

/** Whether this is a tool's own record, such as a cache or a log, which no check reads. A change to it calls for none. */
export function isToolRecord(path: string): boolean {
  return LOG.test(path) || isToolCache(path);
}

/** Whether checks may write this as they run. A folder's name is only a hint, so never skip a check for it. */
export function isByProduct(path: string): boolean {
  const folders = path.split('/').slice(0, -1);
  return path.endsWith('.log') || BY_PRODUCT_FILE.test(path) || folders.some((name) => LEFT_FOLDER.test(name));
}
