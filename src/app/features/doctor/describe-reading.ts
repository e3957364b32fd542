import { isBorder } from '../../../engine/agents/screen/input-box.ts';
import { endOfScreen, type Reading } from '../../../engine/agents/screen/reading.ts';
import type { Rules } from '../../../engine/agents/screen/rules.ts';
import type { ScreenSample } from '../../../engine/agents/screen/source.ts';
import { clip, count, oneLine } from '../../../engine/platform/text.ts';

/** Shows what a rule must spell out: a space that is no plain one, or a mark that joins the letter before it. */
const literal = (text: string): string =>
  JSON.stringify(text).replace(/[^\S ]|[\p{M}\p{C}]/gu, (each) =>
    each.length > 1 ? each : `\\u${each.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

/** What the rules make of a screen: its state, what each rule matches, and the text that the rules are tried on. */
export function describeReading(rules: Rules, screen: ScreenSample, reading: Reading): string[] {
  const { state, draft, box, output } = reading;
  const { lines, cursor, title, programStatus } = screen;
  const end = endOfScreen(screen, output);
  const lastRow = (rule: RegExp | undefined, group = 0): string | undefined =>
    output.map((row) => rule?.exec(row)?.[group]).findLast(Boolean);
  const found = {
    prompt: rules.prompt?.exec((lines[box?.[0] ?? cursor.y] ?? '').padEnd(cursor.x))?.[0],
    busy: rules.busy?.exec(end)?.[0],
    waiting: rules.waiting?.exec(end)?.[0],
    edit: lastRow(rules.edit, 1),
    aborted: lastRow(rules.aborted),
    error: lastRow(rules.error),
  };
  const matches = Object.entries(found).flatMap(([name, text]) => {
    if (!rules[name as keyof Rules]) return [];
    return `${name} ${text === undefined ? 'no' : literal(clip(text.includes('\n') ? oneLine(text) : text, 24))}`;
  });
  const borders = Object.entries({ above: rules.above, below: rules.below }).flatMap(([name, rule]) =>
    rule ? `${name} ${count(lines.filter((_, y) => isBorder(rule, lines, y)).length, 'row')}` : [],
  );
  const input = box
    ? `input box in rows ${box[0] + 1}-${box[1] + 1}, draft ${literal(clip(draft ?? '', 200))}`
    : 'no input box';
  const said = [title && `title ${literal(title.trimEnd())}`, programStatus && `status ${literal(programStatus)}`];
  return [
    [state.toUpperCase(), rules.prompt ? input : 'no prompt rule, so a second of silence ends a turn'].join(' · '),
    [...matches, ...borders].join(' · '),
    [`cursor in row ${cursor.y + 1} ${literal(clip(lines[cursor.y] ?? '', 40))}`, ...said.filter(Boolean)].join(' · '),
  ];
}
