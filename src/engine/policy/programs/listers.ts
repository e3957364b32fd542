import { resolve } from 'node:path';
import { statOf } from '../../platform/files.ts';
import { type Call, each, type Program, sweptBy, UNKNOWN } from '../shell/effect.ts';
import { readOptions } from '../shell/options.ts';

export const isDirectory = ({ cwd }: Call, path: string): boolean => Boolean(statOf(`${resolve(cwd ?? '/', path)}/.`));

/** The output of a search for files: the files that it was given, and unknown ones in the directories. */
export function foundIn(call: Call, roots: readonly string[]): string {
  const within = (root: string): string => (isDirectory(call, root) ? `${root}/${UNKNOWN}` : root);
  return roots.length > 0 ? roots.map(within).join('\n') : UNKNOWN;
}

/** The output of a filter that lets some of its lines through. All that `find` listed is then only some of it. */
export function someLines({ input }: Call): string | undefined {
  return input?.replace(/\*\*$/gm, UNKNOWN);
}

/** The output of a filter that reshapes each line. All the files of a directory are then still all of them. */
export function sweepsIn({ input = '' }: Call): string | undefined {
  return input.split('\n').filter(sweptBy).join('\n') || undefined;
}

/** Of a directory it prints bare names, which lead nowhere in particular. */
const ls: Program = (call) => {
  const { has, operands } = readOptions(call.args, '-I -w');
  if (has('-l -g -o') || operands.length === 0) return undefined;
  return operands.map((path) => (has('-d') || !isDirectory(call, path) ? path : UNKNOWN)).join('\n');
};

const fd: Program = (call) => {
  const at = call.args.findIndex((arg) => /^(-[xX]|--exec(-batch)?)$/.test(arg));
  const valued = '-e --extension -t --type -d --max-depth -E --exclude -S --size --changed-within --changed-before';
  const found = foundIn(call, readOptions(call.args.slice(0, at < 0 ? undefined : at), valued).operands.slice(1));
  if (at < 0) return found;
  return call.run([...call.args.slice(at + 1).filter((arg) => !/^(\{.*\}|;)$/.test(arg)), ...found.split('\n')]);
};

export const LISTERS: readonly [string, Program][] = [...each('ls dir', ls), ...each('fd fdfind', fd)];
