import * as z from 'zod/mini';
import { parseJson } from '../../platform/json.ts';
import { lineIn, NAME_SEPARATOR, type Report, splitError, withComparison, withoutWarnings } from './report.ts';

const text = z.string();
const maybeText = z.nullish(text);
const maybeNumber = z.nullish(z.number());

function format<T>(schema: z.ZodMiniType<T>, read: (data: T) => Report): (data: unknown) => Report | undefined {
  return (data) => {
    const parsed = schema.safeParse(data);
    return parsed.success ? read(parsed.data) : undefined;
  };
}

const jestTest = z.object({
  ancestorTitles: z.array(text),
  title: text,
  status: text,
  failureMessages: z.nullish(z.array(text)),
  location: z.nullish(z.object({ line: maybeNumber })),
});

/** Vitest writes this too. */
const jest = format(
  z.object({
    testResults: z.array(
      z.object({ name: text, status: text, message: maybeText, assertionResults: z.array(jestTest) }),
    ),
  }),
  ({ testResults }) => ({
    ran: testResults.flatMap((file) => file.assertionResults).filter(({ status }) => /passed|failed/.test(status))
      .length,
    passed: testResults
      .flatMap((file) => file.assertionResults)
      .flatMap(({ status, title }) => (status === 'passed' ? { code: title } : [])),
    findings: testResults.flatMap(({ name: file, status, message, assertionResults }) => {
      const failed = assertionResults.filter((test) => test.status === 'failed');
      if (failed.length === 0 && status === 'failed') {
        return [{ file, ...splitError(message?.replace(/^ *● Test suite failed to run$/m, '') ?? '') }];
      }
      return failed.map(({ ancestorTitles, title, failureMessages, location }) => {
        const error = failureMessages?.[0] ?? '';
        const code = [...ancestorTitles.filter(Boolean), title].join(NAME_SEPARATOR);
        return { file, line: lineIn(error, file) ?? location?.line ?? undefined, code, ...splitError(error) };
      });
    }),
  }),
);

const mocha = format(
  z.object({
    stats: z.object({ passes: z.number(), failures: z.number() }),
    passes: z.optional(z.array(z.object({ title: text }))),
    failures: z.array(
      z.object({
        title: text,
        fullTitle: text,
        file: maybeText,
        err: z.object({
          message: maybeText,
          stack: maybeText,
          expected: z.optional(z.unknown()),
          actual: z.optional(z.unknown()),
        }),
      }),
    ),
  }),
  ({ stats, passes, failures }) => ({
    passed: passes?.map(({ title }) => ({ code: title })),
    ran: stats.passes + stats.failures,
    passes: stats.passes,
    findings: failures.map(({ title, fullTitle, file, err }) => ({
      file: file ?? undefined,
      line: lineIn(err.stack ?? '', file ?? undefined),
      code: [fullTitle.slice(0, -title.length).trim(), title].filter(Boolean).join(NAME_SEPARATOR),
      ...withComparison(err.stack ?? err.message ?? '', err.expected, err.actual),
    })),
  }),
);

const rspec = format(
  z.object({
    messages: z.optional(z.array(text)),
    examples: z.array(
      z.object({
        full_description: text,
        status: text,
        file_path: text,
        line_number: maybeNumber,
        exception: z.nullish(z.object({ message: maybeText })),
      }),
    ),
  }),
  ({ messages = [], examples }) => {
    const named = (status: string): typeof examples => examples.filter((each) => each.status === status);
    const unloaded = messages
      .filter((message) => message.includes('An error occurred'))
      .map((message) => ({
        file: /while loading (\S+?)\.$/m.exec(message)?.[1],
        ...splitError(message.replace(/.*An error occurred.*/, '')),
      }));
    const failed = named('failed').map((each) => ({
      file: each.file_path,
      line: each.line_number ?? undefined,
      code: each.full_description,
      ...splitError(each.exception?.message ?? ''),
    }));
    const passed = named('passed').map((each) => ({ code: each.full_description }));
    return {
      findings: [...unloaded, ...failed],
      ran: passed.length + failed.length,
      passed,
      finished: unloaded.length === 0,
    };
  },
);

const eslint = format(
  z.array(
    z.object({
      filePath: text,
      messages: z.array(z.object({ ruleId: maybeText, severity: z.number(), message: text, line: maybeNumber })),
    }),
  ),
  (files) => {
    const all = files.flatMap(({ filePath, messages }) => messages.map((each) => ({ ...each, file: filePath })));
    const findings = withoutWarnings(all, ({ severity }) => severity < 2).map(({ file, line, ruleId, message }) => ({
      file,
      line: line ?? undefined,
      code: ruleId ?? undefined,
      message,
    }));
    return { findings };
  },
);

const ruff = format(
  z.array(z.object({ filename: text, code: maybeText, message: text, location: z.object({ row: z.number() }) })),
  (items) => ({
    findings: items.map(({ filename, code, message, location }) => ({
      file: filename,
      line: location.row,
      code: code ?? undefined,
      message,
    })),
  }),
);

const pyright = format(
  z.object({
    generalDiagnostics: z.array(
      z.object({
        file: text,
        severity: text,
        message: text,
        rule: maybeText,
        range: z.optional(z.object({ start: z.object({ line: z.number() }) })),
      }),
    ),
  }),
  ({ generalDiagnostics }) => ({
    findings: generalDiagnostics
      .filter(({ severity }) => severity === 'error')
      .map(({ file, message, rule, range }) => ({
        file,
        line: range && range.start.line + 1,
        code: rule ?? undefined,
        ...splitError(message),
      })),
  }),
);

const sarifPlace = z.object({
  artifactLocation: z.optional(z.object({ uri: maybeText })),
  region: z.optional(z.object({ startLine: maybeNumber })),
});
const sarifResult = z.object({
  ruleId: maybeText,
  level: maybeText,
  message: z.object({ text: maybeText }),
  locations: z.optional(z.array(z.object({ physicalLocation: z.optional(sarifPlace) }))),
});

const sarif = format(
  z.object({ runs: z.array(z.object({ results: z.nullish(z.array(sarifResult)) })) }),
  ({ runs }) => ({
    findings: withoutWarnings(
      runs.flatMap(({ results }) => results ?? []),
      ({ level }) => level !== 'error',
    ).map(({ ruleId, message, locations }) => {
      const folder = locations?.[0]?.physicalLocation;
      return {
        file: folder?.artifactLocation?.uri ?? undefined,
        line: folder?.region?.startLine ?? undefined,
        code: ruleId ?? undefined,
        ...splitError(message.text ?? ''),
      };
    }),
  }),
);

/** Reads a JSON report, even between a package manager's lines or after what the tests printed. */
export function parseJsonReport(output: string): Report | undefined {
  const starts = [...output.matchAll(/^[[{]/gm)].map(({ index }) => index);
  const end = Math.max(output.lastIndexOf('}'), output.lastIndexOf(']')) + 1;
  for (const start of new Set([starts[0], starts.at(-1)])) {
    const data = start === undefined ? undefined : parseJson(output.slice(start, end));
    for (const read of data ? [jest, mocha, rspec, eslint, ruff, pyright, sarif] : []) {
      const report = read(data);
      if (report) return report;
    }
  }
  return undefined;
}
