import { type Finding, lineIn, NAME_SEPARATOR, type Report, splitError } from './report.ts';

interface Element {
  readonly name?: string;
  readonly classname?: string;
  readonly file?: string;
  readonly message?: string;
  readonly '#text'?: string;
  readonly testsuites?: Element[];
  readonly testsuite?: Element[];
  readonly testcase?: Element[];
  readonly failure?: Element[];
  readonly error?: Element[];
  readonly skipped?: Element[];
}

const isPath = (name = ''): boolean => /\.(?:[cm]?[jt]sx?|py)$/.test(name);

function casesOf(suite: Element): Element[] {
  const file = suite.file ?? (isPath(suite.name) ? suite.name : undefined);
  return [
    ...(suite.testcase ?? []).map((test) => ({ file, ...test })),
    ...[...(suite.testsuites ?? []), ...(suite.testsuite ?? [])].flatMap(casesOf),
  ];
}

/** A doctest's failure starts with numbered lines of its text. Only the last example among them is the one that failed. */
function fromFailedExample(body: string): string {
  if (!/: (?:DocTestFailure|UnexpectedException)\s*$/.test(body)) return body;
  const example = [...body.matchAll(/^\d+ +(?=>>> )/gm)].at(-1);
  return body.slice(example?.index).replace(/^\d+ +(?=>>> |\.\.\. )/gm, '');
}

/** pytest does not explain an `assert` in a helper. It does show that line, and the values that the helper was given. */
function helperAssertion(body: string): string[] {
  const lastFrame = body.split(/^(?:_ ){3,}.*$/m).at(-1) ?? '';
  return [...(lastFrame.match(/(?<=^> +)\S.*/gm) ?? []), ...(lastFrame.match(/^\w+ = .*/gm) ?? [])];
}

function findingOf({ name, classname, file: given }: Element, problem: Element): Finding {
  const body = problem['#text'] ?? '';
  // pytest marks the lines that matter with an E, and ends with the place.
  const marked = body.match(/(?<=^ {0,20}E ).*/gm);
  const file = given ?? (marked ? /^(\S+\.py):\d+: /m.exec(body)?.[1] : undefined);
  const unloaded = problem.message === 'collection failure';
  // PHPUnit starts with the test's name.
  const said = fromFailedExample(body).replace(/^[\w\\]+::\w+.*\n/, '') || (problem.message ?? '');
  const explained = marked?.join().trim() === 'AssertionError' ? [...marked, ...helperAssertion(body)] : marked;
  const text = (unloaded ? marked?.at(-1) : explained?.join('\n')) ?? said;
  const code = [classname !== file && classname, name].filter(Boolean).join(NAME_SEPARATOR);
  // The class name repeats the module's path, which would make every test of a renamed file a new one.
  const module = file?.endsWith('.py') ? file.slice(0, -3).replaceAll('/', '.') : undefined;
  const short = module && code.startsWith(module) ? code.slice(module.length).replace(/^(?:\.| > )/, '') : code;
  const { message, detail } = splitError(text);
  const frames = [...(marked ? body : '').matchAll(/^(?!\S*(?:site-packages|lib\/python))(\S+\.py):(\d+): /gm)];
  const [, raisedIn = file, row] = frames.at(-1) ?? [];
  const frame = raisedIn !== file && `  File "${raisedIn}", line ${row}`;
  const whole = [frame, detail].filter(Boolean).join('\n') || undefined;
  return { file, line: lineIn(body, file), code: unloaded ? undefined : short, message, detail: whole };
}

/** A test has a failure for each of its subtests that failed. */
const findingsOf = (test: Element): Finding[] =>
  (test.failure ?? test.error?.slice(0, 1) ?? []).map((problem) => findingOf(test, problem));

export function parseJunit(document: unknown): Report {
  const cases = casesOf(document as Element);
  const run = cases.filter(({ skipped, failure }) => failure || !skipped);
  const passed = run.flatMap(({ name, file, failure, error }) => (failure || error ? [] : { file, code: name }));
  return { findings: cases.flatMap(findingsOf), ran: run.length, passed };
}
