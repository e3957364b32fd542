import { posix } from 'node:path';
import picomatch from 'picomatch';
import type * as z from 'zod/mini';
import type { Check, CheckKind } from '../languages/check.ts';
import { readOnly } from '../languages/definition.ts';
import type { Folder } from '../languages/folder.ts';
import { SetupError } from '../platform/errors.ts';
import type { toolchainSchema } from '../platform/settings/verify.ts';
import { checksOfCommand } from './declared/sources.ts';
import { describeParts } from './declared/to-checks.ts';

export type Commands = z.output<typeof toolchainSchema>[string];
type Entry = Exclude<Commands['test'], string | undefined>;

/** Globs as one regular expression for paths from the root. A glob without a slash matches at any depth. */
function patternOf(globs: readonly string[] | undefined, directory = ''): string | undefined {
  const anchored = (glob: string): string =>
    posix.join(directory, glob.includes('/') ? glob.replace(/\/$/, '/**') : `**/${glob}`);
  return globs?.map((glob) => picomatch.makeRe(anchored(glob), { dot: true }).source).join('|');
}

/** This file is the way out where declarations are too large to follow, so its commands need not be understood. */
function checksOrNone(command: string, folder: Folder): Check[] {
  try {
    return checksOfCommand(command, folder, '');
  } catch {
    return [];
  }
}

/** The report flags and quicker forms of a known tool, where they leave the user's command as it is. */
function knownForms(command: string, folder: Folder): Partial<Check> {
  const [known, ...more] = checksOrNone(command, folder);
  if (known?.command !== command || more.length > 0) return {};
  const { flags, prints, lenient, compiles, rerun, missing } = known;
  return { flags, prints, lenient, compiles, rerun, missing };
}

function checkOf(name: string, kind: CheckKind, entry: Entry, parent: Folder, origin: string): Check {
  const folder = parent.resolve(entry.directory ?? '.');
  if (!folder) throw new SetupError(`${origin}: the directory "${entry.directory}" is not in the project. Correct it.`);
  const { directory } = folder;
  const { env, prepare, related, rerun } = entry;
  const written = entry.command?.trim() ?? '';
  const command = kind === 'lint' ? readOnly(written) : written;
  const definition = [
    describeParts({ env, prepare, command }, folder),
    ...[related?.command, rerun?.command].flatMap((each) => (each ? `or: ${each}` : [])),
    entry.flags && `flags: ${entry.flags}`,
  ];
  const given: Partial<Check> = {
    env,
    prepare,
    rerun,
    flags: entry.flags,
    write: entry.write,
    writes: entry.in_copy,
    guessed: entry.advisory,
    compiles: entry.compiles,
    lenient: entry.findings_fail,
    prints: entry.prints,
    reads: patternOf(entry.reads, directory),
    covers: patternOf(entry.covers, directory),
    scope: patternOf(entry.scope, directory),
    declaredAs: [command, ...(entry.same_as ?? [])],
    narrow: related && {
      command: related.command,
      takes: related.takes ?? 'files',
      accepts: patternOf(related.accepts) ?? '',
    },
    directory: directory || undefined,
    definition: definition.filter(Boolean).join('\n') || undefined,
  };
  const stated = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  return { name, kind, command, origin, ...(command && knownForms(command, folder)), ...stated };
}

/** The checks of one table of `toolchain.toml`, or of the user's defaults. A bare `format` command rewrites files, so only tasks run it. */
export function configuredChecks(language: string, commands: Commands, folder: Folder, origin: string): Check[] {
  return (['format', 'lint', 'typecheck', 'test'] as const).flatMap((kind) => {
    const value = commands[kind];
    const entry = typeof value === 'string' ? { [kind === 'format' ? 'write' : 'command']: value.trim() } : value;
    if (!entry?.command?.trim() && !entry?.write) return [];
    return { ...checkOf(`${language} ${kind}`, kind, entry, folder, origin), language };
  });
}
