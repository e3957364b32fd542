import { join, posix } from 'node:path';
import type { Check } from '../languages/check.ts';
import type { Checking } from '../languages/language.ts';
import type { Loading } from '../languages/loading.ts';
import { EVERYTHING } from '../languages/loading.ts';
import { readText } from '../platform/files.ts';
import { CHECK_SETTINGS, MANIFEST, SOURCE } from './paths.ts';
import { Reach } from './reach.ts';
import { roleOf } from './review/roles.ts';
import { liesBeside } from './select.ts';
import type { SourceIndex } from './source-index.ts';

// An interpreter reads only the files that something loads. A script, an example or a module that nothing imports can
// hold anything, and the tests still pass. So the names in the tests are followed from file to file, until they lead
// to what changed.

/** The settings of other tools are written in these languages too, and are no part of the program. */
const TOOL_SETTINGS =
  /(?:^|\/)(?:\.[^/]+|[^/]+\.conf(?:ig)?\.\w+|docs?\/(?:source\/)?conf\.py|(?:gulp|grunt)file\.\w+)$/i;

/** Code that is there for tests to load. A sample, which they may only read, lies deeper or has another name. */
const HELPER =
  /(?:^|\/)(?:tests?|specs?|__tests__)\/(?:_?(?:helpers?|utils?|support)\/[^/]+|[^/]*(?:helper|util|support|builder|fake|stub)[^/]*)$|(?:^|\/)test[-_]?(?:utils?|helpers?)\/[^/]+$/i;
const NAMED_AS_TEST = /(?:[._-](?:test|spec)|Test)\.\w+$/;

const isOfTests = (path: string): boolean => ['test', 'support'].includes(roleOf(path, []));

const isProgram = (path: string): boolean =>
  ['code', 'other'].includes(roleOf(path, [])) && !TOOL_SETTINGS.test(path) && !MANIFEST.test(posix.basename(path));

/** Matches the text of a file with tests in it, or with examples that run as tests. */
function holdingTests({ marker, example }: Checking['tests']): RegExp {
  const lines = [marker, example].flatMap((line) => line?.source.replaceAll('^', String.raw`^[ \t]*`) ?? []);
  return new RegExp(lines.join('|'), 'm');
}

/** Follows the files and globs that a command names, and those that a shell script among them does. */
async function followCommand(
  reach: Reach,
  index: SourceIndex,
  { command, definition = '', directory = '' }: Check,
): Promise<void> {
  const paths = new Set(index.paths);
  const lines = [`${command} ${definition}`];
  const scripts = new Set<string>();
  for (const line of lines) {
    for (const word of line.match(/[\w.@/*-]+/g) ?? []) {
      if (word.includes('*')) reach.follow(`./${word.replace(/\/?[^/]*\*.*/, '')}/*`, directory);
      const path = posix.join(directory, word);
      if (!paths.has(path) || scripts.has(path)) continue;
      scripts.add(path);
      reach.add(path);
      if (!SOURCE.test(path)) lines.push(await index.textOf(path));
    }
  }
}

/** The helpers that the project's settings may have loaded for every test, however they spell the path. */
async function namedInSettings(helpers: readonly string[], index: SourceIndex): Promise<string[]> {
  if (helpers.length === 0) return [];
  const words = new Set<string>();
  for (const path of index.paths.filter((each) => CHECK_SETTINGS.test(each) || MANIFEST.test(posix.basename(each)))) {
    for (const word of (await index.textOf(path)).split(/[^\w-]+/)) words.add(word);
  }
  return helpers.filter((path) => {
    const { dir, name } = posix.parse(path);
    return words.has(name === index.loading.index ? posix.basename(dir) : name);
  });
}

/** Those of `files` that nothing leads to from the tests which `check` may run, or of which nothing is left to run. */
export async function findUnloaded(
  files: readonly string[],
  check: Check,
  { source, tests }: Checking,
  loading: Loading,
  project: { readonly root: string; indexFor(loading: Loading): Promise<SourceIndex> },
): Promise<string[]> {
  const holdsTests = holdingTests(tests);
  const textOf = (path: string): string => readText(join(project.root, path)) ?? '';
  // A new test that its runner does not collect has never run. Other files among the tests may be mere samples.
  const isTest = (path: string): boolean => isOfTests(path) && holdsTests.test(textOf(path));
  const isHelper = (path: string): boolean => HELPER.test(path) && !NAMED_AS_TEST.test(path) && !isTest(path);
  const asked = files.filter((path) => isProgram(path) || isTest(path) || isHelper(path));
  if (asked.length === 0 || loading.mentions(check.command).includes(EVERYTHING)) return [];
  const index = await project.indexFor(loading);
  const { paths } = index;
  const command = `${check.command} ${check.definition ?? ''}`;
  const checksTypes = [command, ...index.foreign, ...paths].some((each) => loading.types?.checkedWith.test(each));
  const dropped = checksTypes ? undefined : loading.types;
  const wanted = asked.filter((path) => !dropped?.areAllOf(path, textOf(path)));
  const reach = new Reach(index, dropped?.withoutImports);
  const isDone = (): boolean => wanted.every((path) => reach.files.has(path));

  const sources = paths.filter((path) => source.test(path));
  const ofTests = sources.filter(isOfTests);
  const collects = loading.collects?.(check.command);
  const collected = ofTests.filter((path) => collects?.test(path));
  const leavesHelpers = loading.leavesHelpers?.test(command);
  // A project whose tests have none of the usual names has told its runner of others.
  const suite = collected.length > 0 ? collected : ofTests.filter((path) => !(leavesHelpers && isHelper(path)));
  for (const path of suite) if (liesBeside(path, asked)) reach.add(path);
  await reach.spread(isDone);
  if (!isDone()) {
    const settings = paths.filter((path) => CHECK_SETTINGS.test(path));
    const helpers = await namedInSettings(ofTests.filter(isHelper), index);
    for (const path of [...settings, ...helpers, ...suite]) reach.add(path);
    await followCommand(reach, index, check);
    await reach.spread(isDone);
  }

  // Tests may also stand in a file of any name, or as examples beside the code.
  for (const path of sources) {
    if (isDone()) break;
    if (!reach.files.has(path) && !isOfTests(path) && holdsTests.test(await index.textOf(path))) reach.add(path);
    await reach.spread(isDone);
  }
  const loaded = new Set(wanted.filter((path) => reach.files.has(path)));
  return asked.filter((path) => !loaded.has(path));
}
