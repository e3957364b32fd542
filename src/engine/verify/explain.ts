import type { Check } from '../languages/check.ts';
import { redact } from '../platform/redact.ts';
import { plainText } from '../platform/text.ts';
import { affects } from './select.ts';

const KINDS = { test: 'tests', typecheck: 'compiler', lint: 'linter', format: 'formatter' };
const MAX_TYPES = 8;

/** What a check reads, as the kinds of file that the project has. */
function describeReads(check: Check, files: readonly string[]): string {
  const { reads, unrelated = [] } = check;
  const outside = unrelated.length > 0 ? `, outside ${unrelated.join(', ')}` : '';
  if (!reads) return `any file${outside}`;
  const read = files.filter((file) => affects([file], check));
  const types = [...new Set(read.map((file) => file.replace(/.*\//, '').replace(/^.+(?=\.)/, '*')))].sort();
  const listed = [...types.slice(0, MAX_TYPES), ...(types.length > MAX_TYPES ? ['…'] : [])].join(' ');
  return read.length > 0 ? `${listed}${outside}` : 'none of the files here';
}

/** A check for people: what it runs, where that came from, what it reads, and what stands in its way. */
export function explainCheck(check: Check, files: readonly string[], approved: boolean | undefined): string {
  const { command, directory, env = {}, prepare = [], missing, leftOut, around, unrecognised, write } = check;
  const needsYes = '"reckoner trust --all-steps" allows';
  const rows: [string, string | false | undefined][] = [
    ['runs', command || `only in tasks: ${write}`],
    ['in', [directory, check.writes && 'a copy of the project'].filter(Boolean).join(', in ')],
    [
      'with',
      Object.entries(env)
        .map(([name, value]) => `${name}=${value}`)
        .join(' '),
    ],
    ['after', (around?.setUp ?? prepare).join('; ')],
    ['before', around?.teardown.join('; ')],
    ['from', check.origin],
    ['reads', describeReads(check, files)],
    ['advisory', check.guessed && 'unless it runs on the starting tree'],
    [
      'needs',
      missing && `${missing.what}, which is not installed${missing.install ? `. Run: ${missing.install}` : ''}`,
    ],
    ['left out', !around && leftOut && `${leftOut.steps.join('; ')} (${needsYes} that)`],
    ['not run', !approved && unrecognised && `it also runs ${unrecognised.join('; ')} (${needsYes} that)`],
    ['not run', approved === false && !unrecognised && 'declined ("reckoner trust" allows it)'],
  ];
  const lines = rows.flatMap(([label, value]) => (value ? `  ${label.padEnd(9)}${value}` : []));
  return redact(plainText([`${check.name} (${KINDS[check.kind]})`, ...lines].join('\n')));
}
