import { join } from 'node:path';
import picomatch from 'picomatch';
import { readText } from '../platform/files.ts';

/**
 * Whether `.lintignore` exempts a file from drop-in linters and the file-size rule. Its lines are globs, with braces
 * and without negation, so it is no gitignore file.
 */
export function lintIgnored(root: string): (file: string) => boolean {
  const globs = (readText(join(root, '.lintignore')) ?? '')
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith('#'))
    .map((line) => line.replace(/\/$/, ''))
    .map((glob) => (glob.includes('/') ? glob.replace(/^\.?\//, '') : `**/${glob}`))
    .flatMap((glob) => [glob, `${glob}/**`]);
  return picomatch(globs.filter(Boolean), { dot: true, nonegate: true });
}
