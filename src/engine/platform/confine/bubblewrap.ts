import { statSync } from 'node:fs';
import type { Argv } from '../process.ts';
import { isWithin } from '../real-path.ts';
import type { Enclosure } from './enclosure.ts';
import { FILTER_DESCRIPTOR } from './socket-filter.ts';
import { temporaryRoots } from './temporary.ts';

/** A read-only machine, its own processes and session, no capabilities, and the network as it is. */
export const BUBBLEWRAP: Argv = [
  'bwrap',
  ...['--ro-bind', '/', '/', '--dev', '/dev', '--unshare-pid', '--proc', '/proc', '--unshare-ipc'],
  ...['--cap-drop', 'ALL', '--die-with-parent', '--new-session'],
];

/** A later mount covers an earlier one, so the order here is the policy. */
export function inBubblewrap(enclosure: Enclosure): Argv {
  const { command, cwd, scratch, readable, writable, hidden } = enclosure;
  const same = (flag: string, paths: readonly string[]): string[] => paths.flatMap((path) => [flag, path, path]);
  const outermost = hidden.filter((path) => !hidden.some((other) => other !== path && isWithin(path, other)));
  const cover = (path: string): string[] =>
    statSync(path, { throwIfNoEntry: false })?.isDirectory()
      ? ['--tmpfs', path, '--remount-ro', path]
      : ['--ro-bind', '/dev/null', path];
  return [
    ...BUBBLEWRAP,
    ...(enclosure.offline ? ['--unshare-net', '--seccomp', String(FILTER_DESCRIPTOR)] : []),
    ...temporaryRoots().flatMap((root) => ['--bind', scratch, root]),
    ...same('--ro-bind-try', readable),
    ...same('--bind-try', writable.toSorted()),
    ...same('--ro-bind', enclosure.protected),
    ...outermost.flatMap(cover),
    ...['--chdir', cwd, '--', ...command],
  ];
}
