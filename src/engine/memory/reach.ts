import { existsSync } from 'node:fs';
import { dirname, extname, join } from 'node:path';
import type { CheckpointStore } from '../checkpoints/store.ts';
import type { Cause } from './causes.ts';
import { isInTests, isSmallFile, placeOf } from './fixes.ts';
import { isIdentifier, wordsOf } from './terms.ts';
import { codeIn } from './worth.ts';

/**
 * Most advice only retells its fix, which the code and its tests now hold. The wording does not show that, so this
 * looks at the project: advice reaches beyond its fix if it names something that other code depends on too.
 */

/** The lines beside the fix that must hold a name: more than its definition and one caller. */
const MIN_USES = 3;
const MAX_NAMES = 4;
/** The turn waits for the search. A project that is too large for it gives its advice the benefit of the doubt. */
const SEARCH_MS = 500;

const OF_ONE_FUNCTION = /^In `?\w+(?:\(\))?`?,/;
/** It tells of places that must change together, as in "any new field must be copied there too". */
const OF_LATER_WORK = /\b(?:a|any|every|each) (?:new|change)\b|\bwhenever\b|\b(?:must|has to) (?:also )?be added\b/i;

/** In a small file, any mistake is about what the file does, and bears on the next change to it. */
export function isInSmallFile({ workspace }: CheckpointStore, { hunks: [hunk] }: Cause): boolean {
  return !hunk || isSmallFile(join(workspace.project.root, hunk.path));
}

export async function reachesBeyondFix(store: CheckpointStore, cause: Cause, advice: string): Promise<boolean> {
  if (OF_ONE_FUNCTION.test(advice)) return false;
  if (OF_LATER_WORK.test(advice) && codeIn(advice).length > 0) return true;
  if (namesSetup(store.workspace.project.root, cause, advice)) return true;
  const { hunks } = cause;
  const places = hunks.map(({ hunk }) => placeOf(hunk));
  const added = hunks.flatMap((hunk) => hunk.added);
  const removed = hunks.flatMap((hunk) => hunk.removed);
  const linesWith = (name: string, lines: readonly string[]): number =>
    lines.filter((line) => line.includes(name)).length;
  // A plain word is in any project, so it counts only if it is what the fix put in.
  const isTelling = (name: string): boolean =>
    isIdentifier(name) || /\W/.test(name) || linesWith(name, added) > linesWith(name, removed);
  const names = codeIn(advice).filter((name) => isTelling(name) && !places.includes(name.split('.').at(-1)));
  const extension = extname(hunks[0]?.path ?? '');
  const uses = await Promise.all(
    names.slice(0, MAX_NAMES).map(async (name) => (await usesOf(store, name, extension)) - linesWith(name, added)),
  );
  return uses.some((lines) => lines >= MIN_USES);
}

/** Whether it names the tool that checks the project, or a file that the fix left alone. */
function namesSetup(root: string, { failures, hunks }: Cause, advice: string): boolean {
  const tools = failures.flatMap(({ kind, check }) => (kind === 'test' ? [] : wordsOf(check)));
  const isOtherFile = (name: string): boolean =>
    ['', ...hunks.map(({ path }) => dirname(path))]
      .map((folder) => join(folder, name))
      .some((file) => !hunks.some(({ path }) => path === file) && existsSync(join(root, file)));
  return (
    (advice.match(/[\w./-]*\.[a-z]\w*/g) ?? []).some(isOtherFile) ||
    wordsOf(advice.toLowerCase()).some((word) => tools.includes(word))
  );
}

/** How many lines hold a name, in the files of one type that are not tests. */
async function usesOf({ shadow }: CheckpointStore, name: string, extension: string): Promise<number> {
  const whole = /^\w.*\w$/.test(name) ? ['--word-regexp'] : [];
  const args = ['grep', '--count', '--null', '-I', '--fixed-strings', ...whole, '-e', name, '--', `*${extension}`];
  const counts = await shadow.git(args, { accept: [0, 1], timeoutMs: SEARCH_MS }).catch(() => undefined);
  if (!counts) return Number.POSITIVE_INFINITY;
  let uses = 0;
  for (const [, path = '', lines] of counts.toString().matchAll(/(.+)\0(\d+)/g))
    if (!isInTests({ path })) uses += Number(lines);
  return uses;
}
