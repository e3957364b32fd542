import type { Edit } from '../edits.ts';
import type { Entry } from '../entry.ts';
import { isInTests, isProse } from '../fixes.ts';
import type { Ranked } from '../rank.ts';
import { kindOf } from '../signs.ts';
import { termsOf } from '../terms.ts';
import type { Construct } from './constructs.ts';
import { CONSTRUCTS } from './constructs.ts';
import { type Cue, scopeOf } from './scope.ts';

/** What the agent has just been asked, has opened or has written, or is about to run. */
export interface Moment {
  readonly prompt?: string;
  readonly file?: string;
  readonly edit?: Edit;
  readonly command?: string;
}

const ASKS_TO_ADD =
  /^\W*(?:\w+\W+){0,5}?(?:add|new|feat|introduce|implement|create|support)\b(?! (?:\S+ ){0,2}tests?\b)/i;

/** The preferences whose moment has come. */
export function duePreferences(entries: readonly Entry[], moment: Moment): Ranked[] {
  return entries.flatMap((entry) => {
    const cue = scopeOf(entry)?.find((each) => isMet(each, moment));
    return cue ? { entry, score: 1, relevant: true, reason: `about ${Object.values(cue)[0]}`, caveats: [] } : [];
  });
}

function isMet(cue: Cue, { prompt = '', file = '', edit, command = '' }: Moment): boolean {
  if ('language' in cue) return kindOf(file) === cue.language;
  if ('file' in cue) return `/${file}`.endsWith(`/${cue.file}`) || prompt.includes(cue.file);
  const code = isProse(file) ? undefined : edit;
  if ('construct' in cue) {
    const construct: Construct = CONSTRUCTS[cue.construct];
    return code ? construct.isIn(code, file) : construct.command?.test(command) === true;
  }
  if ('code' in cue) return [prompt, code?.text ?? '', ...(code?.comments ?? [])].some((text) => holds(text, cue.code));
  // Code seldom says what it is, so any request for something new counts.
  if (ASKS_TO_ADD.test(prompt)) return true;
  const [noun = ''] = termsOf(cue.addition);
  return !isInTests({ path: file }) && Boolean(code?.naming.some((name) => termsOf(`${file} ${name}`).includes(noun)));
}

/** Whether a name stands whole in a text. */
function holds(text: string, name: string): boolean {
  const joins = (a = '', b = ''): boolean => /^\w\w$/.test(a + b);
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1))
    if (!joins(text[at - 1], name[0]) && !joins(name.at(-1), text[at + name.length])) return true;
  return false;
}
