import { posix } from 'node:path';
import { parseToml, valueAt } from '../../platform/documents.ts';
import { literalPattern, shellQuote } from '../../platform/text.ts';
import type { Missing } from '../check.ts';
import { readOnly } from '../definition.ts';
import type { Folder } from '../folder.ts';
import {
  type Call,
  type Detection,
  type Form,
  formatter,
  type Guess,
  type Launcher,
  type Tool,
  withoutPaths,
} from '../tool.ts';
import { nox } from './nox.ts';
import { iniOption, tox } from './tox.ts';

const CODE = String.raw`\.pyi?$`;
const READS = String.raw`\.(?:pyi?|ipynb|toml|cfg|ini|txt|lock|json|flake8|pylintrc)$`;
const NOT_SOURCE = '.venv,venv,.tox,.nox,node_modules,build';
const SETTINGS = /^(?:pyproject\.toml|setup\.(?:cfg|py)|tox\.ini|requirements.*\.txt|\.?pytest\.ini|\.coveragerc)$/;
const PYTEST_SWITCHES =
  /^(?:-[vqsx]+|-r\w+|--(?:verbose|quiet|strict\S*|doctest-modules|showlocals|disable-warnings))$/;

const settingsOf = (folder: Folder): string =>
  folder.names.flatMap((name) => (SETTINGS.test(name) ? folder.read(name) : [])).join('\n');

/** A tool's option: under `keys` in pyproject.toml, or else in `section` of the first INI file that has it. */
function optionOf(folder: Folder, keys: string[], iniFiles: string[], section: RegExp): string[] | undefined {
  const value = valueAt(parseToml(folder.read('pyproject.toml')), 'tool', ...keys);
  if (value !== undefined) return [value].flat().map(String);
  const sections = iniFiles.flatMap((file) =>
    folder
      .read(file)
      .replace(/\r/g, '')
      .split(/^(?=\[)/m),
  );
  const own = sections.filter((text) => section.test(text)).join('\n');
  return iniOption(own, keys.at(-1) ?? '')?.flatMap((line) => line.split(/[\s,]+/));
}

/** Tests outside the paths that are given, or else `testpaths`, are ones that the project does not run. */
function testPattern(folder: Folder, given: string[]): string {
  const listed = (...keys: string[]): string[] | undefined =>
    optionOf(folder, keys, ['pytest.ini', '.pytest.ini', 'tox.ini', 'setup.cfg'], /^\[(?:tool:)?pytest\]/);
  const paths =
    given.length > 0 ? given : (listed('pytest', 'testpaths') ?? listed('pytest', 'ini_options', 'testpaths'));
  const starts = paths?.map((path) => literalPattern(posix.normalize(path).replace(/^\.\/?$|\*.*/, '')));
  return String.raw`${starts ? `^(?:${starts.join('|')})/?.*` : ''}(?:\btest_[^/]*|_test)\.py$`;
}

function pytest(call: Call): Form {
  const hasThreshold = /fail[-_]under/.test(settingsOf(call.folder) + call.text);
  const plain = (command: string): string =>
    command.replace(/ (?:--junit-?xml[= ]\S+|-x|--exitfirst|--maxfail[= ]\d+|-v+|--verbose|-q+)(?= |$)/g, '');
  // Without a threshold, coverage decides nothing. It only slows the run and writes reports into the project.
  const unmeasured = (command: string): string =>
    plain(command).replace(/ --cov-(?:append|branch)| --cov(?:-[\w-]+)?(?:=\S*| (?!-)\S+)?(?= |$)/g, '');
  const some = unmeasured(withoutPaths(call, PYTEST_SWITCHES));
  const given = unmeasured(call.text)
    .split(' ')
    .filter((word) => !some.split(' ').includes(word));
  const measuredAnyway = hasThreshold && /--cov\b/.test(settingsOf(call.folder));
  return {
    name: 'pytest',
    command: hasThreshold ? plain(call.text) : unmeasured(call.text),
    flags: [
      '-q --maxfail=0 --continue-on-collection-errors',
      '--junitxml="$RECKONER_REPORT" -o junit_family=xunit1 -o cache_dir="$RECKONER_CACHE"',
    ].join(' '),
    narrow: measuredAnyway
      ? undefined
      : { command: `${some} "$@"`, takes: 'tests', accepts: testPattern(call.folder, given) },
    rerun: measuredAnyway ? undefined : { command: `${some} "$@"`, by: 'node-ids' },
  };
}

function unittest({ text, line }: Call): Form {
  const command = text.replace(/ (?:-f|--failfast)(?= |$)/, '');
  // Tests that were discovered from another folder have names that only hold there.
  const byName = !/ discover ./.test(line.replace(/ -v\b/, ''));
  return { command, rerun: byName ? { command: 'unittest "$@"', by: 'dotted-names' } : undefined };
}

function ruffCheck({ text }: Call): Form {
  const command = readOnly(text).replace(/ (?:--output-format[= ]\S+|--diff|--exit-non-zero-on-fix|--show-fixes)/g, '');
  return { name: 'ruff', command, flags: '--no-fix --output-format json' };
}

/** For `ruff format` and Black, which take the same options. */
function pythonFormatter({ text }: Call): Form {
  const write = text.replace(/ (?:--check|--diff|--quiet|-q)(?= |$)/g, '');
  const form = formatter(write.replace(/^\S+(?: format)?/, '$& --check'), write);
  if (!/^ruff format(?: --force-exclude)?(?: \.)?$/.test(write)) return form;
  const narrow = { command: 'ruff format --check --force-exclude "$@"', takes: 'files', accepts: CODE } as const;
  return { ...form, narrow, write: 'ruff format --force-exclude "$@"' };
}

/**
 * CI has no environment inside the project, and these linters would spend minutes on the packages in one. The option
 * takes the place of the project's own, so it repeats that.
 */
const outsideEnvironments =
  (tool: string, option: string) =>
  ({ line, folder }: Call): Form | undefined => {
    if (line.includes('--exit-zero')) return undefined;
    if (line.includes('--config')) return {};
    const given = new RegExp(` --${option}[= ](\\S+)`).exec(line)?.slice(1);
    const settings = [option, option.replace('-', '_')].map((key) =>
      optionOf(folder, [tool, key], ['.flake8', 'setup.cfg', 'tox.ini'], new RegExp(`^\\[${tool}\\]`)),
    );
    const own = given ?? settings.find(Boolean) ?? [];
    return { flags: `--${option}=${shellQuote([...own.filter(Boolean), NOT_SOURCE].join(','))}` };
  };

const TOOLS: readonly Tool[] = [
  { match: /^py\.?test/, kind: 'test', form: pytest },
  { match: /^unittest/, kind: 'test', form: unittest },
  {
    match: /^(?:manage\.py|django(?:-admin)?) test/,
    kind: 'test',
    form: ({ text }) => ({ name: 'django', command: /--no-?input/.test(text) ? text : `${text} --noinput` }),
  },
  { match: /^(?:nose2|nosetests|trial|doctest|stestr run|setup\.py test|behave)/, kind: 'test' },
  {
    match: /^mypy/,
    kind: 'typecheck',
    form: ({ text }) => ({
      command: text.replace(/ --(?:install-types|non-interactive)/g, ''),
      flags: '--no-pretty --show-error-codes',
    }),
  },
  {
    match: /^(?:based)?pyright/,
    kind: 'typecheck',
    form: ({ line }) => ({ flags: line.includes('--verifytypes') ? undefined : '--outputjson' }),
  },
  {
    match: /^ty check/,
    kind: 'typecheck',
    form: ({ text }) => ({
      name: 'ty',
      command: text.replace(/ --output-format[= ]\S+/, ''),
      flags: '--output-format concise',
    }),
  },
  { match: /^(?:pyrefly check|pytype|(?:mypy\.)?stubtest)/, kind: 'typecheck' },
  { match: /^(?:ruff format|black)/, kind: 'format', form: pythonFormatter },
  { match: /^ruff(?! (?:--version|clean))/, kind: 'lint', form: ruffCheck },
  {
    match: /^isort/,
    kind: 'format',
    form: ({ text }) => ({
      command: / (?:--check|-c\b)/.test(text) ? text : `${text} --check-only`,
      write: text.replace(/ (?:--check(?:-only)?|-c|--diff)(?= |$)/g, ''),
    }),
  },
  { match: /^flake8/, kind: 'lint', form: outsideEnvironments('flake8', 'extend-exclude') },
  { match: /^pycodestyle/, kind: 'lint', form: outsideEnvironments('pycodestyle', 'exclude') },
  {
    match: /^(?:pylint|pyflakes|pydocstyle|bandit)/,
    kind: 'lint',
    form: ({ line }) => (line.includes('--exit-zero') ? undefined : {}),
  },
  {
    match: /^coverage report/,
    kind: 'report',
    form: ({ line, folder }) => (/fail[-_]under/.test(line + settingsOf(folder)) ? {} : undefined),
  },
  { match: /^setup\.py build_ext/, kind: 'build' },
  {
    match:
      /^(?:pip3?|uv (?:sync|pip|venv|lock|python)|(?:poetry|pdm|pipenv) (?:install|sync|check)|virtualenv|venv|coverage|sphinx-build|twine check)/,
    kind: 'chore',
  },
];

/** Many machines have only `python3`. */
const interpreter = (written: string, _program: string, folder: Folder): string =>
  folder.installed(written.replace(/ .*/, '')) ? written : written.replace(/^\S+/, 'python3');

const UV_OPTION = String.raw`(?:--(?:group|only-group|extra|with(?:-\w+)?|python|package|resolution|from)|-p) \S+|-\S+`;
const PYTHON = String.raw`(?:\S*/)?python[\d.]*(?: -[WX] ?\S+| -[bBuIsE]+(?= ))*`;

const LAUNCHERS: readonly Launcher[] = [
  // uv would bring the environment up to date, which is no check's business. Its `.venv` is on PATH.
  { match: new RegExp(`^(?:uv run|uvx|uv tool run|pipx run)(?: (?:${UV_OPTION}))* (?!-)`), as: () => '' },
  {
    match: /^(?:poetry|pdm|pipenv|hatch) run /,
    as: (written, program, folder) =>
      folder.owns(program) || !folder.installed(written.replace(/ .*/, '')) ? '' : written,
  },
  {
    match: new RegExp(
      `^(?:${PYTHON} -I?m )?(?:\\S*/)?coverage run(?: (?:--(?:source|include|omit|rcfile) \\S+|-(?!m )\\S+))*(?: -m)? (?!-)`,
    ),
    measures: true,
  },
  { match: new RegExp(`^${PYTHON} (?:-I?m |(?=\\S*(?:manage|setup)\\.py ))`), as: interpreter },
];

function guess(folder: Folder): Guess[] {
  const settings = settingsOf(folder);
  const configured = (tool: string, file: RegExp, command = tool): Guess[] => {
    const hasSection = new RegExp(`^\\[(?:tool[.:])?${tool}\\b`, 'm').test(settings);
    return (hasSection || folder.has(file)) && folder.installed(tool)
      ? [{ command, because: `the settings for ${tool}` }]
      : [];
  };
  const listsFiles = ['files', 'packages', 'modules'].some((key) =>
    optionOf(folder, ['mypy', key], ['mypy.ini', '.mypy.ini', 'setup.cfg'], /^\[mypy\]/),
  );
  const types = [
    ...configured('mypy', /^\.?mypy\.ini$/, listsFiles ? 'mypy' : 'mypy .'),
    ...configured('pyright', /^pyrightconfig\.json$/),
    ...configured('ty', /^ty\.toml$/, 'ty check'),
  ];
  return [
    ...configured('ruff', /^\.?ruff\.toml$/, 'ruff check .'),
    ...types.slice(0, 1),
    ...guessTests(folder, settings),
  ];
}

function guessTests(folder: Folder, settings: string): Guess[] {
  const usesPytest = /\bpytest\b/.test(settings) || folder.has(/^(?:\.?pytest\.(?:ini|toml)|conftest\.py)$/);
  if (!usesPytest && folder.has(/^manage\.py$/)) return [{ command: 'python manage.py test', because: 'manage.py' }];
  const because = folder.names.find((name) => /^(?:tests?|tests?\.py|test_.*\.py|.*_test\.py)$/.test(name));
  const inner = because && !because.endsWith('.py') ? folder.resolve(because) : undefined;
  if (!usesPytest && (!because || (inner && ![inner, ...inner.below(2)].some((each) => each.has(/\.py$/))))) return [];
  if (usesPytest) return [{ command: 'pytest', because: 'the settings for pytest' }];
  if (because && /^tests?\.py$/.test(because)) return [{ command: 'python -m unittest', because }];
  if (folder.installed('pytest')) return [{ command: 'pytest', because: because ?? '' }];
  const start = inner && !inner.has(/^__init__\.py$/) ? ` discover -s ${because}` : '';
  return [{ command: `python -m unittest${start}`, because: because ?? '' }];
}

const INSTALLERS = {
  'uv.lock': 'uv sync --all-groups',
  'poetry.lock': 'poetry install',
  'pdm.lock': 'pdm install',
  Pipfile: 'pipenv install --dev',
};

function missing(what: string, folder: Folder): Missing {
  const locked = Object.entries(INSTALLERS).find(([file]) => folder.read(file).includes(what));
  const listed = folder.names.find((name) => /requirements.*\.txt$/.test(name) && folder.read(name).includes(what));
  return { what, install: locked?.[1] ?? `pip install ${listed ? `-r ${listed}` : what.replace('stubtest', 'mypy')}` };
}

export const detection: Detection = {
  tools: TOOLS,
  launchers: LAUNCHERS,
  runners: [tox, nox],
  reads: READS,
  wrapped: {
    ruff: 'ruff check % .',
    'ruff-check': 'ruff check % .',
    'ruff-format': 'ruff format % .',
    black: 'black % .',
    isort: 'isort % .',
    flake8: 'flake8 % .',
    'astral-sh/ruff-action': 'ruff %check',
    'chartboost/ruff-action': 'ruff %check',
    'psf/black': 'black .',
  },
  guess,
  missing,
};
