import type { Failure } from '../verify/types.ts';
import { type Cause, changesNothing, isStyle } from './causes.ts';
import { fingerprintOf } from './evidence.ts';
import { type FixHunk, isProse, keyOf } from './fixes.ts';

/** A cause that teaches nothing the first time. */
export type Slip =
  'style' | 'parse error' | 'misspelling' | 'missing import' | 'inverted condition' | 'red step' | 'false alarm';

const PARSE_CODE = /^(?:TS(?:100[235]|1109|112[78]|113[16]|116[01]|1434|1700[28])|E999|invalid-syntax|syntax|parse)$/;
const PARSE_MESSAGE =
  /\b(?:Syntax|Indentation|Tab|Parse)Error\b|\bsyntax error\b|\bparsing error\b|(?:unclosed|mismatched closing) delimiter|expected one of `|Transform failed/i;
/** Node calls these syntax errors too, but they are about how a project is set up. */
const NOT_PARSING = /export named|Named export|outside a module|JSON|strip-only/;
const UNKNOWN_NAME =
  /cannot find|not defined|undefined|does not exist|no (?:exported member|attribute|method|field)|not a function|export named|cannot import name|unresolved/i;
const IMPORT = /^(?:import\b|from \S+ import\b|use \w|"[\w./-]+"$)|\brequire\(/;

/** `isNewTest` says whether the turn that broke it had also written that test. */
export function slipOf({ failures, hunks }: Cause, isNewTest: (failure: Failure) => boolean): Slip | undefined {
  const unreadable = failures.some(({ kind, opaque }) => (kind !== 'test' && kind !== 'format') || opaque);
  if (failures.some(isParseError) || (unreadable && balancesBrackets(hunks))) return 'parse error';
  const unknown = failures.filter(({ message, detail = '' }) => UNKNOWN_NAME.test(message + detail));
  if (unknown.length > 0 && misspelling({ failures, hunks })) return 'misspelling';
  const onlyImports = hunks.every(({ added }) => added.length > 0 && added.every((line) => IMPORT.test(line)));
  const undeclared = unknown.some(({ message }) =>
    /find (?:name|value|type)|not defined|undefined(?::| name)/i.test(message),
  );
  if (undeclared && hunks.length > 0 && onlyImports) return 'missing import';
  if (isStyle(failures[0])) return 'style';
  if (failures.every(isNewTest)) return 'red step';
  if (hunks.length > 0 && hunks.every(invertsCondition)) return 'inverted condition';
  const inert = hunks.every((hunk) => isProse(hunk.path) || changesNothing(hunk));
  return inert && failures.every(({ kind }) => kind === 'test') ? 'false alarm' : undefined;
}

/** What must be the same for a slip to count as made again. Any two syntax errors read alike, so there it is the fix. */
export function slipKey(slip: Slip | undefined, { failures: [failure], hunks: [hunk] }: Cause): string {
  if (slip === 'style') return `${failure.kind}|${failure.code ?? failure.check}`;
  return fingerprintOf(slip === 'parse error' && hunk ? { kind: 'parse', message: keyOf(hunk) } : failure);
}

/** The unknown name that the fix replaced with one that is nearly the same. */
export function misspelling({ failures, hunks }: Cause): { wrong: string; right: string } | undefined {
  const wordsOf = (lines: readonly string[]): string[] => lines.join(' ').match(/[\w$]+/g) ?? [];
  const named = new Set(wordsOf(failures.map(({ message }) => message)));
  for (const { added, removed } of hunks) {
    const before = new Set(wordsOf(removed));
    const after = new Set(wordsOf(added));
    for (const wrong of [...before].filter((word) => named.has(word) && !after.has(word))) {
      const right = [...after].find((word) => isNearly(wrong, word));
      if (right) return { wrong, right };
    }
  }
  return undefined;
}

export function isParseError({ code = '', message, detail = '', kind, opaque }: Omit<Failure, 'check'>): boolean {
  // An assertion may well be about a SyntaxError.
  const text =
    kind === 'test' && !opaque && /assert|\bexpect\(|\bexpected .+ to /i.test(message) ? '' : `${message}\n${detail}`;
  return PARSE_CODE.test(code) || (PARSE_MESSAGE.test(text) && !NOT_PARSING.test(text));
}

/** Whatever a compiler made of it, a fix that only opens or closes a bracket mended the syntax. */
function balancesBrackets(hunks: readonly FixHunk[]): boolean {
  const added = hunks.flatMap((hunk) => hunk.added).join('');
  const removed = hunks.flatMap((hunk) => hunk.removed).join('');
  const depth = (text: string): number => text.split(/[([{]/).length - text.split(/[)\]}]/).length;
  const bare = (text: string): string => text.replace(/[()[\]{};\s]/g, '');
  return bare(added) === bare(removed) && depth(added) !== depth(removed);
}

function invertsCondition({ added, removed }: FixHunk): boolean {
  const unsigned = (lines: readonly string[]): string =>
    lines
      .join()
      .replaceAll('!=', '==')
      .replace(/!|\bnot /g, '');
  return added.join() !== removed.join() && unsigned(added) === unsigned(removed);
}

/** Whether two names differ only in letter case, or in one place by up to two letters. */
function isNearly(first: string, second: string): boolean {
  const a = first.toLowerCase();
  const b = second.toLowerCase();
  const shorter = Math.min(a.length, b.length);
  let same = 0;
  while (same < shorter && a[same] === b[same]) same++;
  for (let back = 1; same < shorter && a.at(-back) === b.at(-back); back++) same++;
  return same >= 2 && Math.max(a.length, b.length) - same <= Math.min(2, same - 1);
}
