import { posix } from 'node:path';
import type { CheckKind } from '../../languages/check.ts';
import type { Folder } from '../../languages/folder.ts';
import { CHECKED_LANGUAGES, foldersOf } from '../../languages/registry.ts';
import type { Call, Script, TaskRunner } from '../../languages/tool.ts';
import { preCommit } from './pre-commit.ts';
import {
  announcedKind,
  COMPARES,
  FILE_WORK,
  hasEffects,
  INERT,
  onlyReports,
  type Purpose,
  purposeOf,
} from './purpose.ts';
import {
  type CheckedLanguage,
  callOf,
  isFixed,
  type Launched,
  type Recognised,
  recognise,
  unwrap,
  variablesOf,
} from './recognise.ts';
import { commandsIn, type Link, type Plain, splitScript } from './shell.ts';

/** Where a command stands among the scripts that lead to it. */
export interface Place {
  readonly folder: Folder;
  readonly env: Readonly<Record<string, string>>;
  readonly origin: string;
  /** The name of the innermost script. */
  readonly script?: string;
  readonly purpose?: Purpose;
  readonly typedAs?: readonly string[];
  readonly scope?: string;
  /** The launchers that it was started through. */
  readonly lead?: string;
  readonly measured?: boolean;
  /** The origins of the scripts that lead here, which ends a script that calls itself. */
  readonly trail?: readonly string[];
}

/** One command of a script that does some work, once the scripts that it calls have been followed. */
export interface Step {
  /** `unknown` is a program that no language knows, and `other` one that is known to be no check. */
  readonly role: CheckKind | 'build' | 'report' | 'unknown' | 'other';
  readonly text: string;
  readonly place: Place;
  readonly call?: Call;
  readonly known?: Recognised;
  /** Set for several commands that run as one. */
  readonly whole?: { readonly language?: CheckedLanguage; readonly unrecognised: string[]; readonly writes: boolean };
}

const MAX_DEPTH = 12;
const CHANGES_SHELL = /^(?:cd|pushd|popd|export|source|\.|trap|unset|eval|ulimit|umask|shopt)(?: |$)/;
/** Ends in a redirection to a file below its folder, which gives even `cat` a part in a build. */
const WRITES_INSIDE = />>? *(?:\.\/)?(?!.*(?:\.\.|node_modules))\w[\w./-]*$/;
const KINDS: readonly CheckKind[] = ['test', 'typecheck', 'lint', 'format'];

export const isCheck = (role: string | undefined): role is CheckKind => KINDS.includes(role as CheckKind);

/** In the order in which they are believed: a language's own scripts, then make and just, which often only call those. */
export const taskRunners = (): TaskRunner[] =>
  CHECKED_LANGUAGES.flatMap(({ checking }) => checking.detection.runners ?? []);

function fileWork({ words, line }: Call): Step['role'] | undefined {
  const paths = words.slice(1).filter(({ value }) => !value.startsWith('-'));
  // A build runs in a copy of the project, which shields only what lies inside it, and not the packages that it borrows.
  const borrowed = foldersOf('packages', 'vendored');
  const escapes = (path: string): boolean =>
    path.startsWith('/') || path.split('/').some((name) => name === '..' || borrowed.includes(name));
  if (paths.some((word) => !isFixed(word) || escapes(word.value))) return 'other';
  const leftovers = foldersOf('byProducts', 'caches');
  return line.startsWith('rm ') && paths.every(({ value }) => leftovers.includes(posix.basename(value)))
    ? undefined
    : 'build';
}

function stepsOfCall(launched: Launched, outer: Place): Step[] {
  const { call, lead, measured, env } = launched;
  call.folder.count(call.text, outer.origin);
  const place = { ...outer, lead, measured, env };
  const scripts = [...taskRunners(), preCommit].reduce<Script[] | undefined>(
    (found, runner) => found ?? runner.follow(call),
    undefined,
  );
  if (scripts) return scripts.flatMap((script) => stepsOfScript(script, place));
  const inner = unwrap(launched);
  if (inner) return stepsOfCall(inner, outer);
  const step = { text: lead + call.text, place, call };
  if (call.line.startsWith('trap ') || call.line.startsWith('eval ')) return [{ ...step, role: 'other' }];
  if (INERT.test(call.text) || CHANGES_SHELL.test(call.line)) return [];
  const known = recognise(call);
  if (known) {
    const { kind } = known.tool;
    if (kind === 'chore') return hasEffects(call) ? [{ ...step, known, role: 'other' }] : [];
    // A formatter in a build tidies its output.
    return [{ ...step, known, role: kind === 'format' && place.purpose === 'build' ? 'build' : kind }];
  }
  const role = FILE_WORK.test(call.line)
    ? fileWork(call)
    : !COMPARES.test(call.text) && hasEffects(call)
      ? 'other'
      : 'unknown';
  return role ? [{ ...step, role: role === 'unknown' && place.purpose === 'build' ? 'build' : role }] : [];
}

function stepsOfPlain({ assignments, words }: Plain, place: Place): Step[] {
  const { folder, env, lead = '', measured = false } = place;
  return words.length === 0
    ? []
    : stepsOfCall({ call: callOf([...assignments, ...words], folder), lead, measured, env }, place);
}

/** Commands that share a shell run as one step, which is what the weightiest of them is. */
function asOneStep(text: string, command: string, place: Place): Step[] {
  const inner = commandsIn(text).flatMap((plain) => stepsOfPlain(plain, place));
  if (inner.length === 0 && place.purpose === 'build' && WRITES_INSIDE.test(text))
    return [{ role: 'build', text: command, place }];
  const having = (role: Step['role']): Step[] => inner.filter((step) => step.role === role);
  const [formatters, others, builds, unknown] = [having('format'), having('other'), having('build'), having('unknown')];
  // `test -z "$(gofmt -l .)"` and its like only turn a list of files into an exit code.
  if (formatters.length > 0 && formatters.length + unknown.length === inner.length) return formatters;
  const known = KINDS.flatMap(having)[0];
  const runsPrograms = unknown.length > 0 || builds.some((step) => step.known || place.purpose === 'build');
  // Under the name of tests, a compiler or a linter is only what comes first.
  const role =
    place.purpose === 'test' && unknown.length > 0
      ? 'test'
      : (known?.role ?? (runsPrograms ? place.purpose : undefined));
  if (!role || (role === 'build' && others.length > 0)) {
    return inner.length > 0 ? [{ role: builds.length === inner.length ? 'build' : 'other', text: command, place }] : [];
  }
  const strangers = known?.role === role ? unknown.filter(({ call }) => !(call && announcedKind(call))) : [];
  const unrecognised = [...others, ...strangers, ...formatters.filter((step) => !onlyReports(step.text))].map(
    (step) => step.text,
  );
  const language = (known ?? builds.find((step) => step.known))?.known?.language;
  const writes = builds.length > 0 || inner.some((step) => / --(?:fix|write)\b/.test(step.text));
  return [{ role, text: command, place, whole: { language, unrecognised, writes } }];
}

/** Follows a `cd` or a variable into the place of the next links. `undefined` if only a shell could. */
function afterLink({ assignments, words }: Plain, place: Place): Place | undefined {
  const [program, ...args] = words;
  if (![...assignments, ...args].every(isFixed)) return undefined;
  if (program?.value === 'cd') {
    const folder = args.length === 1 ? place.folder.resolve(args[0]?.value ?? '') : undefined;
    return folder && { ...place, folder };
  }
  if (program && program.value !== 'export') return undefined;
  return {
    ...place,
    env: { ...place.env, ...variablesOf([...assignments, ...args].filter(({ value }) => value.includes('='))) },
  };
}

function stepsOfLinks(links: readonly Link[], start: Place): Step[] | undefined {
  const steps: Step[] = [];
  let place: Place | undefined = start;
  for (const { text, plain, mayFail } of links) {
    if (!plain || (COMPARES.test(text) && /\$\(|`/.test(text))) {
      const subshell = /^\(([^()]*)\)$/.exec(text)?.[1];
      steps.push(...(subshell ? stepsOfText(subshell, place) : asOneStep(text, text, place)));
    } else if (plain.words.length === 0 || CHANGES_SHELL.test(plain.words[0]?.value ?? '')) {
      place = afterLink(plain, place);
    } else {
      // A test runner's own count shows its failures, even where its exit code is swallowed.
      steps.push(
        ...stepsOfPlain(plain, place).filter(({ role }) => !mayFail || (role === 'test' && start.script !== undefined)),
      );
    }
    if (!place) return undefined;
  }
  return steps;
}

/** The steps of some shell text. A chain is split, unless its commands share more than a folder and fixed variables. */
export function stepsOfText(text: string, place: Place): Step[] {
  const links = splitScript(text);
  return (links && stepsOfLinks(links, place)) ?? asOneStep(text, text, place);
}

/**
 * Gives a role to the programs that no language knows, in a script that is named as a check. One whose own name
 * announces a check is that. Where the script runs no known tool of its kind, its last such program is the check.
 */
function withNamedRoles(steps: Step[], { purpose, origin }: Place): Step[] {
  if (!isCheck(purpose)) return steps;
  const isOwn = (step: Step): boolean => step.role === 'unknown' && step.place.origin === origin;
  const hasKnown = steps.some(({ role }) => role === purpose || (purpose !== 'test' && isCheck(role)));
  const announced = ({ call }: Step): CheckKind | undefined => call && announcedKind(call);
  const main = hasKnown
    ? undefined
    : (steps.findLast((step) => isOwn(step) && announced(step) === purpose) ?? steps.findLast(isOwn));
  return steps.map((step) =>
    isOwn(step) ? { ...step, role: step === main ? purpose : (announced(step) ?? 'unknown') } : step,
  );
}

export function stepsOfScript(script: Script, outer: Place): Step[] {
  const { name, text, folder, origin, whole } = script;
  const { trail = [], typedAs = [] } = outer;
  if ((name && trail.includes(origin)) || trail.length > MAX_DEPTH) return [];
  const place: Place = {
    ...outer,
    folder,
    origin,
    script: name,
    env: { ...outer.env, ...script.env },
    purpose: name ? (purposeOf(script) ?? (outer.purpose === 'build' ? 'build' : undefined)) : outer.purpose,
    typedAs: [...typedAs, ...(folder.directory === outer.folder.directory ? (script.typedAs ?? []) : [])],
    scope: script.scope ?? outer.scope,
    trail: [...trail, origin],
  };
  if (whole) return asOneStep(text, whole, place);
  return withNamedRoles(
    (script.linesApart ? text.split('\n') : [text]).flatMap((each) => stepsOfText(each, place)),
    place,
  );
}
