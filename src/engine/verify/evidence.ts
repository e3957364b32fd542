import type { Check } from '../languages/check.ts';
import { firstFew } from '../platform/text.ts';
import { SOURCE } from './paths.ts';
import { affects } from './select.ts';
import type { CheckResult } from './types.ts';

// Finding no failure is not a pass. Each changed source file needs a test or compiler that reads it and ran to its
// end. A linter will do only for a file that the project has no tests for, and a formatter never does.

/** What a verdict is about. */
export interface Subject {
  /** Empty when it is about the whole project. */
  readonly changed: readonly string[];
  /** The checks that the project has and that may not run. */
  readonly declined: readonly Check[];
  /** The changed sources that each check turned out not to compile or load. */
  readonly unbuilt?: ReadonlyMap<Check, readonly string[]>;
  /** Whether the project has tests for this file that no check is known to run. */
  hasStrayTests(file: string): boolean;
}

/** Why a change in which nothing new fails is still no pass. */
export interface Gap {
  readonly status: 'unknown' | 'unchecked';
  readonly note: string;
}

const MAX_NAMED = 2;

/** After a step that fails, the rest of a chain is never reached. Setting a directory or a variable is no such step. */
const isChain = (command: string): boolean =>
  command.replace(/^(?:(?:cd|export|\.|source) [^&]*&& *)+/, '').includes('&&');

/** Why a check that ran says nothing for the code, if that is so. */
export function shortfallOf(result: CheckResult): string | undefined {
  const { check, status, ran, failures, finished } = result;
  if (status === 'broken') return `${check.name} did not finish`;
  if (status === 'empty') return `${check.name} ran ${check.kind === 'test' ? 'no tests' : 'nothing'}`;
  if (check.kind === 'test' && ran === 0) return `${check.name} ran no tests`;
  if (finished === false || (status === 'failed' && isChain(check.command)))
    return `${check.name} stopped before its end`;
  if (check.kind !== 'test') return undefined;
  const passes = result.passes ?? (ran === undefined ? undefined : ran - failures.length);
  if (passes === undefined) return status === 'passed' ? undefined : `${check.name} fails, and may have stopped there`;
  return passes > 0 ? undefined : `no test of ${check.name} passed`;
}

export const speaksFor = (check: Check, file: string): boolean =>
  file === '' || affects([file], { ...check, reads: check.covers ?? check.reads });

const isTest = ({ kind }: Check): boolean => kind === 'test';

/** An empty `file` stands for the whole project. */
function gapFor(file: string, results: readonly CheckResult[], subject: Subject): Gap | undefined {
  const leftOutBy = (check: Check): boolean => subject.unbuilt?.get(check)?.includes(file) ?? false;
  const readers = results.filter(({ check }) => check.kind !== 'format' && speaksFor(check, file) && !leftOutBy(check));
  const sound = readers.filter((result) => !result.advisory && !shortfallOf(result)).map(({ check }) => check);
  if (sound.some(isTest)) return undefined;

  const silent = readers.filter((result) => !sound.includes(result.check) && !result.check.guessed);
  const isLeftOut = results.some(({ check }) => leftOutBy(check));
  const owed = silent.find(
    ({ check, status }) => status !== 'empty' && (isTest(check) || (sound.length === 0 && !isLeftOut)),
  );
  if (owed) return { status: 'unknown', note: owed.advisory ?? shortfallOf(owed) ?? '' };
  if (sound.some(({ kind, compiles }) => kind === 'typecheck' || compiles)) return undefined;

  const suite = readers.find(({ check }) => isTest(check));
  if (suite) return { status: 'unchecked', note: suite.advisory ?? shortfallOf(suite) ?? '' };
  if (subject.declined.some((check) => isTest(check) && speaksFor(check, file))) {
    return { status: 'unchecked', note: 'the tests are not approved' };
  }
  if (isLeftOut || sound.length === 0) return { status: 'unchecked', note: '' };
  return subject.hasStrayTests(file)
    ? { status: 'unchecked', note: 'only linters ran; no check runs the tests' }
    : undefined;
}

/** `undefined` if the evidence covers the change. Where no source changed, evidence for any changed file does. */
export function findGap(results: readonly CheckResult[], subject: Subject): Gap | undefined {
  const sources = subject.changed.filter((path) => SOURCE.test(path));
  const files = [sources, subject.changed, ['']].find(({ length }) => length > 0) ?? [];
  const gaps = files.map((file) => gapFor(file, results, subject));
  const unknown = gaps.find((gap) => gap?.status === 'unknown');
  if (unknown) return unknown;
  const uncovered = files.filter((_file, at) => gaps[at]);
  if (uncovered.length === 0 || (sources.length === 0 && uncovered.length < files.length)) return undefined;
  const named = firstFew(uncovered, MAX_NAMED, (file) => file).join(', ');
  const note = gaps.find((gap) => gap?.note)?.note ?? `no test or compiler reads ${named || 'these files'}`;
  return { status: 'unchecked', note };
}
