import { basename, join, resolve } from 'node:path';
import { statOf } from '../../platform/files.ts';
import { isWithin } from '../../platform/real-path.ts';
import { type Effect, isWrite } from './effect.ts';

/** A write to where an earlier `mv` of the line puts a file, as a write to that file under the name that it has now. */
export function writesOfMovedFiles(effects: readonly Effect[]): Effect[] {
  const moves: { from: string; to: string }[] = [];
  return effects.flatMap((effect): Effect[] => {
    const { kind, cwd, argv } = effect;
    if (!cwd) return [];
    if (kind === 'runs' && argv[0] === 'mv') {
      const paths = argv.slice(1).flatMap((word) => (word.startsWith('-') ? [] : resolve(cwd, word)));
      const target = paths.pop() ?? cwd;
      const isFolder = statOf(target)?.isDirectory();
      for (const from of paths) moves.push({ from, to: isFolder ? join(target, basename(from)) : target });
    }
    if (!isWrite(effect) || kind.startsWith('delete')) return [];
    const path = resolve(cwd, effect.path);
    const move = moves.findLast(({ to }) => isWithin(path, to));
    return move ? [{ ...effect, kind: 'write', path: move.from + path.slice(move.to.length) }] : [];
  });
}
