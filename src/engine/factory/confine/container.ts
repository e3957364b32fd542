import { randomUUID } from 'node:crypto';
import { availableParallelism } from 'node:os';
import { delimiter } from 'node:path';
import type { Enclosure } from '../../platform/confine/enclosure.ts';
import { SetupError } from '../../platform/errors.ts';
import { installedPath } from '../../platform/install.ts';
import type { Argv } from '../../platform/process.ts';
import { isWithin } from '../../platform/real-path.ts';
import type { Settings } from '../../platform/settings/load.ts';

export type ContainerSettings = NonNullable<Settings['container']>;

/** Who a task is inside the container when Reckoner itself runs as root. */
const STAND_IN = 1001;

/** These describe the host, and would mislead programs in the image. */
const HOST_VARIABLE = /^(PATH|TMPDIR|SHELL|PWD|OLDPWD|HOSTNAME|LD_\w+|DYLD_\w+|XDG_RUNTIME_DIR|_)$/;

export function engineOf({ runtime }: ContainerSettings): 'docker' | 'podman' {
  return runtime === 'podman' ? 'podman' : 'docker';
}

/** Never root inside, and yet the owner of the mounted files. */
function identity(engine: string): string[] {
  const [uid, gid] = [process.getuid?.(), process.getgid?.()];
  if (uid !== 0) return [`--user=${uid}:${gid}`, ...(engine === 'podman' ? ['--userns=keep-id'] : [])];
  if (engine !== 'podman') {
    throw new SetupError('Docker would run the task as root. Run Reckoner as an ordinary user, or use podman.');
  }
  const maps = [`0:100000:${STAND_IN}`, `${STAND_IN}:0:1`];
  return [`--user=${STAND_IN}:${STAND_IN}`, ...maps.flatMap((map) => [`--uidmap=${map}`, `--gidmap=${map}`])];
}

/** The `run` command up to its mounts: every limit that a task is under. */
export function containerRun(settings: ContainerSettings): Argv {
  const engine = engineOf(settings);
  return [
    engine,
    ...['run', '--rm', '--interactive', '--pull=never', '--cap-drop=ALL', '--security-opt=no-new-privileges'],
    `--memory=${settings.default_memory}`,
    `--cpus=${Math.min(settings.default_cpus, availableParallelism())}`,
    `--pids-limit=${settings.pids_limit}`,
    ...(settings.network ? [`--network=${settings.network}`] : []),
    ...identity(engine),
    '--entrypoint=/bin/sh',
  ];
}

/** Paths are the same inside as outside, so that hooks and reports need no translation. */
export function inContainer(enclosure: Enclosure, settings: ContainerSettings): Argv {
  const { command, cwd, env, scratch, readable, writable } = enclosure;
  const field = (text: string): string => `"${text.replaceAll('"', '""')}"`;
  const mount = (source: string, target: string, ...flags: string[]): string =>
    `--mount=${['type=bind', field(`source=${source}`), field(`target=${target}`), ...flags].join(',')}`;
  const projectBins = (env.PATH ?? '').split(delimiter).filter((bin) => writable.some((path) => isWithin(bin, path)));
  const name = `reckoner-${randomUUID()}`;
  const [engine, ...run] = containerRun(settings);
  return [
    ...([process.execPath, installedPath('dist/container-guard.js'), name, engine] as const),
    ...run,
    `--name=${name}`,
    mount(scratch, '/tmp'),
    ...[...readable, ...enclosure.protected].map((path) => mount(path, path, 'readonly')),
    ...writable.map((path) => mount(path, path)),
    // By name alone, so that no key shows in a process list.
    ...Object.keys(env).flatMap((variable) => (HOST_VARIABLE.test(variable) ? [] : `--env=${variable}`)),
    `--workdir=${cwd}`,
    ...[settings.base_image, '-c', 'PATH="$0$PATH" exec "$@"', projectBins.map((bin) => `${bin}:`).join('')],
    ...command,
  ];
}
