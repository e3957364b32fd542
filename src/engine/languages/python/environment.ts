import { delimiter, join } from 'node:path';
import type { Env } from '../../platform/process.ts';
import { isWithin } from '../../platform/real-path.ts';
import type { CheckRun } from '../language.ts';

/** An editable install points at the project. In a copy, the same folders of the copy must come first. */
function pythonPath({ check: { directory = '' }, project, copy = project.root, env }: CheckRun): string {
  const packages = ['.venv', 'venv']
    .flatMap((venv) => [venv, join(directory, venv)])
    .flatMap((venv) => project.at(join(venv, 'lib')).below(2));
  const editable = packages.flatMap((folder) =>
    folder.names.filter((name) => name.endsWith('.pth')).flatMap((name) => folder.read(name).split(/\r?\n/)),
  );
  const inside = (path: string): boolean => isWithin(path, project.root);
  const own = [...(env.PYTHONPATH?.split(delimiter) ?? []), ...editable.filter(inside)];
  const mapped = own.map((path) => (inside(path) ? copy + path.slice(project.root.length) : path));
  return [...mapped, join(copy, directory, 'src'), join(copy, directory)].join(delimiter);
}

export function pythonEnvironment(run: CheckRun): Env {
  const { check, copy, scratch } = run;
  // As under `python -m pytest`, the project's own modules can be imported.
  const needsPath = copy || (check.command === 'pytest' && check.flags);
  return {
    PYTHONDONTWRITEBYTECODE: '1',
    RUFF_CACHE_DIR: join(scratch, 'ruff'),
    ...(needsPath && { PYTHONPATH: pythonPath(run) }),
    ...(copy && { UV_NO_SYNC: '1' }),
  };
}
