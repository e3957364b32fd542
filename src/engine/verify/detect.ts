import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type * as z from 'zod/mini';
import type { Check } from '../languages/check.ts';
import { inFolder, readOnly } from '../languages/definition.ts';
import type { Folder } from '../languages/folder.ts';
import { CHECKED_LANGUAGES, openFolder } from '../languages/registry.ts';
import { SetupError } from '../platform/errors.ts';
import { ignoreMatcher } from '../platform/ignore.ts';
import { isWithin } from '../platform/real-path.ts';
import { toolchainSchema } from '../platform/settings/verify.ts';
import { readToml } from '../platform/toml.ts';
import { validate } from '../platform/validate.ts';
import type { Workspace } from '../platform/workspace.ts';
import { dropInLinters } from './drop-in-linters.ts';

type Commands = z.output<typeof toolchainSchema>[string];

/** Without a manifest in the root, a language is looked for this far down, as in `services/api`. */
const MAX_DEPTH = 2;
const SAMPLES = /(?:^|\/)(?:examples?|samples?|templates?|docs?|tests?|third_party)$/;

const reportFlags = (command: string): string | undefined =>
  CHECKED_LANGUAGES.map(({ checking }) => checking.reportFlags?.(command)).find(Boolean);

/** A `format` command rewrites files, so only tasks run it. */
function configured(language: string, commands: Commands, folder: Folder): Check[] {
  const checks = (['format', 'lint', 'typecheck', 'test'] as const).flatMap((kind): Check[] => {
    const [name, command] = [`${language} ${kind}`, commands[kind]?.trim()];
    if (!command) return [];
    if (kind === 'format') return [{ name, kind, language, command: '', write: command }];
    if (kind === 'lint') return [{ name, kind, language, command: readOnly(command), flags: reportFlags(command) }];
    return [{ name, kind, language, command }];
  });
  return inFolder(checks, folder);
}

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

function detected(root: Folder, defaults: Partial<Record<string, Commands>>): Check[] {
  checkNames(defaults);
  let nested: Folder[] | undefined;
  const search = (manifest: RegExp): Folder[] => {
    nested ??= ownFolders(root);
    const all = nested.filter((folder) => folder.has(manifest));
    return all.filter(
      (folder) => !all.some((other) => other !== folder && isWithin(folder.directory, other.directory)),
    );
  };
  return CHECKED_LANGUAGES.flatMap(({ name: language, aliases = [], checking: { manifest, findChecks: detect } }) => {
    const own = [language, ...aliases].map((name) => defaults[name]).find(Boolean) ?? {};
    const checksAt = (folder: Folder): Check[] => [
      ...detect(folder).flatMap((check) => (check.kind in own ? [] : [{ ...check, language }])),
      ...configured(language, own, folder),
    ];
    const atRoot = root.has(manifest) ? checksAt(root) : [];
    return atRoot.length > 0 ? atRoot : search(manifest).flatMap(checksAt);
  });
}

/** The checks of a project: those of its `toolchain.toml`, or else what it has configured and installed; then linters. */
export function findChecks(workspace: Workspace): Check[] {
  const { project, env, settings, userHome } = workspace;
  const root = openFolder(project.root, env);
  const file = join(project.root, '.reckoner', 'toolchain.toml');
  const written = readToml(file);
  const toolchain = written && Object.entries(validate(toolchainSchema, written, file));
  // The folders of a home directory are projects of their own.
  if (!toolchain && project.root === userHome) return [];
  return [
    ...(toolchain?.flatMap(([language, commands]) => configured(language, commands, root)) ??
      detected(root, settings.toolchain.defaults)),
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
