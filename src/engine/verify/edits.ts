import { anyLanguage, CHECKED_LANGUAGES } from '../languages/registry.ts';
import { NAME_SEPARATOR } from '../languages/reports/report.ts';
import type { DiffLine } from '../platform/diff.ts';
import { linesOfKind, parseDiff } from '../platform/diff.ts';
import { startOf } from '../platform/text.ts';
import { CHECK_SETTINGS, isByProduct, SOURCE, TEST_FILE } from './paths.ts';
import type { Delta, Trees } from './trees.ts';
import type { Failure } from './types.ts';

export interface AddedLine {
  readonly text: string;
  readonly line: number;
  /** Where it would stand in the old file. */
  readonly oldLine: number;
}

/** The lines that one file gained and lost, trimmed. */
export interface Edit {
  /** Absent when the file was deleted. */
  readonly file?: string;
  /** Absent when the file is new. */
  readonly oldFile?: string;
  readonly added: readonly AddedLine[];
  readonly removed: readonly string[];
}

const MAX_FILES = 2000;
const MAX_LINE = 500;

/** The edits to source files and to the settings of checkers. Test files come first, should there be too many. */
export async function readEdits(trees: Trees, { from, to, changes }: Delta): Promise<Edit[]> {
  const all = changes.map(({ path }) => path).filter((path) => !isByProduct(path));
  const others = all.filter((path) => SOURCE.test(path) || CHECK_SETTINGS.test(path));
  const paths = [...new Set([...all.filter((path) => TEST_FILE.test(path)), ...others])].slice(0, MAX_FILES);
  if (paths.length === 0) return [];
  const trimmed = ({ text }: DiffLine): string => startOf(text, MAX_LINE).trim();
  return parseDiff(await trees.diff(from, to, paths)).map((diff) => ({
    file: diff.newPath,
    oldFile: diff.oldPath,
    added: linesOfKind(diff, 'added').map((each) => ({
      text: trimmed(each),
      line: each.newLine,
      oldLine: each.oldLine,
    })),
    removed: linesOfKind(diff, 'removed').map(trimmed),
  }));
}

const DECLARES_TEST = anyLanguage(({ tests }) => tests.declaration);

export const declaresTest = (line: string): boolean => DECLARES_TEST.test(line);

/** A test's name as its source has it, without groups or parameters. */
export function titleOf({ code = '', suite, file }: Pick<Failure, 'code' | 'suite' | 'file'>): string {
  const last = code.split(NAME_SEPARATOR).at(-1) ?? '';
  const own = CHECKED_LANGUAGES.map(({ checking }) => checking.tests.title?.({ name: last, suite, file }));
  return own.find((title) => title !== undefined) ?? last;
}

/** Whether a line declares the test with this title. One that is commented out does not. */
export function declares(line: string, title: string): boolean {
  const names = [`'${title}'`, `"${title}"`, `\`${title}\``, ` ${title}(`];
  return title !== '' && declaresTest(line) && names.some((name) => line.replaceAll('\\', '').includes(name));
}

export const isDeclaredIn = (source: string, title: string): boolean =>
  source.split('\n').some((line) => declares(line.trim(), title));

/** Those of `failures` that come from tests which these edits added. A new test may not even compile yet. */
export function ofNewTests(failures: readonly Failure[], edits: readonly Edit[]): Failure[] {
  const added = edits.flatMap((edit) => edit.added.map(({ text }) => text)).filter(declaresTest);
  const removed = edits.flatMap((edit) => edit.removed).filter(declaresTest);
  const byFile = new Map(edits.map((edit) => [edit.file, edit]));
  return failures.filter((failure) => {
    const { kind, file = '', line, weakened } = failure;
    if (weakened || kind === 'format') return false;
    const edit = TEST_FILE.test(file) ? byFile.get(file) : undefined;
    const title = titleOf(failure);
    if (kind === 'test' && title) {
      if (removed.some((text) => declares(text, title))) return false;
      if (added.some((text) => declares(text, title))) return true;
    }
    if (!edit?.added.some(({ text }) => declaresTest(text))) return false;
    const onNewLine = edit.added.some((each) => each.line === line);
    return !edit.oldFile || (kind === 'test' ? !failure.code : onNewLine);
  });
}
