import { join, posix } from 'node:path';
import type { Check } from '../../languages/check.ts';
import { anyLanguage, CHECKED_LANGUAGES } from '../../languages/registry.ts';
import { readText } from '../../platform/files.ts';
import { openGit } from '../../platform/git.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { CHECK_SETTINGS, SOURCE, TEST_FILE } from '../paths.ts';

/**
 * What a changed file is to the checks. All but `code` and `other` judge the turn.
 *
 * - `test`: a file of tests, or a helper among them.
 * - `support`: what tests read, such as fixtures, mocks, snapshots and golden files.
 * - `settings`: a checker's settings. A `manifest` holds some among much else.
 * - `command`: says what a check runs. A `script` is a file that such a command names or reads.
 */
export type Role = 'test' | 'support' | 'settings' | 'manifest' | 'command' | 'script' | 'code' | 'other';

const SUPPORT = anyLanguage(({ tests }) => tests.support);
const SUPPORT_FOLDER =
  /(?:^|\/)(?:__\w*(?:tests|mocks|fixtures|snapshots)__|tests?|fixtures?|test[-_]?(?:data|utils?|helpers?|support))\//;
/** Products have source folders of these names too, so only their data counts. */
const DATA_FOLDER = /(?:^|\/)(?:specs?|e2e|mocks?|snapshots?|goldens?|expected|baselines?|cassettes)\//;
const EXPECTATION = /\.(?:snap|golden|expected|approved)(?:\.\w+)?$/;
const MORE_SETTINGS = anyLanguage(({ suppression }) => suppression.settings);
const COMMANDS = /(?:^|\/)(?:(?:GNU)?[Mm]akefile|[Jj]ustfile)$|^\.reckoner\/(?:toolchain\.toml|linters\/)/;
/** A test command reads these, though it does not name them. */
const LISTS_TESTS = /(?:^|\/)CMakeLists\.txt$/;
export const PROSE = /\.(?:md|rst|adoc)$|(?:^|\/)(?:LICENSE|\.git\w+)$|(?:\.lock|-lock\.\w+|\.sum)$/;
/** Pathspecs that take in every test, with its helpers and settings. */
const AMONG_TESTS = ['test', 'spec', 'mock', 'fixture', 'features/', 'conf', 'rc.'].map((word) => `:(icase)*${word}*`);
/** Each may cost a search of the project. */
const MAX_DATA_FILES = 20;

const MANIFESTS = CHECKED_LANGUAGES.flatMap(({ checking }) => checking.suppression.manifest ?? []);

/** The keys of a manifest that are settings of checkers. */
export function settingsKeysOf(path: string): readonly string[] | undefined {
  return MANIFESTS.find(({ name }) => name === posix.basename(path))?.keys;
}

/** A source that a command names may be what it checks, as in `eslint index.js`, unless its name says otherwise. */
function isRunBy(path: string, { command, definition = '', directory = '' }: Check): boolean {
  const named = `${command} ${definition}`.split(/[\s'"=:;&|]+/).some((word) => posix.join(directory, word) === path);
  return named && (!SOURCE.test(path) || /test|spec|check|lint|verify/i.test(path));
}

/** A tool's settings are as a rule named after it, as `mocha.opts` and `.rspec` are. */
function isNamedAfter(path: string, { name }: Check): boolean {
  const own = /^\.?([a-z]{3,}?)(?:rc)?(?:[.-]|$)/.exec(posix.basename(path))?.[1];
  return own === name && !/^(?:tests?|lint|check|format)$/.test(name) && !SOURCE.test(path) && !PROSE.test(path);
}

export function roleOf(path: string, checks: readonly Check[]): Role {
  if (LISTS_TESTS.test(path)) return 'script';
  if (checks.some((check) => isNamedAfter(path, check))) return 'settings';
  if (SUPPORT.test(path)) return 'support';
  if (TEST_FILE.test(path)) return 'test';
  if (SUPPORT_FOLDER.test(path) || EXPECTATION.test(path)) return 'support';
  if (settingsKeysOf(path)) return 'manifest';
  if (CHECK_SETTINGS.test(path) || MORE_SETTINGS.test(path)) return 'settings';
  if (COMMANDS.test(path)) return 'command';
  if (checks.some((check) => isRunBy(path, check))) return 'script';
  if (SOURCE.test(path)) return 'code';
  return DATA_FOLDER.test(path) ? 'support' : 'other';
}

/** The sources that hold any of these names, among those that the pathspecs match or else all. */
async function sourcesNaming(
  { project, env }: Workspace,
  names: readonly string[],
  pathspecs: readonly string[] = [],
): Promise<string[]> {
  if (!project.gitDir || names.length === 0) return [];
  const git = await openGit({ cwd: project.root, env });
  const patterns = names.flatMap((name) => ['-e', name]);
  const found = await git.raw(['grep', '-lzIF', '--untracked', ...patterns, '--', ...pathspecs]).catch(() => '');
  return found.split('\0').filter((file) => SOURCE.test(file));
}

/** Data is a fixture, wherever it lies, if tests name it and no other source does. */
async function fixturesAmong(workspace: Workspace, data: readonly string[]): Promise<string[]> {
  const names = data.map((path) => posix.basename(path));
  // Most data is named by no test, and that shows without reading the rest of the project.
  const tests = await sourcesNaming(workspace, names, AMONG_TESTS);
  const texts = tests.map((file) => readText(join(workspace.project.root, file)) ?? '');
  const fixtures: string[] = [];
  for (const path of data) {
    const name = posix.basename(path);
    const readers = texts.some((text) => text.includes(name)) ? await sourcesNaming(workspace, [name]) : [];
    if (readers.length > 0 && readers.every((file) => roleOf(file, []) !== 'code')) fixtures.push(path);
  }
  return fixtures;
}

/** The role of each changed path. */
export async function rolesOf(
  workspace: Workspace,
  changes: readonly { readonly path: string; readonly before?: object }[],
  checks: readonly Check[],
): Promise<Map<string, Role>> {
  const roles = new Map(changes.map(({ path }) => [path, roleOf(path, checks)]));
  const data = changes.filter(({ path, before }) => before && roles.get(path) === 'other' && !PROSE.test(path));
  const paths = data.slice(0, MAX_DATA_FILES).map(({ path }) => path);
  for (const path of await fixturesAmong(workspace, paths)) roles.set(path, 'support');
  return roles;
}
