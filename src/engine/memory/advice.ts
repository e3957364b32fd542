import { excerpt } from '../platform/excerpt.ts';
import { endOf } from '../platform/text.ts';
import type { Failure } from '../verify/types.ts';
import { type Cause, isStyle, type PlacedHunk } from './causes.ts';
import { placeOf } from './fixes.ts';
import { misspelling, type Slip } from './slips.ts';
import { isPlatitude } from './worth.ts';

/** Ends the feedback of a fix round, so that the advice costs no request of its own. */
export const ADVICE_REQUEST =
  'End your reply with one line that starts with "Next time:" and says "none", as it should for most bugs. Only if a convention or trap of this project could catch other work too, state it there instead, with the code in backticks.';

const MAX_ADVICE = 240;
const MAX_CODE = 90;

export function withAdviceRequest(feedback: string, lessons = ''): string {
  return `${feedback}\n${lessons && `\n${lessons}\n\n`}${ADVICE_REQUEST}`;
}

/** The agent's answer to that request. An empty string says that there is nothing to learn, as a platitude does. */
export function adviceIn(reply = ''): string | undefined {
  const line = [...endOf(reply, 4000).matchAll(/(?:^[\s>*_#-]*|[.!] +[*_]*)next time[*_]*[:,][*_]*(.*)/gim)].at(
    -1,
  )?.[1];
  const text = excerpt(line ?? '', MAX_ADVICE).trim();
  if (/^\W*(?:none|nothing|n\/a)\b\W*(?:$|[-—–(,.;:])/i.test(text)) return '';
  if (text.split(' ').length < 3 || text.startsWith('"')) return undefined;
  if (isPlatitude(text)) return '';
  return text.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
}

/** Text from a tool or a file stays visibly a quotation. */
const code = (text: string): string => `\`${excerpt(text, MAX_CODE).replaceAll('`', "'")}\``;
const quote = (text: string): string => JSON.stringify(excerpt(text, 120));

/** Advice from the rule, the symbol or the change, for when the agent gave none. */
export function phraseAdvice(cause: Cause, slip?: Slip): string {
  const [failure] = cause.failures;
  const [hunk] = cause.hunks;
  const spelling = slip === 'misspelling' && misspelling(cause);
  if (spelling) return `The name is ${code(spelling.right)}, not ${code(spelling.wrong)}.`;
  if (slip === 'parse error') return `Check that ${hunk?.path ?? failure.file} still parses after you edit it.`;
  if (slip === 'missing import' && hunk) return `Remember the import: ${code(hunk.added[0] ?? '')}.`;
  if (slip === 'false alarm') return `${nameOf(failure)} can fail and pass on the same code, so run it again first.`;
  if (failure.kind === 'format') return `Format what you change: ${code(failure.check)} checks it.`;
  if (isStyle(failure)) return `Follow the lint rule ${code(failure.code ?? '')}: ${quote(failure.message)}`;
  if (!hunk) return `Run ${code(failure.check)} after you change ${failure.file ?? 'the code'}.`;
  const reason = failure.kind === 'test' ? `${nameOf(failure)} depends on it` : `otherwise ${quote(failure.message)}`;
  const change = hunk.ofFile ?? `In ${describePlace(hunk)}, ${describeChange(hunk)}`;
  return `${change}: ${reason.replace(/^The/, 'the')}${failure.kind === 'test' ? '.' : ''}`;
}

export function phraseUnresolved([failure]: Cause['failures']): string {
  const what = failure.kind === 'test' ? nameOf(failure) : `${code(failure.check)} on ${failure.file ?? 'the project'}`;
  return `${what} broke, and the fix rounds did not mend it. Run it early, and try another way.`;
}

function nameOf({ code: title, file, check }: Failure): string {
  return title ? `The test ${quote(title)}` : `The check ${code(file ?? check)}`;
}

/** The file, with the function that the change is in where the hunk shows it. */
function describePlace({ path, hunk }: PlacedHunk): string {
  const name = placeOf(hunk);
  return name ? `${code(name)} of ${path}` : path;
}

function describeChange({ added, removed }: PlacedHunk): string {
  const right = added.find((line) => !removed.includes(line));
  const wrong = removed.find((line) => !added.includes(line));
  if (!right) return wrong ? `leave out ${code(wrong)}` : 'keep the order and indentation of the lines';
  if (!wrong) return `keep ${code(right)}`;
  // Long lines are quoted from just before where they part, or the difference might be cut off.
  let same = 0;
  while (same < right.length && right[same] === wrong[same]) same++;
  const from = Math.max(right.length, wrong.length) > MAX_CODE ? right.lastIndexOf(' ', Math.max(0, same - 20)) + 1 : 0;
  return `write ${code(right.slice(from))}, not ${code(wrong.slice(from))}`;
}
