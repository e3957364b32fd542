import type { Edit } from '../edits.ts';
import type { Entry } from '../entry.ts';
import { isProse } from '../fixes.ts';
import type { Ranked } from '../rank.ts';
import { kindOf } from '../signs.ts';
import type { Construct } from './constructs.ts';
import { CONSTRUCTS } from './constructs.ts';
import { type Cue, scopeOf } from './scope.ts';

/** What the agent has just been asked, has opened or has written, or is about to run. */
export interface Moment {
  readonly prompt?: string;
  readonly file?: string;
  readonly edit?: Edit;
  readonly command?: string;
  /** It has written files in a way that does not show what. */
  readonly unseen?: boolean;
}

/** The preferences whose moment has come. */
export function duePreferences(entries: readonly Entry[], moment: Moment): Ranked[] {
  return entries.flatMap((entry) => {
    const cue = scopeOf(entry)?.find((each) => moment.unseen || isMet(each, moment));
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
  return [prompt, code?.text ?? '', ...(code?.comments ?? [])].some((text) => holds(text, cue.code));
}

/** Whether a name stands whole in a text. */
function holds(text: string, name: string): boolean {
  const joins = (a = '', b = ''): boolean => /^\w\w$/.test(a + b);
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1))
    if (!joins(text[at - 1], name[0]) && !joins(name.at(-1), text[at + name.length])) return true;
  return false;
}
