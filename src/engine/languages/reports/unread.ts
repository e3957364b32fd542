import { FOREIGN_FRAME, linesOf } from './report.ts';

const FAILURE =
  /^\s*(?:not ok\b|[✖✗✘×]|E {2,})|\b(?:error|fail(?:ed|ure|s)?|fatal|panic(?:ked)?|exception|traceback|assert(?:ion)?|segmentation fault)\b|[a-z](?:Error|Exception)\b/i;
/** What mentions failure without describing one: counts, passes, and a launcher's word on an exit code. */
const ASIDE =
  /\b\d+ +(?:\w+ ){0,2}(?:errors?|problems?|warnings?|offenses?|issues?|fail\w*)\b|\b(?:errors?|fail\w*)[:=]? +\d+\b(?![:.])|^\s*(?:ok\b|PASS|[✓✔])|^g?make(?:\[\d+\])?: |^npm (?:ERR|error)|ELIFECYCLE|exit (?:code|status)|could not compile|type checking failed|build failed|\bwarning\b|^\s*[$>] /i;
/** Something that starts as a finding does, with a place. */
const PLACE = /^[^\s:]+(?::\d+|\(\d+[,)])/;
const [BEFORE, AFTER, MAX_QUOTED, MAX_UNREAD] = [3, 10, 30, 50];

export const looksFailed = (line: string): boolean => FAILURE.test(line) && !ASIDE.test(line);

/** A frame of a library, or a row of a coverage table. */
const isNoise = (line: string): boolean =>
  (/^\s+at /.test(line) && FOREIGN_FRAME.test(line)) || /^[^|]*(?:\|(?: *[\d.]+ *|-+| % \w+ )){4}\|/.test(line);

/** The lines around the first failures in output that no reader understood, or else its end. */
export function quoteFailure(output: string): string {
  const lines = linesOf(output.trim()).filter((line) => line.trim() && !isNoise(line));
  const wanted = new Set<number>();
  for (let at = 0; at < lines.length && wanted.size < MAX_QUOTED; at++) {
    if (!looksFailed(lines[at] as string)) continue;
    for (let row = Math.max(at - BEFORE, 0); row <= Math.min(at + AFTER, lines.length - 1); row++) wanted.add(row);
  }
  if (wanted.size === 0) return lines.slice(-(BEFORE + AFTER)).join('\n');
  const rows = [...wanted].slice(0, MAX_QUOTED);
  return rows.map((row, at) => (at > 0 && !wanted.has(row - 1) ? `…\n${lines[row]}` : lines[row])).join('\n');
}

/** The lines that look like findings of their own and were not read. Indented ones belong to the finding above. */
export function unreadLines(lines: readonly string[], wasRead: (at: number) => boolean): string | undefined {
  const unread = lines.filter(
    (line, at) =>
      /^[^\s\d|]/.test(line) &&
      (looksFailed(line) || (PLACE.test(line) && !/\b(?:note|info|help|hint|warning)\b/i.test(line))) &&
      // A heading is read with the line below it, and a line of source is quoted with a caret below.
      ![at, at + 1].some((row) => wasRead(row) && (row === at || /^\s/.test(lines[row] ?? ''))) &&
      !/^\s*[\^~]/.test(lines[at + 1] ?? ''),
  );
  return unread.slice(0, MAX_UNREAD).join('\n') || undefined;
}
