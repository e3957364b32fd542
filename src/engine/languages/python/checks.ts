import { posix } from 'node:path';
import { parseToml, valueAt } from '../../platform/documents.ts';
import { literalPattern } from '../../platform/text.ts';
import type { Check } from '../check.ts';
import { inFolder } from '../definition.ts';
import type { Folder } from '../folder.ts';

const CODE = String.raw`\.pyi?$`;
const READS = String.raw`\.(?:pyi?|ipynb|toml|cfg|ini|txt|lock|json)$`;
const SETTINGS = /^(?:pyproject\.toml|setup\.cfg|tox\.ini|requirements.*\.txt|\.pre-commit-config\.yaml|Makefile)$/;

/** A tool's option: under `keys` in pyproject.toml, or else in `section` of the first INI file that has it. */
function optionOf(folder: Folder, keys: string[], iniFiles: string[], section: RegExp): string[] | undefined {
  const name = keys.at(-1);
  const value = valueAt(parseToml(folder.read('pyproject.toml')), 'tool', ...keys);
  if (value !== undefined) return [value].flat().map(String);
  const sections = iniFiles.flatMap((file) => folder.read(file).split(/^(?=\[)/m));
  const own = sections.filter((text) => section.test(text)).join('\n');
  return new RegExp(String.raw`^${name}\s*=(.*(?:\r?\n[ \t]+.*)*)`, 'm')
    .exec(own)?.[1]
    ?.trim()
    .split(/[\s,]+/);
}

/** Tests outside `testpaths` are ones that the project does not run by default. */
function testPattern(folder: Folder): string {
  const listed = (...keys: string[]): string[] | undefined =>
    optionOf(folder, keys, ['pytest.ini', '.pytest.ini', 'tox.ini', 'setup.cfg'], /^\[(?:tool:)?pytest\]/);
  const paths = listed('pytest', 'testpaths') ?? listed('pytest', 'ini_options', 'testpaths');
  const starts = paths?.map((path) => literalPattern(posix.normalize(path).replace(/^\.\/?$|\*.*/, '')));
  return String.raw`${starts ? `^(?:${starts.join('|')})/?.*` : ''}(?:\btest_[^/]*|_test)\.py$`;
}

export function pythonChecks(folder: Folder): Check[] {
  const files = folder.names.filter((name) => SETTINGS.test(name) || /^\.?(?:ruff\.toml|pytest\.ini)$/.test(name));
  const settings = files.map((name) => folder.read(name)).join('\n');
  const mentions = (tool: string): boolean => new RegExp(`(?<![\\w-])${tool}(?![\\w-])`).test(settings);
  const uses = (tool: string, config: RegExp): boolean =>
    (mentions(tool) || folder.has(config)) && folder.installed(tool);
  const checks: Check[] = [];

  if (uses('ruff', /^\.?ruff\.toml$/)) {
    const flags = '--no-fix --output-format json';
    checks.push({ name: 'ruff', kind: 'lint', command: 'ruff check .', flags, reads: READS });
    const formats = /ruff[ .-]format|^\[format\]/m.test(settings);
    if (formats || !mentions('black')) {
      checks.push({
        name: 'ruff format',
        kind: 'format',
        command: formats ? 'ruff format --check .' : '',
        prints: 'files',
        narrow: { command: 'ruff format --check --force-exclude "$@"', takes: 'files', accepts: CODE },
        write: 'ruff format --force-exclude "$@"',
        reads: READS,
      });
    }
  }
  const typecheck = { kind: 'typecheck', reads: READS } as const;
  if (uses('ty', /^ty\.toml$/)) {
    checks.push({ ...typecheck, name: 'ty', command: 'ty check', flags: '--output-format concise' });
  }
  if (uses('mypy', /^\.?mypy\.ini$/)) {
    const listsFiles = ['files', 'packages', 'modules'].some((key) =>
      optionOf(folder, ['mypy', key], ['mypy.ini', '.mypy.ini', 'setup.cfg'], /^\[mypy\]/),
    );
    const flags = '--no-pretty --show-error-codes --cache-dir "$RECKONER_CACHE"';
    checks.push({ ...typecheck, name: 'mypy', command: listsFiles ? 'mypy' : 'mypy .', flags });
  }
  if (uses('pyright', /^pyrightconfig\.json$/)) {
    checks.push({ ...typecheck, name: 'pyright', command: 'pyright', flags: '--outputjson' });
  }
  if (uses('pytest', /^(?:\.?pytest\.(?:ini|toml)|conftest\.py|tests?|test_.*\.py|.*_test\.py)$/)) {
    const narrow = { command: 'pytest "$@"', takes: 'tests', accepts: testPattern(folder) } as const;
    checks.push({
      name: 'pytest',
      kind: 'test',
      command: 'pytest',
      flags: [
        '-q --maxfail=0 --continue-on-collection-errors',
        '--junitxml="$RECKONER_REPORT" -o junit_family=xunit1 -o cache_dir="$RECKONER_CACHE"',
      ].join(' '),
      narrow: /fail[-_]under/.test(settings) ? undefined : narrow,
    });
  }
  return inFolder(checks, folder);
}
