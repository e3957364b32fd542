import { XMLParser } from 'fast-xml-parser';
import { dotnetFinding } from '../dotnet/report.ts';
import { parseJunit } from './junit.ts';
import type { Report } from './report.ts';

type Element = Readonly<Record<string, unknown>>;

/** Every element with this name, at any depth. */
function elements(parent: unknown, name: string): Element[] {
  return Object.entries(parent ?? {}).flatMap(([key, children]) =>
    Array.isArray(children) ? children.flatMap((child) => (key === name ? child : elements(child, name))) : [],
  );
}

const textIn = (parent: Element, name: string): string => String(elements(parent, name)[0]?.['#text'] ?? '');

/** Visual Studio's TRX and NUnit's format hold the same facts under other names. */
const DOTNET_FORMATS = {
  TestRun: { test: 'UnitTestResult', name: 'testName', result: 'outcome', message: 'Message', stack: 'StackTrace' },
  'test-run': { test: 'test-case', name: 'fullname', result: 'result', message: 'message', stack: 'stack-trace' },
};

function parseDotnet(document: unknown, names: (typeof DOTNET_FORMATS)['TestRun']): Report {
  const having = (result: RegExp): Element[] =>
    elements(document, names.test).filter((test) => result.test(String(test[names.result])));
  const passed = having(/^Passed$/).map((test) => ({ suite: 'dotnet', code: String(test[names.name]) }));
  const findings = having(/^(?:Failed|Error|Timeout)$/).map((test) =>
    dotnetFinding(String(test[names.name]), textIn(test, names.message), textIn(test, names.stack)),
  );
  return { findings, ran: passed.length + findings.length, passed };
}

export function parseXmlReport(output: string): Report | undefined {
  const root = /^\uFEFF?(?:<\?xml[^>]*>\s*)?<(testsuites?|TestRun|test-run)[\s>]/m.exec(output);
  if (!root) return undefined;
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: '',
    alwaysCreateTextNode: true,
    parseTagValue: false,
    htmlEntities: true,
    isArray: (_name, _path, _leaf, isAttribute) => !isAttribute,
  });
  let document: unknown;
  try {
    document = parser.parse(output.slice(root.index, output.lastIndexOf('>') + 1));
  } catch {
    // A run that crashed leaves half a report, and its text is read instead.
    return undefined;
  }
  const names = Object.entries(DOTNET_FORMATS).find(([name]) => name === root[1])?.[1];
  return names ? parseDotnet(document, names) : parseJunit(document);
}
