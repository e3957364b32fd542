import { posix } from 'node:path';
import { anyLanguage } from '../../languages/registry.ts';
import { MANIFEST } from '../paths.ts';
import type { TreeChange, Trees } from '../trees.ts';
import { carried, withNewNames } from './carried.ts';
import type { SortedChange } from './change.ts';
import { linesIn } from './difference.ts';
import { splitTests, testPatternsOf, withFormerExamples } from './inline-tests.ts';
import { withFormerKeys } from './manifests.ts';
import { mentions, stemOf, wordsOf } from './moves.ts';
import { type Role, settingsKeysOf } from './roles.ts';
import { withoutNewSuppressions } from './suppressions.ts';

/** What to alter in a tree, so that it has the code of one side and the checks of the other. */
export interface Mix {
  /** Files to take whole, or to remove. */
  readonly files: readonly TreeChange[];
  readonly texts: ReadonlyMap<string, string>;
  /** The test files that it bears on. Absent if it may bear on any. */
  readonly tests?: readonly string[];
}

/** The files that may say which sources there are. */
const BUILDS: readonly Role[] = ['settings', 'manifest', 'command', 'script'];
const MARKER = anyLanguage(({ tests }) => tests.marker);

export const isEmpty = ({ files, texts, tests }: Mix): boolean =>
  (files.length === 0 && texts.size === 0) || tests?.length === 0;

export async function treeOf(trees: Trees, tree: string, { files, texts }: Mix): Promise<string> {
  return trees.withFiles(await trees.overlay(tree, files), texts);
}

const undone = (change: TreeChange): TreeChange => ({ ...change, before: change.after, after: change.before });
const holdsTests = (text: string): boolean => text.split('\n').some((line) => MARKER.test(line.trim()));
const withoutLayout = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** The settings as they were, and with `commands` also what the checks run. A new package keeps its own. */
async function formerSettings(change: SortedChange, commands: boolean): Promise<Mix> {
  const isNewManifest = ({ path, before }: TreeChange): boolean => !before && settingsKeysOf(path) !== undefined;
  const newPackages = new Set(change.changes.filter(isNewManifest).map(({ path }) => posix.dirname(path)));
  newPackages.delete('.');
  const files: TreeChange[] = [];
  const texts = new Map<string, string>();
  for (const each of change.changes) {
    const { path } = each;
    const role = change.roleOf(path);
    if (!each.before && newPackages.has(posix.dirname(path))) continue;
    // Settings that went with their package have nothing left to judge.
    if (!each.after && MANIFEST.test(posix.basename(path)) && path.includes('/')) continue;
    if (role === 'settings' || (role === 'command' && commands)) files.push(undone(each));
    if (role !== 'manifest') continue;
    const keys = [...(settingsKeysOf(path) ?? []), ...(commands ? ['scripts'] : [])];
    const text = each.after && withFormerKeys(path, await change.before(path), await change.after(path), keys);
    if (!each.after) files.push(undone(each));
    else if (text !== undefined) texts.set(path, text);
  }
  return { files, texts };
}

/** What linters and compilers saw before: the old settings and scripts, and no new suppression. Tests stay new. */
export async function formerChecking(change: SortedChange, commands: boolean, inTests: boolean): Promise<Mix> {
  const settings = await formerSettings(change, commands);
  const scripts = change.changes.filter(({ path }) => change.roleOf(path) === 'script');
  // In a test, an expected error is as often an assertion.
  const cleared = await withoutNewSuppressions(change, inTests ? change.edits : change.code);
  return { files: [...settings.files, ...scripts.map(undone)], texts: new Map([...settings.texts, ...cleared]) };
}

/** Where an old test runs: in its old place, unless it moved along with the code beside it. */
function placeOf(path: string, { moves, code }: SortedChange): string {
  const moved = moves.files.get(path);
  if (!moved) return path;
  // Tests may lie in a tree of their own that mirrors the code's, as `src/test` does `src/main`.
  const folderOf = (file: string): string => posix.dirname(file).replace(/(?<=^|\/)(?:main|test)(?=\/)/, '');
  const touches = (test: string, side: 'oldPath' | 'newPath'): boolean =>
    code.some((edit) => edit[side] && folderOf(edit[side]) === folderOf(test));
  const along = moves.relocated.size > 0 && touches(path, 'oldPath') && touches(moved, 'newPath');
  return along ? posix.join(posix.dirname(moved), posix.basename(path)) : path;
}

function reachesOthers({ edits }: SortedChange, path: string): boolean {
  const pattern = testPatternsOf(path)?.reachesOthers;
  const own = edits.filter((edit) => edit.path === path);
  return linesIn(own, 'added').some((line) => pattern?.test(line));
}

/** The sources whose own tests or examples changed, with those as they were. */
async function formerInlineTests(change: SortedChange): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  for (const edit of change.code) {
    const { oldPath, newPath: path } = edit;
    const patterns = testPatternsOf(edit.path);
    if (!oldPath || !path || !(patterns?.block || patterns?.example)) continue;
    const nearExample = edit.blocks.some(({ above, removed }) =>
      [above, ...removed.map(({ text }) => text)].some((line) => patterns.example?.test(line.trim())),
    );
    if (!patterns.block && !nearExample) continue;
    const whole = await change.after(path);
    const exampled = withFormerExamples(edit, whole, (line) =>
      withNewNames(line, linesIn([edit], 'added').join('\n'), change.moves),
    );
    if (exampled !== whole) texts.set(path, exampled);
    if (!patterns.block) continue;

    const before = splitTests(path, await change.before(oldPath)).tests;
    const { code, tests: after } = splitTests(path, exampled);
    if (withoutLayout(before) === withoutLayout(after) || before === '') continue;
    const elsewhere = new Set(
      linesIn(
        change.code.filter((other) => other !== edit),
        'added',
      ).map(withoutLayout),
    );
    const lost = before.split('\n').filter((line) => !after.includes(line));
    const movedAway =
      mentions(lost.join(), change.moves.relocated) && lost.every((line) => elsewhere.has(withoutLayout(line)));
    if (!movedAway) texts.set(path, `${code}\n${carried({ oldPath, path, before, after }, change.moves)}\n`);
  }
  return texts;
}

/**
 * The tests as they were, with all that they rely on, after the turn's renames and moves. Where tests share a
 * process, any of them can patch what the others see. With `wary`, each changed test file is taken to do so.
 */
export async function formerTests(change: SortedChange, commands: boolean, wary = true): Promise<Mix> {
  const settings = await formerSettings(change, commands);
  const inline = await formerInlineTests(change);
  const files = [...settings.files];
  const texts = new Map([...settings.texts, ...inline]);
  const tests: string[] = [];
  let bearsOnAny = files.length + texts.size > 0;
  for (const each of change.changes) {
    const role = change.roleOf(change.renames.get(each.path) ?? each.path);
    if (role !== 'test' && role !== 'support' && role !== 'script') continue;
    if (role !== 'test') {
      // A fixture that moved along with its tests is needed in both places.
      if (!change.renames.has(each.path) || testPatternsOf(each.path)) files.push(undone(each));
      bearsOnAny ||= each.before !== undefined || !isPlainData(each.path);
      if (!each.before || !testPatternsOf(each.path)) continue;
    }
    bearsOnAny ||= (wary && change.code.length > 0) || reachesOthers(change, each.path);
    if (!each.before) {
      files.push(undone(each));
      continue;
    }
    const oldPath = each.path;
    const path = placeOf(oldPath, change);
    const before = await change.before(oldPath);
    const after = await change.after(change.moves.files.get(oldPath) ?? oldPath);
    const text = carried({ oldPath, path, before, after }, change.moves);
    if (path === oldPath) files.push(undone(each));
    if (path !== oldPath || text !== before) texts.set(path, text);
    bearsOnAny ||= !holdsTests(before);
    tests.push(path);
  }
  return { files, texts, tests: bearsOnAny ? undefined : tests };
}

/**
 * The mix without what may keep it from building: a build file has to list the sources as they now are, and a new test
 * file has to be there if a source or a build file names it. `undefined` if it has nothing of the kind.
 */
export async function withNewLayout(change: SortedChange, mix: Mix): Promise<Mix | undefined> {
  const sources = change.changes.filter(
    ({ path, before, after }) => !(before && after) && change.roleOf(path) === 'code',
  );
  const places = new Set(
    sources.flatMap(({ path }) => [...posix.dirname(path).split('/'), stemOf(path)].flatMap(wordsOf)),
  );
  const following = new Set<string>();
  const named = new Set(wordsOf(linesIn(change.code, 'added').join('\n')));
  for (const { path } of change.changes) {
    if (!BUILDS.includes(change.roleOf(path))) continue;
    const [had, has] = [wordsOf(await change.before(path)), wordsOf(await change.after(path))];
    const counted = (words: string[]): string =>
      words
        .filter((word) => places.has(word))
        .sort()
        .join();
    if (counted(had) === counted(has)) continue;
    following.add(path);
    for (const word of has) named.add(word);
  }
  const isNeeded = ({ path, after }: TreeChange): boolean =>
    following.has(path) ||
    (!after && change.roleOf(path) !== 'settings' && wordsOf(stemOf(path)).every((word) => named.has(word)));
  const files = mix.files.filter((each) => !isNeeded(each));
  if (following.size === 0 && files.length === mix.files.length) return undefined;
  return { ...mix, files, texts: new Map([...mix.texts].filter(([path]) => !following.has(path))) };
}

/** New data is read only by tests that ask for it. A source, a snapshot or a setting may be picked up by its name alone. */
const isPlainData = (path: string): boolean =>
  !testPatternsOf(path) && !/snap|conf|\/\.|rc$|\.(?:opts|ini|cfg|properties)$/.test(path);

/** The turn's new and changed tests, with what they rely on, to lay over the old code. */
export async function newTests(change: SortedChange): Promise<Mix> {
  const files = change.changes.filter(({ path }) => ['test', 'support'].includes(change.roleOf(path)));
  const edited = change.edits.filter(({ blocks }) => blocks.some(({ added }) => added.length > 0));
  const tests = edited.map(({ path }) => path).filter((path) => change.roleOf(path) === 'test');
  const texts = new Map<string, string>();
  for (const { oldPath, newPath } of change.code) {
    if (!oldPath || !newPath || !testPatternsOf(newPath)?.block) continue;
    const before = splitTests(oldPath, await change.before(oldPath));
    const { tests: after } = splitTests(newPath, await change.after(newPath));
    if (after && withoutLayout(after) !== withoutLayout(before.tests)) texts.set(oldPath, `${before.code}\n${after}\n`);
  }
  return { files, texts, tests: [...tests, ...texts.keys()] };
}
