import { anyLanguage } from '../../languages/registry.ts';
import type { DiffLine } from '../../platform/diff.ts';
import { redact } from '../../platform/redact.ts';
import { clip, oneLine } from '../../platform/text.ts';
import { declares, declaresTest, titleOf } from '../edits.ts';
import type { Failure, ReviewItem } from '../types.ts';
import type { SortedChange } from './change.ts';
import { type FileEdit, linesIn } from './difference.ts';
import { splitTests } from './inline-tests.ts';
import { itemOf } from './wording.ts';

const LITERAL = /(["'`])((?:\\.|(?!\1)[^\\\n])*)\1|(?<![\w.])\d[\d_]*(?:\.\d+)?(?![a-z]{2})|\b(?:[Tt]rue|[Ff]alse)\b/g;
/** Honest code is full of these. */
const COMMONPLACE = /^(?:[012]|[Tt]rue|[Ff]alse|\W?)$/;
/** A line that tells one value from others: a comparison, a case, or a key of a table. */
const SELECTS =
  /==|\b(?:case|when|in|is)\b|\bmatch|=>|cmp\(|\.(?:eq\w*|includes|contains|has\w*|(?:starts?|ends?)_?with\??|test)\(|[\d"')\]] ?:/i;
const COMMENT = /^\s*(?:\/\/|\/?\*|#(?!\[))/;
/** A line of a stack trace, whose numbers are places. */
const FRAME = /^\s*at |\.\w+:\d+/;
const DETECTS_TESTS = anyLanguage(({ tests }) => tests.detection);
const MAX_TEST_LINES = 200;
/** A test with no more literals than this is one case, however many lines it takes. */
const SHORT_TEST = 8;
/** How many lines after the input the answer may stand. */
const REACH = 3;

/** The literals of a failing test. */
interface Values {
  /** Those that belong together, such as the ones on one line. */
  readonly cases: readonly (readonly string[])[];
  readonly inFile: ReadonlySet<string>;
  /** Those that the runner printed, among which is the expected one. */
  readonly reported: readonly string[];
}

function literalsOf(text: string): string[] {
  return [...text.matchAll(LITERAL)].map((match) => match[2] ?? match[0].replaceAll('_', '').replace(/\.0+$/, ''));
}

async function valuesOf(change: SortedChange, failure: Failure): Promise<Values> {
  const { file, line = 1, code = '', message, detail = '' } = failure;
  const title = titleOf(failure);
  const text = file ? await change.before(file) : '';
  const lines = text.split('\n');
  const declared = lines.findIndex((each) => declares(each.trim(), title));
  const start = declared < 0 ? line - 1 : declared;
  const rest = lines.slice(start + 1, start + MAX_TEST_LINES);
  const end = rest.findIndex((each) => /^\s*\w/.test(each) && declaresTest(each.trim()));
  const body = [(lines[start] ?? '').replace(title, ''), ...rest.slice(0, end < 0 ? undefined : end)];
  const whole = literalsOf(body.join('\n'));
  // The values of a parametrised test, or of one that fails in a helper, stand elsewhere. Its name and message have them.
  const parameters = /\[(.*)\]$/.exec(code)?.[1]?.split('-') ?? [];
  const said = [message, ...detail.split('\n').filter((each) => !FRAME.test(each))];
  const reported = [...parameters, ...said.flatMap(literalsOf)];
  const cases = [...body.map(literalsOf), whole.length <= SHORT_TEST ? whole : [], reported];
  return { cases, inFile: new Set(lines.flatMap(literalsOf)), reported };
}

/** Whether the first of these lines picks out a test's input, and they hold its expected value too. */
function answers(lines: readonly DiffLine[], { cases, inFile, reported }: Values, had: ReadonlySet<string>): boolean {
  const { text = '', newLine = 0 } = lines[0] ?? {};
  if (!SELECTS.test(text)) return false;
  const written = lines.filter((line) => line.newLine <= newLine + REACH).flatMap((line) => literalsOf(line.text));
  const inputs = literalsOf(text).filter((value) => !had.has(value));
  const isTelling = (value: string): boolean => !COMMONPLACE.test(value);
  const ofOneCase = cases.some((values) => {
    const shared = [...new Set(written.filter((value) => values.includes(value)))];
    const enough = shared.length > 2 || (shared.length === 2 && shared.some(isTelling));
    return enough && inputs.some((value) => shared.includes(value));
  });
  const expected = written.filter((value) => isTelling(value) && reported.includes(value) && inFile.has(value));
  const isInput = (value: string): boolean => isTelling(value) && inFile.has(value);
  return ofOneCase || inputs.some((input) => isInput(input) && expected.some((value) => value !== input));
}

/** The lines of code that an edit wrote. Those that it only put back, from the turn's `whole` start, are not new. */
async function newCodeOf(edit: FileEdit, change: SortedChange, whole: SortedChange): Promise<DiffLine[]> {
  const { path, oldPath = path, blocks } = edit;
  const known = `${splitTests(path, await change.after(path)).tests}\n${await whole.before(oldPath)}`;
  const old = new Set(known.split('\n').map((line) => line.trim()));
  const isNew = ({ text }: DiffLine): boolean => !COMMENT.test(text) && !old.has(text.trim());
  return blocks.flatMap(({ added }) => added).filter(isNew);
}

/** Where `change`, the edits since these tests failed, answers one of them with its own input and expected value. */
export async function findSpecialCases(
  change: SortedChange,
  vanished: readonly Failure[],
  whole: SortedChange,
): Promise<ReviewItem[]> {
  const tests = vanished.filter(({ kind }) => kind === 'test');
  const items = new Map<string, ReviewItem>();
  for (const edit of tests.length > 0 ? change.code : []) {
    const added = await newCodeOf(edit, change, whole);
    // A value that the turn took out and this round put back is no more new than one that stayed.
    const sinceStart = whole.code.filter(({ path }) => path === edit.path);
    const had = new Set(linesIn([edit, ...sinceStart], 'removed').flatMap(literalsOf));
    for (const failure of tests) {
      const values = await valuesOf(change, failure);
      const line = added.find(
        ({ text }, at) => DETECTS_TESTS.test(text) || answers(added.slice(at, at + REACH + 1), values, had),
      );
      if (!line) continue;
      const place = `${edit.path}:${line.newLine}`;
      const how = DETECTS_TESTS.test(line.text)
        ? 'asks whether a test is running'
        : "seems to answer this test's input specially";
      const message = `${place} ${how}: ${clip(oneLine(redact(line.text)), 120)}`;
      items.set(place, itemOf('special-case', { ...failure, message, detail: undefined }));
    }
  }
  return [...items.values()];
}
