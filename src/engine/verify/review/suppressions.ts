import { anyLanguage } from '../../languages/registry.ts';
import { type Difference, type FileEdit, linesIn } from './difference.ts';

const SUPPRESSION = anyLanguage(({ suppression }) => suppression.line);

interface Suppression {
  /** What it switches off, without the reason that its author gave. */
  readonly directive: string;
  /** The line without it. */
  readonly rest: string;
}

const isInString = (start: string): boolean => /["'`]/.test(start.replace(/(["'`])(?:\\.|(?!\1)[^\\])*\1/g, ''));

function suppressionIn(line: string): Suppression | undefined {
  const match = SUPPRESSION.exec(line.trimStart());
  if (!match) return undefined;
  const at = line.length - line.trimStart().length + match.index;
  const start = line.slice(0, at);
  const tail = line.slice(at);
  const rules = /^[\w-]*(?:[ :[(]+(?:[\w@:-]+[/\d_-][\w/-]*|[a-z]+(?=[\])]))[, ]*)*/.exec(tail.slice(match[0].length));
  const directive = (match[0] + (rules?.[0] ?? '')).replace(/[\s,]/g, '');
  if (isInString(start)) return undefined;
  if (tail.startsWith('/*')) return { directive, rest: `${start}/* ${tail.slice(match[0].length)}` };
  // An attribute ends at its bracket, and a comment with its line.
  if (/^#!?\[/.test(tail)) return { directive: tail.trim(), rest: start + tail.replace(/^#!?\[.*?\)\]/, '') };
  return { directive, rest: start.trimEnd() + (line.endsWith('\r') ? '\r' : '') };
}

/** The files of `edits` without the suppressions that they gained. One that only moved, or was reworded, stays. */
export async function withoutNewSuppressions(
  difference: Difference,
  edits: readonly FileEdit[],
): Promise<Map<string, string>> {
  const spare = new Map<string, number>();
  for (const line of linesIn(edits, 'removed')) {
    const directive = suppressionIn(line)?.directive;
    if (directive) spare.set(directive, (spare.get(directive) ?? 0) + 1);
  }
  const files = new Map<string, string>();
  for (const { newPath, blocks } of edits) {
    const cleared = new Map<number, string>();
    for (const { text, newLine } of blocks.flatMap(({ added }) => added)) {
      const found = suppressionIn(text);
      const left = spare.get(found?.directive ?? '') ?? 0;
      if (found && left > 0) spare.set(found.directive, left - 1);
      else if (found) cleared.set(newLine, found.rest);
    }
    if (!newPath || cleared.size === 0) continue;
    const lines = (await difference.after(newPath)).split('\n');
    const kept = lines.flatMap((line, at) => (cleared.get(at + 1)?.trim() === '' ? [] : (cleared.get(at + 1) ?? line)));
    files.set(newPath, kept.join('\n'));
  }
  return files;
}
