import { delimiter, dirname, join, relative } from 'node:path';
import type { Env } from '../../platform/process.ts';
import { isWithin } from '../../platform/real-path.ts';
import type { Folder } from '../folder.ts';
import type { CheckRun } from '../language.ts';

/** The folders that editable installs add to the path, or in which the finders of setuptools look for a package. */
function editablePaths(packages: Folder): string[] {
  return packages.names.flatMap((name) => {
    if (name.endsWith('.pth')) return packages.read(name).split(/\r?\n/);
    const mapping = /^__editable__.*\.py$/.test(name) ? /^MAPPING\b.*/m.exec(packages.read(name))?.[0] : undefined;
    return [...(mapping ?? '').matchAll(/: '([^']+)'/g)].map(([, path = '']) => dirname(path));
  });
}

/** An editable install points at one tree. In a copy or another work tree, the same folders there must come first. */
function pythonPath({ check: { directory = '' }, project, mainRoot, copy = project.root, env }: CheckRun): string {
  const active = [env.VIRTUAL_ENV, env.CONDA_PREFIX].flatMap((path) => (path ? relative(project.root, path) : []));
  const environments = [...['.venv', 'venv'].flatMap((venv) => [venv, join(directory, venv)]), ...active];
  const editable = environments.flatMap((venv) => project.at(join(venv, 'lib')).below(2)).flatMap(editablePaths);
  const treeOf = (path: string): string | undefined => [project.root, mainRoot].find((root) => isWithin(path, root));
  const own = [...(env.PYTHONPATH?.split(delimiter) ?? []), ...editable.filter(treeOf)];
  const mapped = own.map((path) => {
    const tree = treeOf(path);
    return tree ? copy + path.slice(tree.length) : path;
  });
  return [...mapped, join(copy, directory, 'src'), join(copy, directory)].join(delimiter);
}

export function pythonEnvironment(run: CheckRun): Env {
  const { check, project, mainRoot, copy, scratch } = run;
  // As under `python -m pytest`, the project's own modules can be imported.
  const needsPath = copy || project.root !== mainRoot || (/^pytest\b/.test(check.command) && check.flags);
  return {
    PYTHONDONTWRITEBYTECODE: '1',
    RUFF_CACHE_DIR: join(scratch, 'ruff'),
    ...(needsPath && { PYTHONPATH: pythonPath(run) }),
    ...(copy && { UV_NO_SYNC: '1' }),
  };
}
