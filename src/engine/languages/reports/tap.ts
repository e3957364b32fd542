import { type Finding, linesAfter, NAME_SEPARATOR, type Report, splitError } from './report.ts';

const POINT = /^( *)(not )?ok \d+(?: -)? ?(.*)$/;
const SUBTEST = /^( *)# Subtest: (.*)$/;
const DIRECTIVE = /(?<!\\)# (?:SKIP|TODO)/i;
const MAX_BLOCK_LINES = 300;

const unescaped = (name: string): string => name.replace(/\\([#\\])/g, '$1');

/** One value of a test point's YAML block. */
function field(block: readonly string[], key: string): string | undefined {
  const at = block.findIndex((line) => line.startsWith(`${key}: `));
  const value = block[at]?.slice(key.length + 2);
  if (!value || !/^[|>]/.test(value)) return value?.replace(/^(['"`])(.*)\1$/, '$2');
  return linesAfter(block, at, /^\S/).join('\n');
}

function findingOf(code: string, block: readonly string[], printed: readonly string[]): Finding {
  const [, file, line] = /^(.*):(\d+):\d+$/.exec(field(block, 'location') ?? '') ?? [];
  const folder = { file, line: line ? Number(line) : undefined };
  if (field(block, 'exitCode')) {
    // A file that did not load is reported as a test, and its error as the comments before it.
    const error = printed.findIndex((each) => /^\w*Error\b/.test(each));
    return { file, ...splitError(printed.slice(Math.max(error, 0)).join('\n')) };
  }
  const error = (field(block, 'error') ?? field(block, 'message') ?? '').replace(/:\n\s*(?!\s*\+ actual)/, ': ');
  return { ...folder, code, ...splitError(error) };
}

export function parseTap(lines: readonly string[]): Report | undefined {
  if (!lines.some((line) => /^(?:TAP version|1\.\.)\s?\d/.test(line))) return undefined;
  const findings: Finding[] = [];
  const passed: { code: string }[] = [];
  let groups: { indent: number; name: string }[] = [];
  let printed: string[] = [];
  let ran = 0;
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] as string;
    const [subtest, point] = [SUBTEST.exec(line), POINT.exec(line)];
    const indent = (subtest ?? point)?.[1]?.length ?? 0;
    if (subtest || point) groups = groups.filter((group) => group.indent < indent);
    if (subtest) groups.push({ indent, name: subtest[2] ?? '' });
    else if (line.startsWith('# ')) printed.push(line.slice(2));
    if (!point) continue;

    const end = new RegExp(`^ {${indent + 2}}\\.\\.\\.$`);
    const yaml = lines[at + 1]?.trim() === '---' ? linesAfter(lines, ++at, end, MAX_BLOCK_LINES) : [];
    const block = yaml.map((each) => each.slice(indent + 2));
    at += yaml.length;
    const [, , failed, name = ''] = point;
    if (!DIRECTIVE.test(name)) {
      if (field(block, 'type') !== 'suite') ran++;
      if (!failed) passed.push({ code: unescaped(name) });
      if (failed && field(block, 'failureType') !== 'subtestsFailed') {
        const code = unescaped([...groups.map((group) => group.name), name].join(NAME_SEPARATOR));
        findings.push(findingOf(code, block, printed));
      }
    }
    printed = [];
  }
  return { findings, ran, passed };
}
