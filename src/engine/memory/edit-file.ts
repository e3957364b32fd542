import { existsSync, mkdirSync, realpathSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { chmod, readFile, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { ifMissing } from '../platform/errors.ts';
import { withLock } from '../platform/lock.ts';
import { directoryKey } from '../platform/project.ts';
import type { Splice } from './format.ts';
import { LINE_BREAK } from './markdown.ts';
import { decodeMemory, stampOf } from './read-file.ts';

/** What to change in a file, given its text. It is asked again if an editor saves the file meanwhile. */
export type Rewrite = (text: string) => { readonly splices?: readonly Splice[]; readonly append?: readonly string[] };

const BOM = '\xef\xbb\xbf';

/** Creates a folder that git ignores. One that is already there is the user's, and stays as it is. */
export function createIgnored(directory: string): void {
  if (existsSync(directory)) return;
  mkdirSync(directory, { recursive: true });
  writeFileSync(join(directory, '.gitignore'), '*\n');
}

/** Changes whole lines of a file, locked and in one step. Every other byte stays, valid UTF-8 or not. */
export async function editFile(given: string, home: string, plan: Rewrite): Promise<void> {
  createIgnored(dirname(given));
  const path = existsSync(given) ? realpathSync(given) : join(realpathSync(dirname(given)), basename(given));
  const draft = join(dirname(path), `.${basename(path)}.tmp`);
  await withLock(join(home, 'locks', directoryKey(path)), async () => {
    for (;;) {
      const stamp = stampOf(path);
      const bytes = (await readFile(path).catch(ifMissing)) ?? Buffer.alloc(0);
      const { splices = [], append = [] } = plan(decodeMemory(bytes, path));
      if (splices.length + append.length === 0) return;
      await rm(draft, { force: true });
      await writeFile(draft, edited(bytes, splices, append), { flag: 'wx', flush: true });
      if (stamp) await chmod(draft, statSync(path).mode);
      if (stampOf(path) === stamp) return renameSync(draft, path);
    }
  });
}

/** Latin-1 maps each byte to one character and back, and line breaks fall where they do in UTF-8. */
function edited(bytes: Buffer, splices: readonly Splice[], append: readonly string[]): Buffer {
  const whole = bytes.toString('latin1');
  const mark = whole.startsWith(BOM) ? BOM : '';
  const lineBreak = LINE_BREAK.exec(whole)?.[0] ?? '\n';
  const encode = (line: string): string => Buffer.from(line).toString('latin1') + lineBreak;
  let text = whole.slice(mark.length);
  if (splices.length > 0) {
    const unended = /[^\r\n]/.test(text.slice(-1));
    const lines: string[] = (unended ? text + lineBreak : text).match(/[^\r\n]*(?:\r\n|\n|\r)/g) ?? [];
    for (const { start, end, lines: added } of splices.toReversed().sort((a, b) => b.start - a.start)) {
      lines.splice(start, end - start, added.map(encode).join(''));
    }
    text = lines.join('');
    if (unended && text.endsWith(lineBreak)) text = text.slice(0, -lineBreak.length);
  }
  if (append.length > 0) {
    while (text && !text.endsWith(lineBreak + lineBreak)) text += lineBreak;
    text += append.map(encode).join('');
  }
  return Buffer.from(mark + text, 'latin1');
}
