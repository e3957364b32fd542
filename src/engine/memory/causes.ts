import { basename } from 'node:path';
import type { FileDiff, Hunk } from '../platform/diff.ts';
import type { Failure } from '../verify/types.ts';
import { fingerprintOf } from './evidence.ts';
import { type FixHunk, isComment, isInTests, isProse, keyOf } from './fixes.ts';

/**
 * One wrong line can fail a type check and twenty tests. This finds the hunks that fixed each failure, and takes
 * failures that share a hunk, or a fingerprint, to have one cause.
 */

export interface PlacedHunk extends FixHunk {
  readonly hunk: Hunk;
  /** Says what was done, where the change is to a file and to none of its lines. */
  readonly ofFile?: string;
}

export interface FixedFailure {
  /** With its line as it was in the broken tree. */
  readonly failure: Failure;
  /** Every hunk from the broken tree to the fixed one. */
  readonly hunks: readonly PlacedHunk[];
  /** The files that the turn had changed when it broke. */
  readonly touched: ReadonlySet<string>;
}

export interface Cause {
  /** The most telling first. */
  readonly failures: readonly [Failure, ...Failure[]];
  /** The likeliest first. Empty when nothing that can be quoted changed. */
  readonly hunks: readonly PlacedHunk[];
}

export function placeHunks(files: readonly FileDiff[]): PlacedHunk[] {
  const textOf = ({ lines }: Hunk, wanted: string): string[] =>
    lines.flatMap(({ kind, text }) => (kind === wanted && text.trim() ? text.trim() : []));
  return files.flatMap((file): PlacedHunk[] => {
    const { path, hunks } = file;
    if (hunks.length > 0)
      return hunks.map((hunk) => ({
        path,
        hunk,
        heading: hunk.heading,
        added: textOf(hunk, 'added'),
        removed: textOf(hunk, 'removed'),
      }));
    const [header, ofFile] = changeOf(file);
    return [{ path, hunk: { header, heading: '', lines: [] }, ofFile, added: [], removed: [] }];
  });
}

/** A change without lines, as it is quoted and as it is advised. */
function changeOf({ path, oldPath, newPath, newMode, isBinary }: FileDiff): [quoted: string, advised: string] {
  const kind = isBinary ? 'binary' : 'empty';
  if (!newPath) return [`deleted ${kind} file`, `Leave out the ${kind} file ${path}`];
  if (!oldPath) return [`new ${kind} file`, `Keep the ${kind} file ${path}`];
  if (oldPath !== newPath) return [`rename from ${oldPath}`, `Name the file ${path}, not ${oldPath}`];
  if (!newMode) return ['binary file changed', `Keep ${path} up to date`];
  return [`new mode ${newMode}`, `Keep ${path} ${newMode.endsWith('755') ? '' : 'not '}executable`];
}

/** Whether a rule of a linter or formatter says all there is to say about it. */
export function isStyle({ kind, code }: Failure): boolean {
  return kind === 'format' || (kind === 'lint' && Boolean(code));
}

/** The names that a message quotes. */
function namesIn({ message }: Failure): string[] {
  return [...message.matchAll(/['"`‘]([\w$.]{2,60})['"`’]|undefined: (\w+)|(\w+) is not (?:defined|a function)/g)].map(
    ([, quoted, go, js]) => quoted ?? go ?? js ?? '',
  );
}

export function findCauses(fixed: readonly FixedFailure[]): Cause[] {
  const located = new Map(fixed.map((each) => [each, each.failure.kind === 'test' ? [] : hunksAt(each)]));
  const explained = new Set([...located].flatMap(([{ failure }, hunks]) => (isStyle(failure) ? [] : hunks)));
  const groups: { keys: Set<string>; failures: Failure[]; hunks: Set<PlacedHunk> }[] = [];
  for (const [each, own] of located) {
    const { failure } = each;
    const hunks = own.length > 0 ? own : likelyHunks(each, explained);
    const keys = isStyle(failure) ? [`${failure.kind} ${failure.code}`] : [fingerprintOf(failure), ...hunks.map(keyOf)];
    if (hunks.length === 0 && !isStyle(failure)) keys.push('nothing changed');
    const alike = groups.filter((group) => keys.some((key) => group.keys.has(key)));
    const group = alike[0] ?? { keys: new Set(), failures: [], hunks: new Set() };
    if (alike.length === 0) groups.push(group);
    for (const other of alike.slice(1)) groups.splice(groups.indexOf(other), 1);
    for (const other of [...alike.slice(1), { keys, failures: [failure], hunks }]) {
      for (const key of other.keys) group.keys.add(key);
      for (const hunk of other.hunks) group.hunks.add(hunk);
      group.failures.push(...other.failures);
    }
  }
  // Code that is broken upsets linters and formatters too.
  const isOfStyle = ({ failures }: (typeof groups)[number]): boolean => failures.every(isStyle);
  const broken = new Set(groups.flatMap((group) => (isOfStyle(group) ? [] : [...group.hunks])));
  const causes = groups.filter((group) => !isOfStyle(group) || ![...group.hunks].some((hunk) => broken.has(hunk)));
  return causes.map(({ failures, hunks }) => ({ failures: mostTellingFirst(failures), hunks: distinct([...hunks]) }));
}

/** Failures that were first seen in different rounds each have a copy of the hunk that fixed them all. */
function distinct(hunks: readonly PlacedHunk[]): PlacedHunk[] {
  const seen = new Set<string>();
  return hunks.filter((hunk) => seen.size < seen.add(keyOf(hunk)).size);
}

/** A compiler names the cause, where a test only shows an effect. */
export function mostTellingFirst(failures: readonly Failure[]): Cause['failures'] {
  const rank = (failure: Failure): number =>
    (failure.opaque ? 4 : 0) + (isStyle(failure) ? 2 : 0) + (failure.kind === 'test' ? 1 : 0);
  return failures.toSorted((a, b) => rank(a) - rank(b)) as [Failure, ...Failure[]];
}

/** The hunks that changed a failure's own line, or else a name that it quotes, or else its file. */
function hunksAt({ failure, hunks }: FixedFailure): PlacedHunk[] {
  const { file, line = 0 } = failure;
  const inFile = hunks.filter(({ path }) => path === file);
  const covering = inFile.filter(({ hunk }) => hunk.lines.some(({ oldLine }) => oldLine === line));
  if (covering.length > 0) return covering;
  const names = namesIn(failure);
  const naming = hunks.filter(
    ({ path, added, removed, ofFile }) =>
      !isProse(path) &&
      (ofFile ? [path] : [...added, ...removed]).some((text) => names.some((name) => text.includes(name))),
  );
  const distance = ({ hunk }: PlacedHunk): number => Math.abs((hunk.lines[0]?.oldLine ?? 0) - line);
  return naming.length > 0 ? naming : inFile.sort((a, b) => distance(a) - distance(b)).slice(0, 1);
}

/** For a failure that does not say where its cause is. Each test narrows the hunks down, unless it would leave none. */
function likelyHunks({ failure, hunks, touched }: FixedFailure, explained: ReadonlySet<PlacedHunk>): PlacedHunk[] {
  const told = [failure.file, failure.suite, failure.code, failure.message, failure.detail].join(' ').toLowerCase();
  const tests: ((hunk: PlacedHunk) => boolean)[] = [
    ({ path }) => !isProse(path),
    (hunk) => !isInTests(hunk),
    (hunk) => !changesNothing(hunk),
    (hunk) => !explained.has(hunk),
    ({ path }) => touched.has(path),
    ({ path }) =>
      told.includes(
        basename(path)
          .replace(/(?<=.)\..*/, '')
          .toLowerCase(),
      ),
  ];
  return tests.reduce((left, test) => (left.some(test) ? left.filter(test) : left), [...hunks]);
}

/** Whether only comments differ. */
export function changesNothing({ added, removed, ofFile }: PlacedHunk): boolean {
  return !ofFile && [...added, ...removed].every(isComment);
}
