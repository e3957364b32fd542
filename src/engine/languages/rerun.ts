import { posix } from 'node:path';
import { literalPattern } from '../platform/text.ts';
import type { Check, Rerun } from './check.ts';
import { type Finding, NAME_SEPARATOR } from './reports/report.ts';

type Test = Pick<Finding, 'file' | 'code' | 'suite'>;

/** Past this, little is saved, and the command line grows long. */
const MAX_TESTS = 100;

/** What names one test to each kind of runner. `path` is its file, from where the runner starts. */
const SELECTORS: Record<Exclude<Rerun['by'], 'go-names'>, (test: Test, path?: string) => string | undefined> = {
  files: (_test, path) => path,
  // A parameter may hold anything, so all of a function's cases run.
  'node-ids': ({ code }, path) =>
    path && [path, ...(code?.replace(/ ?[[(].*/, '').split(NAME_SEPARATOR) ?? [])].join('::'),
  'dotted-names': ({ code = '', suite }) => {
    const name = code.replace(/ .*/, '');
    if (!suite || !name.startsWith('test') || suite.startsWith('unittest.')) return undefined;
    return suite.endsWith(`.${name}`) ? suite : `${suite}.${name}`;
  },
  'exact-names': ({ code, suite }) => (suite && code && !code.includes(' ') ? code : undefined),
  // Without its package, and a nested class as the one around it.
  classes: ({ code = '' }) => /^(?:[\w.\\]*[.\\])?(\w+)(?:\$\w+)* > /.exec(code)?.[1],
};

/** No test has this name, so a runner that is given it only compiles. */
export const NO_TEST = 'NoTestButTheBuild';

/** Where the failures are the compiler's, building shows them, and no test needs to run. */
function buildArguments(by: Rerun['by'], paths: readonly (string | undefined)[]): string[] | undefined {
  if (by === 'exact-names' || by === 'classes') return [NO_TEST];
  if (by !== 'go-names' || paths.includes(undefined)) return undefined;
  return ['-run', NO_TEST, ...new Set(paths.map((path = '') => `./${posix.normalize(posix.dirname(path))}`))];
}

function goArguments(tests: readonly Test[]): string[] | undefined {
  if (!tests.every(({ code, suite }) => code && suite)) return undefined;
  const names = new Set(tests.map(({ code = '' }) => literalPattern(code.replace(/\/.*/, ''))));
  return ['-run', `^(${[...names].join('|')})$`, ...new Set(tests.map(({ suite = '' }) => suite))];
}

/**
 * The `"$@"` with which `check.rerun.command` runs these failed tests, and perhaps their neighbours. Their files are
 * relative to the project's root. `undefined` if one of them cannot be named, so that the whole check has to run.
 */
export function rerunArguments({ rerun, directory = '' }: Check, tests: readonly Test[]): string[] | undefined {
  if (!rerun || tests.length === 0) return undefined;
  const paths = tests.map(({ file }) =>
    file && !posix.isAbsolute(file) ? `./${posix.relative(`/${directory}`, `/${file}`)}` : undefined,
  );
  const ofCompiler = tests.every(({ file, suite, code }) => file && !suite && !code?.includes(NAME_SEPARATOR));
  const build = ofCompiler ? buildArguments(rerun.by, paths) : undefined;
  if (build || tests.length > MAX_TESTS) return build;
  if (rerun.by === 'go-names') return goArguments(tests);
  const select = SELECTORS[rerun.by];
  const selectors = tests.flatMap((test, at) => select(test, paths[at]) || []);
  return selectors.length === tests.length ? [...new Set(selectors)] : undefined;
}
