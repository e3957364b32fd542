import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withFlags } from '../../../src/engine/languages/definition.ts';
import { builtFolders } from '../../../src/engine/languages/registry.ts';
import { approve, impliedApproval } from '../../../src/engine/verify/approval.ts';
import { findChecks } from '../../../src/engine/verify/detect.ts';
import { explainCheck } from '../../../src/engine/verify/explain.ts';
import { amidOtherSteps } from '../../../src/engine/verify/other-steps.ts';
import { affects } from '../../../src/engine/verify/select.ts';
import { recordTrust } from '../../../src/engine/verify/trust.ts';
import { createSandbox } from '../../rig/sandbox.ts';

const json = JSON.stringify;
const scripts = (scripts, more = {}) => ({ 'package.json': json({ scripts, ...more }) });
const workspaceOf = (files) => createSandbox(files, { git: false }).workspace();
const workflow = (job: string) => ({
  '.github/workflows/ci.yml': `on: [pull_request]\njobs:\n  test:\n${job.replace(/^/gm, '    ')}\n`,
});

/** Each check as `kind [directory] variables builds => command`. */
const summary = (files) =>
  findChecks(workspaceOf(files)).map(({ kind, guessed, directory, env = {}, prepare = [], command }) =>
    [
      `${kind}${guessed ? '?' : ''}`,
      directory && `[${directory}]`,
      ...Object.entries(env).map((pair) => pair.join('=')),
      ...prepare.map((each) => `${each} =>`),
      command,
    ]
      .filter(Boolean)
      .join(' '),
  );

test.each<[string, object, ...string[]]>([
  [
    'a chain',
    scripts({ test: 'xo && npm run unit && tsd', unit: 'ava', lint: 'xo' }),
    'lint xo',
    'test ava',
    'typecheck tsd',
  ],
  [
    'a folder and variables',
    { ...scripts({ test: 'cd web && export A=1 && cross-env B=2 jest' }), 'web/a.js': '' },
    'test [web] A=1 B=2 jest',
  ],
  ['a shared shell', scripts({ test: '. ./vars && jest' }), 'test . ./vars && jest'],
  ['a build', scripts({ pretest: 'rm -rf dist && tsup', test: 'mocha' }), 'test rm -rf dist => tsup => mocha'],
  [
    'tests that import the build',
    { ...scripts({ build: 'tsup', test: 'mocha' }), '.gitignore': 'dist', 'test/a.js': "require('../dist/a.js')" },
    'test tsup => mocha',
  ],
  ['a compiler that builds', scripts({ build: 'tsc', test: 'jest' }), 'test jest', 'typecheck tsc --noEmit'],
  ['scripts that write', scripts({ lint: 'eslint --fix src && prettier -w src' }), 'lint eslint src', 'format'],
  ['a script that calls itself', scripts({ test: 'npm test && run-p lint:*', 'lint:js': 'xo' }), 'lint xo'],
  [
    'a root that also delegates',
    {
      ...scripts({ test: 'mocha && npm test -ws' }, { workspaces: ['a'] }),
      'a/package.json': json({ scripts: { test: 'ava' } }),
    },
    'test mocha',
    'test [a] ava',
  ],
  [
    'CI, which says what counts',
    {
      ...scripts({ test: 'playwright test', unit: 'jest', lint: 'xo', migrate: 'knex migrate' }),
      ...workflow(
        'env: {TZ: UTC, DATABASE_URL: "pg://db"}\nsteps:\n- run: npm ci\n- run: npm run migrate\n- run: npm run unit -- src\n- run: npm run lint\n  continue-on-error: true',
      ),
    },
    'test TZ=UTC jest src',
  ],
  [
    'CI that cannot be read',
    { ...scripts({ test: 'jest' }), ...workflow('steps:\n- run: npm test -- $SHARD') },
    'test jest',
  ],
  [
    'a makefile',
    {
      Makefile:
        'SRC ?= lib\r\ntest: deps\r\n\t@pytest -v $(SRC) \\\r\n\t  tests\r\ndeps:\r\n\t-pip install .\r\nlint:\r\n\truff check $(SRC)\r\n',
    },
    'test pytest lib tests',
    'lint ruff check lib',
  ],
  [
    'a test file that CI runs',
    {
      'test.py': '#',
      'tox.ini': '[testenv]\ncommands = pytest',
      ...workflow('steps:\n- run: coverage run --source=a test.py'),
    },
    'test coverage run --source=a test.py',
  ],
  ['a script named like a builtin', { 'bin/test': '#', ...workflow('steps:\n- run: bin/test') }, 'test bin/test'],
  ['a makefile that compiles', { Makefile: 'test: t.c\n\t$(CC) $< -o t\n\t./t\n', 't.c': '' }, 'test make -k test'],
  ['a justfile', { justfile: 'dir := "src"\ntest *args:\n  uv run pytest {{dir}} {{args}}\n' }, 'test pytest src'],
  [
    'tox',
    {
      'tox.ini':
        '[testenv]\ncommands = pytest --basetemp={envtmpdir} {posargs:tests}\n[testenv:docs]\ncommands = mypy docs\n[testenv:lint]\ncommands = flake8 src\n',
    },
    'test pytest tests',
    'lint flake8 src',
  ],
  [
    'nox',
    { 'noxfile.py': '@nox.session\ndef tests(session):\n    session.run("pytest", "tests", *session.posargs)\n' },
    'test pytest tests',
  ],
  [
    'pre-commit',
    { '.pre-commit-config.yaml': 'repos:\n- hooks:\n  - {id: ruff, args: [--fix]}\n  - id: black\n  - id: other\n' },
    'lint ruff check .',
    'format black --check .',
  ],
  ['Go', { 'go.mod': '', Makefile: 'lint:\n\ttest -z "$$(gofmt -l .)"\n' }, 'format gofmt -l .', 'test? go test ./...'],
  ['Cargo', { 'Cargo.toml': '' }, 'test? cargo test --workspace'],
  ['Maven', { 'pom.xml': '', ...workflow('steps:\n- run: mvn -B clean deploy') }, 'test mvn -B verify'],
  ['Gradle', { 'build.gradle': '', gradlew: '' }, 'test? ./gradlew test'],
  ['Ruby', { Gemfile: '', '.rspec': '' }, 'test? bundle exec rspec'],
  [
    'Composer',
    { 'composer.json': json({ scripts: { test: ['@stan', 'phpunit'], stan: 'phpstan analyse' } }) },
    'typecheck phpstan analyse',
    'test phpunit',
  ],
  ['.NET', { 'A.sln': '', ...workflow('steps:\n- run: dotnet test --no-build') }, 'test dotnet test'],
  ['Deno', { 'deno.json': json({ tasks: { test: 'deno test -A' } }) }, 'test deno test -A'],
])('finds the checks of %s', (_name, files, ...expected) => {
  expect(summary(files)).toEqual(expected);
});

test('other steps run only after a yes of their own, and the teardown runs after a failure too', async () => {
  const files = { 'migrate.sh': 'echo up', 'run-tests.sh': 'echo ran; exit 3', 'teardown.sh': 'echo down' };
  const workspace = workspaceOf({ ...files, ...scripts({ test: 'sh migrate.sh && sh run-tests.sh; sh teardown.sh' }) });
  const run = ([check]) => {
    const { stdout, status } = spawnSync('sh', ['-c', amidOtherSteps(check.command, check)], {
      cwd: workspace.project.root,
    });
    return `${stdout}${status}`;
  };
  recordTrust(workspace, findChecks(workspace));
  expect(run(impliedApproval(workspace, findChecks(workspace)))).toBe('ran\n3');
  expect(findChecks(workspace)[0].declaredAs).not.toContain('npm test');

  const asked = [];
  const ask = async ({ lines }) => asked.push(lines) && 'r';
  expect(run(await approve(workspace, ask, findChecks(workspace), new AbortController().signal, false))).toBe(
    'up\nran\ndown\n3',
  );
  expect(asked).toEqual([['sh migrate.sh', 'sh teardown.sh']]);
  expect(run(findChecks(workspace))).toBe('up\nran\ndown\n3');
});

test('a check that cannot be parted from another step is not run on an implied yes', () => {
  const workspace = workspaceOf(scripts({ test: 'jest; code=$?; docker compose down; exit $code' }));
  const checks = findChecks(workspace);
  recordTrust(workspace, checks);
  expect(checks[0].unrecognised).toEqual(['docker compose down']);
  expect(impliedApproval(workspace, checks)).toEqual([]);
});

test('CMake configures, builds and tests in one folder outside the project', () => {
  const [{ prepare, command }] = findChecks(workspaceOf({ 'CMakeLists.txt': 'enable_testing()' }));
  const outputs = [...prepare, command].map((each) => /"\$\(dirname .*"/.exec(each)[0]);
  expect([outputs.length, new Set(outputs).size]).toEqual([3, 1]);
});

test('explains where a check came from, what it reads and what it lacks', () => {
  const [check] = findChecks(workspaceOf({ ...scripts({ lint: 'tslint src' }), 'pnpm-lock.yaml': '' }));
  expect(explainCheck(check, ['src/a.ts', 'a.py'], undefined).split('\n')).toEqual([
    'tslint (linter)',
    '  runs     tslint src',
    '  from     package.json scripts.lint',
    '  reads    *.ts',
    '  needs    tslint, which is not installed. Run: pnpm install',
  ]);
});

test('toolchain.toml can say what a built-in check can', () => {
  const table =
    '[web.test]\ncommand = "t"\ndirectory = "web"\nprepare = ["b"]\nin_copy = true\nreads = ["*.ts"]\nenv = { A = "1" }\n';
  const [check] = findChecks(workspaceOf({ '.reckoner/toolchain.toml': table, 'web/a.ts': '' }));
  expect(check).toMatchObject({
    name: 'web test',
    command: 't',
    directory: 'web',
    prepare: ['b'],
    writes: true,
    env: { A: '1' },
  });
  expect(['web/x/a.ts', 'a.ts', 'web/a.py'].map((path) => affects([path], check))).toEqual([true, false, false]);
});

test('a folder counts as built only where a build is declared to write it', () => {
  const { project, env } = workspaceOf({ ...scripts({ build: 'next build' }), 'dist/a': '', 'core/Cargo.toml': '' });
  expect(builtFolders(project.root, env)).toEqual(['.next', 'core/target']);
});

test('no script makes detection fail, or lets an upload into a check that needs no yes', () => {
  const piece = fc.constantFrom(
    'jest',
    'xo',
    'npm test',
    'npm run a',
    'cd x',
    'codecov',
    '&&',
    '||',
    ';',
    '|',
    '(',
    ')',
    '"',
    '$?',
    'A=1',
    '&',
  );
  const sandbox = createSandbox({ 'x/a': '' }, { git: false });
  const text = fc.array(piece, { maxLength: 7 }).map((pieces) => pieces.join(' '));
  const property = fc.property(text, text, (test, a) => {
    sandbox.write(scripts({ test, a }));
    for (const { command, unrecognised } of findChecks(sandbox.workspace())) {
      if (!unrecognised) expect(command.replace(/"[^"]*"?/g, '')).not.toMatch(/(?:^|[;&|] )codecov/);
    }
  });
  fc.assert(property, { seed: 7, numRuns: 150 });
});

test('a step for some versions, a matrix of systems and a constant of the workflow add nothing', () => {
  const job = `env: { OLDEST: old, MODE: strict }
strategy: { matrix: { php: [8.1, 8.2], job: [{ target: arm }, { target: x86 }] } }
steps:
  - { uses: some/setup@v1, with: { version: "\${{ env.OLDEST }}" } }
  - { if: matrix.php >= 8.2, run: "composer exec phpunit -- --exclude-group a", env: { T: "\${{ matrix.job.target }}" } }
  - { if: matrix.php == 8.1, run: "composer exec phpunit -- --exclude-group=a" }`;
  expect(summary({ 'composer.json': '{}', ...workflow(job) })).toEqual(['test MODE=strict phpunit --exclude-group a']);
});

test('what a build appends to its output is a part of that build', () => {
  const files = scripts({ build: 'tsup && cat extra.d.ts >> dist/a.d.ts', test: 'npm run build && tsd' });
  expect(summary(files)).toEqual(['typecheck tsup => cat extra.d.ts >> dist/a.d.ts => tsd']);
});

test('CTest runs with the option that builds the tests, and beside a makefile if CI uses CMake', () => {
  const files = { 'CMakeLists.txt': 'enable_testing()\n', Makefile: 'test:\n\t./demo\n' };
  const job = 'steps:\n  - run: mkdir out && cd out && cmake .. -DENABLE_TESTS=1 -DSKIP_TESTS=ON && make test';
  expect(summary(files)).toEqual(['test ./demo']);
  expect(summary({ ...files, ...workflow(job) })).toEqual([
    'test ./demo',
    expect.stringMatching(/^test\? cmake -S \. -B .*" -DENABLE_TESTS=ON => cmake --build .* => ctest /),
  ]);
});

test("flake8 and pycodestyle keep out of the project's environment, and of what the project excludes", () => {
  const files = { 'tox.ini': '[testenv:lint]\ncommands = flake8\n[flake8]\nextend-exclude = old, gen\n' };
  expect(findChecks(workspaceOf(files))[0].flags).toMatch(/^--extend-exclude='?old,gen,\.venv,/);
  const [{ flags }] = findChecks(workspaceOf({ Makefile: 'lint:\n\tpycodestyle --exclude=docs .\n' }));
  expect(flags).toMatch(/^--exclude='?docs,\.venv,/);
});

test.each([
  ['if(ENABLE_TESTS)', ' -DENABLE_TESTS=ON'],
  ['option(CART_TESTS "" OFF)\noption(CART_NO_TESTS "" OFF)\noption(USE_LATEST "" OFF)', ' -DCART_TESTS=ON'],
  ['if(IS_ROOT AND BUILD_TESTING)', ' -DBUILD_TESTING=ON'],
  ['if(NOT OMIT_TESTS)', ''],
])('CMake lists with %j are configured with %j', (condition, options) => {
  const [{ prepare }] = findChecks(workspaceOf({ 'CMakeLists.txt': `${condition}\nenable_testing()\n` }));
  expect(prepare[0].replace(/.*"/, '')).toBe(options);
});

test('a flag that the project gives is not given again', () => {
  const flags = '--no-fix --output-format json';
  expect(withFlags('ruff check --no-fix src', flags)).toBe('ruff check --no-fix src --output-format json');
  expect(withFlags('ruff check --no-fixes', flags)).toBe(`ruff check --no-fixes ${flags}`);
});

test('declarations are read as their own tools read them: any line ends, any case of an option, an empty variable', () => {
  const [[path, text]] = Object.entries(workflow('env:\n  TZ:\nsteps:\n  - run: npx jest'));
  expect(summary({ [path]: text.replaceAll('\n', '\r') })).toEqual(['test TZ= jest']);
  expect(summary({ 'tox.ini': '[testenv]\rCommands = pytest unit\r' })).toEqual(['test pytest unit']);
});

const numbered = (length, each) => Array.from({ length }, (_, at) => each(at));

test.each([
  [
    'package.json scripts.s',
    scripts({
      test: 'npm run s0',
      ...Object.fromEntries(numbered(10, (at) => [`s${at}`, `npm run s${at + 1} -- ${'a'.repeat(50_000)};`.repeat(6)])),
    }),
  ],
  ['make test', { Makefile: `test: t0\n${numbered(20_000, (at) => `t${at}: t${at + 1}\n`).join('')}` }],
  ['Makefile', { Makefile: `test:\n\tctest\n${'a.o: a.c\n'.repeat(600_000)}` }],
  ['.github/workflows/ci.yml', workflow(`# ${'x'.repeat(5_000_000)}`)],
  ['.github/workflows/ci.yml', workflow('steps: &all\n  - run: npm test\n    env: { A: *all }')],
])('declarations that are too large, too deep or circular are refused by name: %s', (origin, files) => {
  const workspace = workspaceOf(files);
  expect(() => findChecks(workspace)).toThrow(`The checks could not be read from ${origin}`);
  expect(() => findChecks(workspace)).toThrow('List them in .reckoner/toolchain.toml.');
  expect(summary({ ...files, '.reckoner/toolchain.toml': '[all]\ntest = "npm test"' })).toEqual(['test npm test']);
});

test('a makefile that is too large to read still counts as what a listed check runs', () => {
  const definitions = ['ctest', 'true'].map((recipe) => {
    const Makefile = `test:\n\t${recipe}\n#${'x'.repeat(5_000_000)}`;
    return findChecks(workspaceOf({ Makefile, '.reckoner/toolchain.toml': '[c]\ntest = "make test"' }))[0].definition;
  });
  expect(definitions[0]).not.toBe(definitions[1]);
});
