import { extname } from 'node:path';
import { grammarOf, languageOf } from '../languages/grammars.ts';
import { isDraft } from './draft-mark.ts';
import { type Edit, tokensOf } from './edits.ts';
import { conventionOf, type Entry } from './entry.ts';
import { hunksOf, isInTests } from './fixes.ts';
import { isIdentifier, termsOfWord, wordsOf } from './terms.ts';
import { isEveryday } from './vocabulary.ts';
import { codeNamesIn, runtimesIn } from './worth.ts';

/**
 * How to know a lesson's mistake when it is written again. Advice is prose and a diff is full of bystanders, so only
 * what is in both counts: for "Use `slice`, not `substring`", that is the `substring` which the fix took out.
 */
interface Signs {
  /** What the fix took out and the advice names, each with the rest of its code span. One of them is enough. */
  readonly mistakes: readonly (readonly string[])[];
  /** The names in the advice that can only be code, such as `parseURL`. */
  readonly subjects: readonly string[];
}

const known = new WeakMap<Entry, Signs>();

/** A file's language, or failing that its extension. */
function kindOf(file: string): string {
  const grammar = grammarOf(file);
  return grammar ? languageOf(grammar) : extname(file);
}

/** Why a recorded lesson bears on an edit of a file, if it does. */
export function bearingOn(entry: Entry, file: string, edit: Edit): string | undefined {
  const kind = kindOf(file);
  if (!edit.text || !entry.files.some((each) => kindOf(each) === kind)) return undefined;
  const { mistakes, subjects } = signsOf(entry);
  const mistake = mistakes.find((tokens) => isWritten(tokens, edit));
  if (mistake) return `the edit writes ${mistake.join(' ')}`;
  // A linter will say if the rule is broken, and the lesson comes with that.
  if (/^(?:lint|format)\|/.test(entry.fingerprint ?? '') || runtimesIn(entry.summary).length > 0) return undefined;
  const subject = !isInTests({ path: file }) && subjects.find((name) => edit.names.has(name));
  return subject ? `the edit uses ${subject}` : undefined;
}

function isWritten(mistake: readonly string[], { text, tokens }: Edit): boolean {
  if (mistake.length === 1) return tokens.has(mistake[0] ?? '');
  return text
    .split('\n')
    .some((line) => mistake.every((token) => line.includes(token) && tokensOf(line).includes(token)));
}

function signsOf(entry: Entry): Signs {
  const signs = known.get(entry) ?? findSigns(entry);
  known.set(entry, signs);
  return signs;
}

function findSigns(entry: Entry): Signs {
  // Reckoner's own line quotes whole lines of code, and with them names that have no part in the mistake.
  const advice = entry.advice && !isDraft(entry) ? entry.summary : '';
  // A linter says what it objects to.
  const complaint = conventionOf(entry) ? (entry.symptom?.split('\n')[0] ?? '') : '';
  if (!advice && !complaint) return { mistakes: [], subjects: [] };
  const quoted = `${advice}\n${complaint}`.match(/`[^`]+`|(?<!\w)'[^']+'/g) ?? [];
  const telling = wordsOf(advice).filter((word) => !termsOfWord(word).every(isEveryday));

  const hunks = hunksOf(entry);
  const right = new Set(tokensOf(hunks.flatMap(({ added }) => added).join('\n')));
  const broken = new Set(tokensOf(hunks.flatMap(({ removed }) => removed).join('\n')));
  const spans = quoted.map(tokensOf);
  const isOfRuntime = runtimesIn(advice).length > 0;
  const inSpans = new Set(spans.flat());
  const named = [
    // An old runtime lacks all that the advice lists, and not only what was written this time.
    ...spans.map((tokens) => (isOfRuntime ? tokens.slice(-1) : tokens.filter((token) => broken.has(token)))),
    ...telling.filter((word) => broken.has(word) && !inSpans.has(word)).map((word) => [word]),
  ];
  return {
    mistakes: named.filter((tokens) => tokens.some((token) => !right.has(token))),
    subjects: codeNamesIn(advice).filter(isIdentifier),
  };
}
