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

// An interpreter reads only the files that something loads. A script, an example or a module that nothing imports can
// hold anything, and the tests still pass. So the names in the tests are followed from file to file, until they lead
// to what changed.

/** The settings of other tools are written in these languages too, and are no part of the program. */
const TOOL_SETTINGS =
  /(?:^|\/)(?:\.[^/]+|[^/]+\.conf(?:ig)?\.\w+|docs?\/(?:source\/)?conf\.py|(?:gulp|grunt)file\.\w+)$/i;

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
  paths: ReadonlySet<string>,
  { command, definition = '', directory = '' }: Check,
): Promise<void> {
  const lines = [`${command} ${definition}`];
  const scripts = new Set<string>();
  for (const line of lines) {
    for (const word of line.match(/[\w.@/*-]+/g) ?? []) {
      if (word.includes('*')) reach.follow(`./${word.replace(/\/?[^/]*\*.*/, '')}/*`, directory);
      const path = posix.join(directory, word);
      if (!paths.has(path) || scripts.has(path)) continue;
      scripts.add(path);
      reach.add(path);
      if (!SOURCE.test(path)) lines.push(await reach.textOf(path));
    }
  }
}

/** Those of `files` that nothing leads to from the tests which `check` may run. */
export async function findUnloaded(
  files: readonly string[],
  check: Check,
  { source, tests }: Checking,
  loading: Loading,
  project: { readonly root: string; files(): Promise<string[]> },
): Promise<string[]> {
  const holdsTests = holdingTests(tests);
  // A new test that its runner does not collect has never run. Other files among the tests may be mere samples.
  const isTest = (path: string): boolean =>
    isOfTests(path) && holdsTests.test(readText(join(project.root, path)) ?? '');
  const wanted = files.filter((path) => isProgram(path) || isTest(path));
  if (wanted.length === 0 || loading.mentions(check.command).includes(EVERYTHING)) return [];
  const paths = await project.files();
  const reach = new Reach(project.root, paths, loading);
  const isDone = (): boolean => wanted.every((path) => reach.files.has(path));
  await reach.readPackages();

  const sources = paths.filter((path) => source.test(path));
  const ofTests = sources.filter(isOfTests);
  const collects = loading.collects?.(check.command);
  const collected = ofTests.filter((path) => collects?.test(path));
  // A project whose tests have none of the usual names has told its runner of others.
  const suite = collected.length > 0 ? collected : ofTests;
  for (const path of suite) if (liesBeside(path, wanted)) reach.add(path);
  await reach.spread(isDone);
  for (const path of [...paths.filter((path) => CHECK_SETTINGS.test(path)), ...suite]) reach.add(path);
  await followCommand(reach, new Set(paths), check);
  await reach.spread(isDone);

  // Tests may also stand in a file of any name, or as examples beside the code.
  for (const path of sources.filter((each) => !isOfTests(each))) {
    if (isDone()) break;
    if (!reach.files.has(path) && holdsTests.test(await reach.textOf(path))) reach.add(path);
    await reach.spread(isDone);
  }
  return wanted.filter((path) => !reach.files.has(path));
}
