import { basename, isAbsolute } from 'node:path';
import { isStream, type PathRules } from './places.ts';
import { type Effect, isWrite, type PathEffect, shown, UNKNOWN } from './shell/effect.ts';
import { locate } from './shell/locate.ts';
import { verbsFirst } from './shell/verbs.ts';
import { unboundedCommands } from './unbounded.ts';

/** What a tool call would do, for the parts of a session that have rules of their own. */
export interface Outline {
  /** The words of every program that it runs, those inside wrappers too. */
  readonly commands: readonly (readonly string[])[];
  /** The real paths that it writes, moves or deletes. A folder stands for all that is in it. */
  readonly writes: readonly string[];
  /** Those of them that it deletes or moves away. */
  readonly deletes: readonly string[];
  /** The words of each program that may change files besides `writes`. */
  readonly unbounded: readonly (readonly string[])[];
  /** It pushes, or opens or merges a pull request. */
  readonly publishes: boolean;
  /** It takes failures as expected, with `reckoner verify accept` or `baseline`. */
  readonly accepts: boolean;
}

const PUBLISHES = /^(git push|gh pr (create|merge|ready)|glab mr (create|merge)|jj git push|gt submit)( |$)/;
const CHANGES_NOTHING = / (--dry-run|--help|-h)( |$)|^git push (.* )?-n( |$)/;
const ACCEPTS = /^(reckoner|reck) verify (accept|baseline)( |$)/;

function takesAway({ kind, path, argv }: PathEffect): boolean {
  const moves = argv.slice(0, 2).some((word) => basename(word) === 'mv');
  return kind.startsWith('delete') || (moves && argv.slice(0, -1).includes(path));
}

export function outlineOf(effects: readonly Effect[], places: PathRules): Outline {
  const commands = effects.filter(({ kind }) => kind === 'runs').map(({ argv }) => argv.map(shown));
  const lines = commands
    .flatMap(([program = '', ...args]) => verbsFirst([basename(program), ...args]))
    .filter((line) => !CHANGES_NOTHING.test(line));
  const pathsOf = ({ kind, path, cwd }: PathEffect): string[] => {
    if (isStream(path) || path.startsWith(UNKNOWN) || !(cwd || isAbsolute(path))) return [];
    const deletes = kind.startsWith('delete');
    return locate(shown(path), cwd ?? '/', deletes).map((each) => places.real(each.replace(/\/\*\*$/, ''), !deletes));
  };
  const writes = effects.filter(isWrite);
  return {
    commands,
    writes: [...new Set(writes.flatMap(pathsOf))],
    deletes: writes.filter(takesAway).flatMap(pathsOf),
    unbounded: unboundedCommands(effects),
    publishes: lines.some((line) => PUBLISHES.test(line)),
    accepts: lines.some((line) => ACCEPTS.test(line)),
  };
}
