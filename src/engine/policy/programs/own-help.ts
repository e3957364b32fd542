import { resolve } from 'node:path';
import { readText, statOf } from '../../platform/files.ts';
import { type Call, UNKNOWN } from '../shell/effect.ts';

/** A larger file is a bundle or a binary, in which any word may turn up. */
const MAX_SCRIPT_BYTES = 200_000;

/** These libraries answer `--help` by themselves, and refuse a `--version` that the script does not have. */
const PARSES_ARGUMENTS =
  /^\s*(import|from) (argparse|click|typer|docopt|optparse)\b|(from |require\()['"](commander|yargs|meow|cac|citty|clipanion)['"/]|^\s*require ['"](optparse|thor)['"]/m;

/**
 * Whether a script of the project is only asked for its help or its version. One that does not look at its arguments would
 * do its work regardless, so its text must show that it knows the flag.
 */
export function onlyAsksScript({ cwd, downloads }: Call, script: string, args: readonly string[]): boolean {
  const [flag = ''] = args;
  if (args.length !== 1 || !/^--(help|version)$/.test(flag) || !cwd || script.includes(UNKNOWN)) return false;
  const path = resolve(cwd, script);
  const stats = statOf(path);
  if (downloads.size > 0 || !stats?.isFile() || stats.size > MAX_SCRIPT_BYTES) return false;
  const text = readText(path) ?? '';
  // In quotes, or as a branch of a shell's `case`.
  return (
    PARSES_ARGUMENTS.test(text) || new RegExp(`['"]${flag}['"]|^[ \\t|\\w-]{0,40}${flag}[ |\\w-]*\\)`, 'm').test(text)
  );
}
