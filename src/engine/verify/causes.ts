import { firstFew } from '../platform/text.ts';
import type { Failure } from './types.ts';

/** More than this would crowd the model's context; the rest come back in the next round. */
const MAX_CAUSES = 20;
const MAX_LENGTH = 6000;
const MAX_ALIKE = 3;

/** A line of a stack trace in JavaScript, Java, .NET, Python, Go, Ruby or PHP. */
const FRAME = /^\s*(?:at \S|File ".*", line \d|\S+\.go:\d+ \+0x|(?:from|#) \S+:\d+|#\d+ \S)/;
/** A message that says no more than that a test failed names no cause. */
const BARE = /^(?:\w*(?:Error|Exception|Failure)\b.{0,30}[:.]?|failed|assert.*)$/i;

const placeOf = ({ file, line }: Failure): string => (file ? `${file}${line ? `:${line}` : ''}` : '');

export function headlineOf(failure: Failure): string {
  const { code, message } = failure;
  return [placeOf(failure), code, message].filter(Boolean).join(': ');
}

/** Two checks that compile the same code report the same error. */
export function distinct(failures: readonly Failure[]): Failure[] {
  return [...new Map(failures.map((failure) => [headlineOf(failure), failure])).values()];
}

/** Tests that end in the same error, thrown from the same place, have one cause. So has one finding in many places. */
function causeOf(failure: Failure): string {
  const { kind, code, message, detail = '', file } = failure;
  // A compiler's detail may quote the place, which the list of the others gives.
  if (/^ *--> /.test(detail)) return JSON.stringify([code, message]);
  if (kind !== 'test') return JSON.stringify([code, message, detail]);
  const lines = detail.split('\n');
  const said = lines.filter((line) => !FRAME.test(line));
  const thrownFrom = lines.find((line) => FRAME.test(line) && !(file && line.includes(file)));
  if (thrownFrom && !/assert|expect/i.test(message)) return JSON.stringify([message.replace(/: .*/, ''), thrownFrom]);
  return JSON.stringify([message, said, BARE.test(message) && placeOf(failure)]);
}

/** Each cause once, with its details, and then the other places at which it shows. No frame is given twice. */
export function listCauses(failures: readonly Failure[], limit = MAX_CAUSES, maxLength = MAX_LENGTH): string {
  const causes = new Map<string, Failure[]>();
  for (const failure of distinct(failures)) {
    const alike = causes.get(causeOf(failure)) ?? [];
    alike.push(failure);
    causes.set(causeOf(failure), alike);
  }
  const frames = new Set<string>();
  const isRepeated = (line: string): boolean => FRAME.test(line) && frames.size === frames.add(line.trim()).size;
  let length = 0;
  function entry([first, ...alike]: Failure[]): string {
    if (!first) return '';
    const detail = length < maxLength ? (first.detail ?? '').split('\n').filter((line) => !isRepeated(line)) : [];
    const named = (each: Failure): string =>
      [placeOf(each), each.kind === 'test' && each.code].filter(Boolean).join(': ');
    const others = firstFew(alike, MAX_ALIKE, named).map((name) => `  the same: ${name}`);
    const text = [[headlineOf(first), ...detail].join('\n').trim(), ...others].join('\n');
    length += text.length;
    return text;
  }
  return firstFew([...causes.values()], limit, entry).join('\n');
}
