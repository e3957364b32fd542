import { type Finding, linesAfter, NAME_SEPARATOR, type Report, splitError, withComparison } from './report.ts';

const POINT = /^( *)(not )?ok \d+(?: -)? ?(.*?)(?: # time=[\d.]+m?s(?: \{)?)?$/;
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

/** Where a test failed. node:test names the place, and AVA and tape give a frame of the stack. */
function placeOf(block: readonly string[]): Pick<Finding, 'file' | 'line'> {
  const frames = (field(block, 'location') ?? field(block, 'at') ?? '').split('\n');
  const own = frames.findLast((frame) => /:\d+:\d+/.test(frame) && !/node_modules|node:/.test(frame)) ?? '';
  const [, file, line] = (field(block, 'location') ? /^(.*):(\d+):\d+$/ : /([^\s(]+):(\d+):\d+/).exec(own) ?? [];
  return { file, line: line ? Number(line) : undefined };
}

function findingOf(code: string, block: readonly string[], printed: readonly string[]): Finding {
  const place = placeOf(block);
  if (field(block, 'exitCode')) {
    // A file that did not load is reported as a test, and its error as the comments before it.
    const error = printed.findIndex((each) => /^\w*Error\b/.test(each));
    return { file: place.file, ...splitError(printed.slice(Math.max(error, 0)).join('\n')) };
  }
  const said = field(block, 'error') ?? (field(block, 'message') || field(block, 'name')) ?? '';
  const details = linesAfter(
    block,
    block.findIndex((line) => /^(?:details|values|diff):/.test(line)),
    /^\S/,
  );
  const error = [
    said.replace(/:\n\s*(?!\s*\+ actual)/, ': '),
    ...details.map((line) => line.replace(/ [|>]-?$/, '')),
  ].join('\n');
  return { ...place, code, ...withComparison(error, field(block, 'expected'), field(block, 'actual')) };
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
    const depth = Math.max(yaml[0]?.search(/\S/) ?? 0, 0);
    const block = yaml.map((each) => each.slice(depth));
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
  const finished = lines.some((line) => /^1\.\.\d/.test(line)) && !lines.some((line) => /^\s*Bail out!/.test(line));
  return { findings, ran, passes: ran - Math.min(findings.length, ran), passed, finished };
}
