import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Check } from '../languages/check.ts';
import type { Folder } from '../languages/folder.ts';
import { CHECKED_LANGUAGES, openFolder } from '../languages/registry.ts';
import { messageOf, SetupError } from '../platform/errors.ts';
import { ignoreMatcher } from '../platform/ignore.ts';
import type { Project } from '../platform/project.ts';
import { isWithin } from '../platform/real-path.ts';
import { toolchainSchema } from '../platform/settings/verify.ts';
import { readToml } from '../platform/toml.ts';
import { validate } from '../platform/validate.ts';
import type { Workspace } from '../platform/workspace.ts';
import { merged, uniquelyNamed } from './declared/merge.ts';
import { preCommit } from './declared/pre-commit.ts';
import type { CheckedLanguage } from './declared/recognise.ts';
import { checksOfCi, checksOfRunner, guessedChecks } from './declared/sources.ts';
import { taskRunners } from './declared/steps.ts';
import { dropInLinters } from './drop-in-linters.ts';
import { type Commands, configuredChecks } from './toolchain.ts';
import { withApprovedSteps } from './trust.ts';

/** Without checks in the root, a language is looked for this far down, as in `services/api`. */
const MAX_DEPTH = 2;
const SAMPLES = /(?:^|\/)(?:examples?|samples?|templates?|docs?|tests?|third_party|bench(?:marks?|es)?|fuzz)$/;

/** Samples, ignored folders and other repositories hold manifests that are not the project's. */
function ownFolders(root: Folder): Folder[] {
  const ignored = ignoreMatcher(root.read('.gitignore'));
  const isRepository = (directory: string): boolean => existsSync(join(root.root, directory, '.git'));
  return root.below(
    MAX_DEPTH,
    (directory) => !SAMPLES.test(directory) && !ignored(`${directory}/`) && !isRepository(directory),
  );
}

/** Only a language that is detected can have defaults. Any other name would be passed over in silence. */
function checkNames(defaults: object): void {
  const known = CHECKED_LANGUAGES.flatMap(({ name, aliases = [] }) => [name, ...aliases]);
  const unknown = Object.keys(defaults).find((name) => !known.includes(name));
  if (unknown)
    throw new SetupError(`config.toml: toolchain.defaults has no "${unknown}". Use one of ${known.join(', ')}.`);
}

/** The checks of one language that were found for a folder or within it. */
const checksFor = (checks: readonly Check[], language: string | undefined, folder: Folder): Check[] =>
  checks.filter((check) => check.language === language && isWithin(check.directory ?? '', folder.directory));

/** Gathers checks from the most trusted source to the least. A later source only fills in the kinds that are lacking. */
class Gathered {
  readonly checks: Check[];
  /** CI's list is whole for a language whose tests it runs, unless some of it could not be read. */
  private readonly settled: readonly Check[];

  constructor(root: Folder) {
    const { checks, partial } = checksOfCi(root);
    this.checks = [...checks];
    this.settled = partial ? [] : checks.filter(({ kind, unrecognised }) => kind === 'test' && !unrecognised);
  }

  has(folder: Folder, language: string | undefined, ...kinds: string[]): boolean {
    const usable = checksFor(this.checks, language, folder).filter((check) => check.command && !check.unrecognised);
    return usable.some(({ kind }) => kinds.length === 0 || kinds.includes(kind));
  }

  fillIn(folder: Folder, checks: readonly Check[]): void {
    this.checks.push(...checks.filter(({ language, kind }) => !this.has(folder, language, kind)));
  }

  addScripts(folder: Folder, top = folder): void {
    for (const runner of taskRunners()) {
      const open = checksOfRunner(runner, folder).filter(
        ({ language }) => checksFor(this.settled, language, top).length === 0,
      );
      // A workspace's root that runs a tool on no paths in particular runs it for its members too.
      const atTop = (check: Check): boolean =>
        folder !== top &&
        this.checks.some((each) => (each.directory ?? '') === top.directory && each.name === check.name && each.narrow);
      this.fillIn(
        folder,
        open.filter((check) => !atTop(check)),
      );
    }
  }

  /** Tests are guessed where none is declared, a compiler where nothing is evidence, and a linter where nothing at all is. */
  addGuesses(language: CheckedLanguage, folder: Folder): void {
    const has = (...kinds: string[]): boolean => this.has(folder, language.name, ...kinds);
    const wanted = { test: !has('test'), typecheck: !has('test', 'typecheck'), lint: !has(), format: false };
    if (wanted.test) this.checks.push(...guessedChecks(language, folder).filter(({ kind }) => wanted[kind]));
    else if (checksFor(this.settled, language.name, folder).length === 0) {
      const known = checksFor(this.checks, language.name, folder).map(({ name }) => name);
      this.checks.push(...guessedChecks(language, folder, true).filter(({ name }) => !known.includes(name)));
    }
  }
}

/** The user's own commands for a language take the place of the kinds that they name. */
function withDefaults(checks: Check[], language: CheckedLanguage, folders: Folder[], own: Commands): Check[] {
  const origin = `config.toml toolchain.defaults.${language.name}`;
  return [
    ...checks.filter((check) => check.language !== language.name || !(check.kind in own)),
    ...folders.flatMap((folder) => configuredChecks(language.name, own, folder, origin)),
  ];
}

function detected(root: Folder, defaults: Partial<Record<string, Commands>>): Check[] {
  const found = new Gathered(root);
  const unrelated = new Map<string | undefined, readonly string[]>();
  const survey = (language: CheckedLanguage, folder: Folder): void => {
    const members = language.checking.detection.members?.(folder) ?? [];
    if (folder !== root) found.addScripts(folder);
    for (const member of members) {
      found.addScripts(member.folder, folder);
      unrelated.set(member.folder.directory, member.unrelated);
    }
    // The root of a workspace has the settings that its members share, and no code of its own.
    const homes =
      members.length > 0 && !found.has(folder, language.name, 'test') ? members.map((each) => each.folder) : [];
    for (const home of [...homes, folder]) found.addGuesses(language, home);
  };
  found.addScripts(root);
  found.fillIn(root, checksOfRunner(preCommit, root));

  const nested = ownFolders(root);
  const homes = CHECKED_LANGUAGES.map((language) => {
    const { manifest, testsAnything } = language.checking;
    if (root.has(manifest)) survey(language, root);
    const isAtRoot = root.has(manifest) && found.has(root, language.name, 'test', 'typecheck');
    // A makefile in a folder is most often a part of the root's build.
    const all =
      isAtRoot || (testsAnything && found.checks.length > 0) ? [] : nested.filter((folder) => folder.has(manifest));
    const outermost = all.filter(
      (folder) => !all.some((other) => other !== folder && isWithin(folder.directory, other.directory)),
    );
    for (const folder of outermost) survey(language, folder);
    return [language, outermost.length === 0 && root.has(manifest) ? [root] : outermost] as const;
  });

  const runnable = (check: Check): boolean =>
    !check.unrecognised || !found.has(root.at(check.directory ?? ''), check.language, check.kind);
  const checks = homes.reduce(
    (all, [language, folders]) => {
      const own = [language.name, ...(language.aliases ?? [])].map((name) => defaults[name]).find(Boolean);
      return own ? withDefaults(all, language, folders, own) : all;
    },
    merged([found.checks.filter(runnable)]),
  );
  return uniquelyNamed(checks.map((check) => ({ ...check, unrelated: unrelated.get(check.directory) })));
}

/** Declarations can be too large, too deep or circular in more ways than there are readers. */
function detectedOrRefused(root: Folder, defaults: Partial<Record<string, Commands>>): Check[] {
  checkNames(defaults);
  try {
    return detected(root, defaults);
  } catch (error) {
    if (error instanceof SetupError) throw error;
    const [cause] = messageOf(error).split('\n');
    throw new SetupError(
      `The checks could not be read from ${root.lastCounted} (${cause}). List them in .reckoner/toolchain.toml.`,
    );
  }
}

/** A worktree that an agent made for itself lacks the user's uncommitted files, and is checked as their tree is. */
export function toolchainFile({ root, mainRoot }: Project): string {
  const [own = '', main = ''] = [root, mainRoot].map((top) => join(top, '.reckoner', 'toolchain.toml'));
  return existsSync(own) ? own : main;
}

/** The checks of a project: those of its `toolchain.toml`, or else what it declares; then drop-in linters. */
export function findChecks(workspace: Workspace): Check[] {
  const { project, env, settings, userHome } = workspace;
  const root = openFolder(project.root, env);
  const file = toolchainFile(project);
  const written = readToml(file);
  const toolchain = written && Object.entries(validate(toolchainSchema, written, file));
  // The folders of a home directory are projects of their own.
  if (!toolchain && project.root === userHome) return [];
  return [
    ...(toolchain?.flatMap(([name, commands]) =>
      configuredChecks(name, commands, root, `.reckoner/toolchain.toml ${name}`),
    ) ?? withApprovedSteps(workspace, detectedOrRefused(root, settings.toolchain.defaults))),
    ...(settings.linters.enabled ? dropInLinters(workspace) : []),
  ];
}

/** None if a turn has left the settings unreadable, which makes each check a changed one. */
export function findChecksOrNone(workspace: Workspace): Check[] {
  try {
    return findChecks(workspace);
  } catch {
    return [];
  }
}
