import { existsSync } from 'node:fs';
import { symlink } from 'node:fs/promises';
import { join } from 'node:path';
import type { Language } from '../language.ts';
import { detection } from './checks.ts';
import { pythonEnvironment } from './environment.ts';
import { loading } from './loading.ts';
import { IMPORT, syntax } from './syntax.ts';

export const python: Language = {
  name: 'python',
  folders: {
    packages: ['.venv'],
    caches: ['__pycache__', '.pytest_cache', '.mypy_cache', '.ruff_cache'],
    vendored: ['venv'],
    toolState: ['.tox', '.nox'],
    rebuilt: ['htmlcov', '*.egg-info'],
  },
  programFolders: ['.venv/bin', 'venv/bin'],
  setup: {
    'uv.lock': 'uv sync --frozen',
    'poetry.lock': 'poetry install --no-interaction',
    'Pipfile.lock': 'pipenv sync --dev',
  },
  movablePackages: {
    isFolder: (path) => existsSync(join(path, 'pyvenv.cfg')),
    manifest: /^(?:pyproject\.toml|setup\.(?:py|cfg)|requirements[^/]*\.txt)$/,
    companions: /(?:\.egg-info|\.so|\/_?_?version_?_?\.py)$/,
    holdsPaths: /\/(?:bin\/[^/]+|[^/]+\.(?:pth|egg-link)|_?_editable_[^/]*\.py|direct_url\.json|pyvenv\.cfg)$/,
    keepsTime: /\.py$/,
    unshared: { UV_LINK_MODE: 'copy' },
  },
  lendPackages: ({ from, to }) => (existsSync(join(from, 'pyvenv.cfg')) ? symlink(from, to) : undefined),
  cacheVariables: ['RUFF_CACHE_DIR', 'MYPY_CACHE_DIR'],
  checking: {
    source: /\.pyi?$/,
    handWritten: /\.py$/,
    manifest:
      /^(?:pyproject\.toml|setup\.(?:py|cfg)|requirements\.txt|\.?ruff\.toml|(?:pytest|mypy|tox)\.ini|manage\.py|noxfile\.py|Pipfile)$/,
    settingsFile: /pyproject\.toml|\.?(?:ruff|ty)\.toml|setup\.cfg|\.?(?:mypy|pytest|tox)\.ini|pyrightconfig\.json/,
    requirements: { 'pyproject.toml': ['project.dependencies', 'dependency-groups', 'tool.poetry.dependencies'] },
    byProductFile: /(?:^|\/)(?:\.coverage|coverage\.xml)$/,
    detection,
    environment: pythonEnvironment,
    loading,
    ownLauncher: /^(?:uv|poetry|pdm) run +/,
    missingTool: /^(?:\S*python[\d.]*: )?No module named '?([\w.]+)'?$/,
    tests: {
      file: /(?:_test|(?:^|\/)test_[^/]*|(?:^|\/)(?:tests?|__tests__)\/.*)\.py$/,
      support: /(?:^|\/)(?:conftest|sitecustomize|tests|test_?(?:utils|helpers))\.py$|\.ambr$/,
      example: /^>>> /,
      imports: IMPORT,
      reachesOthers: /^(?:\w+(?:\.\w+)+(?:\[.*\])? *=|setattr\(|.*\.start\(\))/,
      detection: /PYTEST_CURRENT_TEST|['"](?:pytest|unittest)['"] in sys\./,
      declaration: /^(?:async )?def /,
      marker: /^(?:async )?def test/,
      skip: /(?:^|[{;)] ?|return )(?:self\.skipTest|pytest\.(?:skip|xfail))\(|^(?:@|pytestmark = )(?:pytest\.mark\.(?:skip|xfail)|unittest\.(?:skip|expectedFailure))/,
      title: ({ name, file }) => (file?.endsWith('.py') ? name.replace(/\[.*/, '') : undefined),
    },
    suppression: {
      line: /# ?(?:(?:ruff: )?noqa|(?:type|pyright|ty): ?ignore|mypy: (?:ignore-errors|disable)|flake8: noqa|pylint: ?disable|pragma: no cover)/,
      settings: /(?:^|\/)(?:\.(?:coveragerc|flake8|pylintrc)|\.?pytest\.toml|noxfile\.py)$/,
      manifest: {
        name: 'pyproject.toml',
        keys: ['pytest', 'ruff', 'mypy', 'pyright', 'basedpyright', 'ty', 'coverage', 'pylint', 'flake8', 'tox'].map(
          (tool) => `tool.${tool}`,
        ),
      },
    },
  },
  syntax,
};
