import { basename, isAbsolute } from 'node:path';
import { isStream } from './places.ts';
import { type Effect, isWrite, shown } from './shell/effect.ts';

/** These change no file of a work tree but those that their line names. */
const NAMES_ITS_FILES =
  /^(rm|unlink|cp|mv|ln|touch|mkdir|rmdir|chmod|truncate|mktemp|apply_patch|kill|git (add|fetch|push|tag|branch))( |$)/;

/** A glob may match more when the command runs, and an unknown part is anything. */
const IS_OPEN = /[*?[\0]/;

function isUnbounded(effect: Effect): boolean {
  const [program = '', verb = ''] = effect.argv;
  if (effect.kind === 'changes') return !NAMES_ITS_FILES.test(`${basename(program)} ${verb}`);
  if (!isWrite(effect)) return !/^(read|tool-read|prepares|mention|search|repository|risk|runs)$/.test(effect.kind);
  return !isStream(effect.path) && (IS_OPEN.test(effect.path) || !(effect.cwd || isAbsolute(effect.path)));
}

/** The words of each command that may change files which the line does not name. */
export function unboundedCommands(effects: readonly Effect[]): string[][] {
  return effects.filter(isUnbounded).map(({ argv }) => argv.map(shown));
}
