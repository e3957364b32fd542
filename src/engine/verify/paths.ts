import { anyLanguage, foldersOf, namePattern } from '../languages/registry.ts';

/** Source files of the languages that Reckoner can check. */
export const SOURCE = anyLanguage(({ source }) => source);

export const TEST_FILE = anyLanguage(({ tests }) => tests.file);

const WITH_INLINE_TESTS = anyLanguage(({ source, tests }) => (tests.inline ? source : undefined));

export const mayHoldTests = (file: string): boolean => TEST_FILE.test(file) || WITH_INLINE_TESTS.test(file);

/** The settings of checkers, and their lists of files to leave out. */
export const CHECK_SETTINGS = new RegExp(
  String.raw`(?:^|/)(?:\.lintignore|${anyLanguage(({ settingsFile }) => settingsFile).source})$`,
);

const LEFT_FOLDER = namePattern(foldersOf('packages', 'caches', 'byProducts'));
const LEFT_FILE = anyLanguage(({ byProductFile }) => byProductFile);

/** Whether a path is of what checks leave behind as they run. A change to it calls for no check. */
export function isByProduct(path: string): boolean {
  const folders = path.split('/').slice(0, -1);
  return path.endsWith('.log') || LEFT_FILE.test(path) || folders.some((name) => LEFT_FOLDER.test(name));
}
