import { XMLParser } from 'fast-xml-parser';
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

function findingOf({ name, classname, file, failure, error }: Element): Finding[] {
  const problem = failure?.[0] ?? error?.[0];
  if (!problem) return [];
  const body = problem['#text'] ?? '';
  // pytest marks the lines that matter with an E.
  const marked = body.match(/(?<=^ {0,20}E ).*/gm);
  const unloaded = problem.message === 'collection failure';
  const text = (unloaded ? marked?.at(-1) : marked?.join('\n')) ?? (body || (problem.message ?? ''));
  const code = [classname !== file && classname, name].filter(Boolean).join(NAME_SEPARATOR);
  // The class name repeats the module's path, which would make every test of a renamed file a new one.
  const module = file?.endsWith('.py') ? file.slice(0, -3).replaceAll('/', '.') : undefined;
  const short = module && code.startsWith(module) ? code.slice(module.length).replace(/^(?:\.| > )/, '') : code;
  return [{ file, line: lineIn(body, file), code: unloaded ? undefined : short, ...splitError(text) }];
}

export function parseJunit(output: string): Report | undefined {
  const start = output.search(/^(?:<\?xml[^>]*>\s*)?<testsuites?[\s>]/m);
  if (start < 0) return undefined;
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: '',
    alwaysCreateTextNode: true,
    parseTagValue: false,
    htmlEntities: true,
    isArray: (_name, _path, _leaf, isAttribute) => !isAttribute,
  });
  const cases = casesOf(parser.parse(output.slice(start, output.lastIndexOf('>') + 1)) as Element);
  const run = cases.filter(({ skipped }) => !skipped);
  const passed = run.flatMap(({ name, file, failure, error }) => (failure || error ? [] : { file, code: name }));
  return { findings: cases.flatMap(findingOf), ran: run.length, passed };
}
