import { join } from 'node:path';
import { readText } from '../platform/files.ts';
import { titleOf } from './edits.ts';
import { TEST_FILE } from './paths.ts';
import type { CheckResult } from './types.ts';

/** A test whose title is spelt out, as a string or as the name of a function. */
const PLAIN_TEST =
  /^[ \t]*(?:(?:it|test)[ (](['"])([^'"\\%$#\n]+)\1(?:,| do)|(?:async def|def|public function) (test\w+)\()/gm;

/** Those of `files` that hold tests, of which a whole run's report names none. Settings may exclude a file, or a mark skip it. */
export function findUnrun(files: readonly string[], { passed, failures, paths }: CheckResult, root: string): string[] {
  if (!passed || paths) return [];
  const reported = [...passed, ...failures.map(titleOf)].join('\n');
  return files.filter((path) => {
    const text = TEST_FILE.test(path) && !failures.some(({ file }) => file === path) ? readText(join(root, path)) : '';
    const titles = [...(text ?? '').matchAll(PLAIN_TEST)].map(([, , quoted, name]) => quoted ?? name ?? '');
    return titles.length > 0 && !titles.some((title) => reported.includes(title.trim()));
  });
}
