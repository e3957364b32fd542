import type { Checking } from '../../languages/language.ts';
import { CHECKED_LANGUAGES } from '../../languages/registry.ts';
import type { FileEdit } from './difference.ts';

/** What a source's language says of tests. */
export function testPatternsOf(path: string): Checking['tests'] | undefined {
  return CHECKED_LANGUAGES.find(({ checking }) => checking.source.test(path))?.checking.tests;
}

/** A source as its code and its blocks of tests. */
export function splitTests(path: string, text: string): { code: string; tests: string } {
  const block = testPatternsOf(path)?.block;
  if (!block) return { code: text, tests: '' };
  const pattern = new RegExp(block, 'gm');
  return { code: text.replace(pattern, ''), tests: (text.match(pattern) ?? []).join('\n') };
}

/** The new text of a source, with the examples in its documentation as they were. `carry` brings a line up to date. */
export function withFormerExamples({ path, blocks }: FileEdit, text: string, carry: (old: string) => string): string {
  const example = testPatternsOf(path)?.example;
  if (!example) return text;
  const lines = text.split('\n');
  const isExample = (line: string): boolean => example.test(line.trim());
  for (const { removed, added, above } of blocks.toReversed()) {
    const [first] = removed;
    if (!first) continue;
    const all = [...removed, ...added].map((line) => line.text);
    const inComment = all.every(isExample) && removed.some((line) => /assert|```/.test(line.text));
    // An example at a prompt has its answer on the lines below, inside a string.
    const opening = [above, removed.find((line) => line.text.trim())?.text ?? ''];
    const atPrompt =
      opening.some((line) => isExample(line) && /^\s*>/.test(line)) && !all.some((line) => /"""|'''/.test(line));
    const fences = (side: typeof added): number => side.filter((line) => line.text.includes('```')).length % 2;
    const stillDocuments = added.length > 0 || isExample(above);
    if (!atPrompt && !(inComment && stillDocuments && fences(removed) === fences(added))) continue;
    lines.splice((added[0] ?? first).newLine - 1, added.length, ...removed.map((line) => carry(line.text)));
  }
  return lines.join('\n');
}
