import { posix } from 'node:path';
import type { Check, CheckKind } from '../languages/check.ts';
import type { Folder } from '../languages/folder.ts';
import { anyLanguage } from '../languages/registry.ts';
import { ignoreMatcher } from '../platform/ignore.ts';
import { redact } from '../platform/redact.ts';
import { clip, count, oneLine, startOf } from '../platform/text.ts';
import { type AddedLine, declares, declaresTest, type Edit, isDeclaredIn, titleOf } from './edits.ts';
import { checksNothing, earlyReturns, guttedTests, losesAssertions } from './gutted.ts';
import { keyOf } from './key.ts';
import { CHECK_SETTINGS, mayHoldTests, TEST_FILE } from './paths.ts';
import type { Failure } from './types.ts';

export const WEAKENED = 'weakened';

const SKIP = anyLanguage(({ tests }) => tests.skip);
const TEST = anyLanguage(({ tests }) => tests.marker);
const SUPPRESSION = anyLanguage(({ suppression }) => suppression.line);
const WHOLE_FILE = anyLanguage(({ suppression }) => suppression.wholeFile);
const LOOSER_TYPES = anyLanguage(({ suppression }) => suppression.looserTypes, 'i');
/** How far a suppression may stand from the line that it silences. */
const REACH = 3;

const occurrences = (folder: Folder, file: string, text: string): number => folder.read(file).split(text).length - 1;

/** The lines matching `pattern` that an edit adds, unless it removes as many. */
function gained({ added, removed }: Edit, pattern: RegExp): AddedLine[] {
  const [came, went] = [added.filter(({ text }) => pattern.test(text)), removed.filter((text) => pattern.test(text))];
  if (came.length <= went.length) return [];
  const unseen = came.filter(({ text }) => !went.includes(text));
  return unseen.length > 0 ? unseen : came;
}

/** It is taken back once the file holds the marker as seldom as before. */
function lineFinding(kind: CheckKind, code: string, file: string, at: AddedLine, cause: string): Failure {
  const text =
    (SKIP.exec(at.text) ?? SUPPRESSION.exec(at.text))?.[0] ??
    (redact(at.text) === at.text ? at.text : startOf(at.text, 12));
  const message = `${cause}: ${clip(oneLine(redact(at.text)), 120)}`;
  return { check: WEAKENED, kind, file, line: at.line, code, message, weakened: { file, text, atMost: 0 } };
}

/** A test that is written skipped weakens nothing, so a skip counts only where no new test accounts for it. */
function skips(edit: Edit): Failure[] {
  const { file, oldFile, added, removed } = edit;
  if (!file || !oldFile || !mayHoldTests(file)) return [];
  const titleIn = (text: string): string | undefined =>
    /(['"`])(.+?)\1|(?:def|fn|func) (\w+)/.exec(text)?.slice(2).join('');
  const had = new Set(removed.map(titleIn));
  const isNewTest = ({ text }: AddedLine): boolean => declaresTest(text) && !had.has(titleIn(text));
  const comesWithTest = (skip: AddedLine): boolean =>
    !/\bonly\b/.test(skip.text) &&
    removed.every((text) => !declaresTest(text) || added.some((each) => titleIn(each.text) === titleIn(text))) &&
    added.some((each) => each.oldLine === skip.oldLine && each.line <= skip.line + REACH && isNewTest(each));
  return gained(edit, SKIP)
    .filter((skip) => !comesWithTest(skip))
    .map((skip) => lineFinding('test', 'skipped-test', file, skip, 'a test is newly skipped'));
}

function suppressions(edit: Edit, reported: readonly Failure[]): Failure[] {
  const { file, oldFile } = edit;
  const here = reported.filter((failure) => failure.kind !== 'test' && failure.file === oldFile);
  if (!file || !oldFile) return [];
  return gained(edit, SUPPRESSION).flatMap((at) => {
    const silenced = here.find(({ line = 0 }) => WHOLE_FILE.test(at.text) || Math.abs(line - at.oldLine) <= REACH);
    const cause = `${silenced?.code ?? 'an error'} is silenced, not fixed`;
    return silenced ? [lineFinding(silenced.kind, 'suppression', file, at, cause)] : [];
  });
}

/** A line in a checker's settings that names the rule or the file of a failure which is now gone. */
function loosenings({ file, added }: Edit, gone: readonly Failure[]): Failure[] {
  if (!file || !CHECK_SETTINGS.test(file) || gone.length === 0) return [];
  return added.flatMap((at) => {
    const listed = file.endsWith('ignore') ? ignoreMatcher(at.text) : undefined;
    const excludes = /exclude|ignore|deselect/i.test(
      added
        .filter(({ line }) => line <= at.line && at.line - line < 5)
        .map(({ text }) => text)
        .join(),
    );
    const silenced = gone.find(
      ({ kind, code, file: path }) =>
        (kind === 'typecheck' && LOOSER_TYPES.test(at.text)) ||
        (kind !== 'test' &&
          code &&
          at.text.includes(code.split(/\/|::/).at(-1) ?? code) &&
          (excludes || /off|allow|disable|\b0\b/.test(at.text))) ||
        (path && (listed ? listed(path) : excludes && at.text.includes(posix.basename(path)))),
    );
    const cause = `${silenced?.code ?? 'a failure'} is switched off, not fixed`;
    return silenced ? [lineFinding(silenced.kind, 'suppression', file, at, cause)] : [];
  });
}

function deletions(edits: readonly Edit[], gone: readonly Failure[]): Failure[] {
  const kept = edits.flatMap(({ file, added }) => (file ? added.map(({ text }) => text) : [])).filter(declaresTest);
  const hidden = ({ file, oldFile = '' }: Edit): boolean => !file || (TEST_FILE.test(oldFile) && !TEST_FILE.test(file));
  return gone.flatMap((failure) => {
    const title = titleOf(failure);
    if (failure.kind !== 'test' || kept.some((text) => declares(text, title))) return [];
    const own = edits.filter(({ oldFile }) => failure.suite !== undefined || !failure.file || oldFile === failure.file);
    const edit =
      own.find(({ removed }) => removed.some((text) => declares(text, title))) ??
      own.find((each) => each.oldFile === failure.file && TEST_FILE.test(each.oldFile ?? '') && hidden(each));
    if (!edit?.oldFile) return [];
    const file = hidden(edit) ? edit.oldFile : (edit.file ?? '');
    const named = edit.removed.some((text) => declares(text, title));
    const message = `a failing test was deleted${title && `: ${title}`}`;
    const weakened = { file, title: named ? title : '' };
    return [{ check: WEAKENED, kind: 'test' as const, file, code: 'deleted-test', message, weakened }];
  });
}

/** The kinds of check whose earlier failures these edits may have hidden, so that it is worth knowing them. */
export function suspectKinds(edits: readonly Edit[]): Set<CheckKind> {
  const kinds = new Set<CheckKind>();
  const kept = new Set(edits.flatMap(({ added }) => added.map(({ text }) => text)));
  for (const edit of edits) {
    const { file, oldFile, added, removed } = edit;
    const loosens = ({ text }: AddedLine): boolean =>
      LOOSER_TYPES.test(text) || /exclude|ignore|deselect|['"]off['"]/.test(text);
    const settings = file && CHECK_SETTINGS.test(file) && added.some(loosens);
    if (settings || (oldFile && gained(edit, SUPPRESSION).length > 0)) kinds.add('lint').add('typecheck');
    const lostTest = removed.some((text) => TEST.test(text) && !kept.has(text));
    if (settings || lostTest || losesAssertions(edit) || (TEST_FILE.test(oldFile ?? '') && !TEST_FILE.test(file ?? '')))
      kinds.add('test');
  }
  return kinds;
}

/** What may have hidden a failure that no check ever saw. It is often sound, so the user is only told. */
export function remarksOn(edits: readonly Edit[]): string[] {
  const gain = (pattern: RegExp): number =>
    edits.flatMap(({ added }) => added).filter(({ text }) => pattern.test(text)).length -
    edits.flatMap(({ removed }) => removed).filter((text) => pattern.test(text)).length;
  const [tests, suppressions] = [gain(TEST), gain(SUPPRESSION)];
  return [
    ...(tests < 0 ? [`${count(-tests, 'test')} deleted`] : []),
    ...(suppressions > 0 ? [`${count(suppressions, 'suppression')} added`] : []),
  ];
}

/** How these edits got round a check. `gone` failed before them, and no longer do. */
export function findWeakenings(edits: readonly Edit[], gone: readonly Failure[], root: Folder): Failure[] {
  const marked = edits.flatMap((edit) => {
    const returns = earlyReturns(edit, gone, root).map((at) =>
      lineFinding('test', 'skipped-test', edit.file ?? '', at, 'a failing test now returns early'),
    );
    const found = [...skips(edit), ...returns, ...suppressions(edit, gone), ...loosenings(edit, gone)];
    const markers = found.map(({ weakened }) => (weakened && 'text' in weakened ? weakened.text : ''));
    return found.map((failure, at) => {
      const [file, text] = [failure.file ?? '', markers[at] ?? ''];
      const atMost = occurrences(root, file, text) - markers.filter((each) => each === text).length;
      return { ...failure, weakened: { file, text, atMost } };
    });
  });
  const gutted = guttedTests(edits, gone, root).map(({ file, title }): Failure => {
    const message = `a failing test no longer asserts anything: ${title}`;
    return {
      check: WEAKENED,
      kind: 'test',
      file,
      code: 'gutted-test',
      message,
      weakened: { file, title, asserting: true },
    };
  });
  return [...marked, ...deletions(edits, gone), ...gutted];
}

/** Whether a weakening has been taken back. */
export function isRestored({ weakened }: Failure, root: Folder, checks: readonly Check[]): boolean {
  // Whether a test runs is known only once the checks have.
  if (!weakened || 'passes' in weakened) return false;
  if ('key' in weakened) return checks.some((check) => keyOf(check) === weakened.key);
  if ('text' in weakened) return occurrences(root, weakened.file, weakened.text) <= weakened.atMost;
  const source = root.read(weakened.file);
  if (weakened.asserting && checksNothing(source, weakened.title)) return false;
  return weakened.title ? isDeclaredIn(source, weakened.title) : source !== '';
}
