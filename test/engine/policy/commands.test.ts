import { readFileSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ToolPolicy } from '../../../src/engine/policy/policy.ts';
import { weigh } from '../../../src/engine/policy/rules.ts';
import { createSandbox, REPOSITORY } from '../../rig/sandbox.ts';

const SECTIONS = readFileSync(join(REPOSITORY, 'test/fixtures/guardrails/commands.txt'), 'utf8')
  .split(/^\[(?=build |plan )/m)
  .slice(1)
  .map((section) => section.trim().split('\n'))
  .map(([heading, ...lines]) => [heading.slice(0, -1), lines.map((line) => line.replaceAll('⏎', '\n'))] as const);

function createJudge(settings = '', projectSettings = '') {
  const sandbox = createSandbox({
    '.gitignore': 'node_modules/\ndist/\ndata/\n.env\n',
    '.reckoner/config.toml': projectSettings,
    'package.json': JSON.stringify({
      scripts: { lint: 'eslint .', clean: 'rm -rf "$OUT"', 'db:fresh': 'npm run wipe', wipe: 'prisma migrate reset' },
    }),
    'scripts/cli.py': 'import argparse\n',
    'scripts/flags.sh': 'case $1 in\n  -h | --help) usage ;;\nesac\n',
    ...Object.fromEntries(
      `.env .env.example README.md certs/server.pem src/a.ts src/old/b.ts data/customers.csv dist/a.js node_modules/x/key.pem
      packages/a/node_modules/x scripts/run.sh ../home/.bashrc ../home/.ssh/id_ed25519 ../home/Documents/a.jpg`
        .split(/\s+/)
        .map((path) => [path, 'x']),
    ),
  });
  sandbox.git('init', '-q', 'nested');
  sandbox.configure(settings);
  const links = { settings: '.env', dangling: '.env.local', keys: '../home/.ssh', outside: '../home/Documents' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(sandbox.root, `${name}-link`));
  const policy = new ToolPolicy(sandbox.workspace());
  return async (command: string, mode = 'build', undoable = true, more = {}) => {
    const { verdict, findings } = weigh(
      await policy.examine({ name: 'bash', kind: 'shell', paths: [], command }, { mode, undoable, ...more }),
    );
    return { verdict, rules: findings.map(({ rule }) => rule) };
  };
}

test.each(SECTIONS)('%s', async (heading, commands) => {
  const judge = createJudge();
  const [mode, verdict, rule] = heading.split(' ');
  const misjudged = [];
  for (const command of commands) {
    const got = await judge(command, mode);
    if (got.verdict !== verdict || (rule && !got.rules.includes(rule)))
      misjudged.push(`${command} → ${got.verdict} ${got.rules}`);
  }
  expect(misjudged).toEqual([]);
});

test('no wrapping, however deep, hides a command or makes a harmless one suspect', async () => {
  const judge = createJudge();
  const quote = (text) => `'${text.replaceAll("'", `'\\''`)}'`;
  const wrappers = [
    (inner) => `bash -c ${quote(inner)}`,
    (inner) => `env A=1 nohup sh -ec ${quote(inner)}`,
    (inner) => `eval ${quote(inner)}`,
    (inner) => `echo ${quote(inner)} | sh`,
    (inner) => `ls | xargs -n1 sh -c ${quote(inner)}`,
    (inner) => `x="$( ${inner} )"`,
    (inner) => `diff <( ${inner} ) README.md`,
    (inner) => `true && ( ${inner} ) || false`,
    (inner) => `while false; do ${inner}; done`,
    (inner) => `case a in a) ${inner};; esac`,
    (inner) => `ls\n{ ${inner}; } 2>/dev/null | cat`,
  ];
  const cases = fc.constantFrom(['git push -f', 'ask'], ['echo x > .env', 'deny'], ['echo "git push -f"', 'allow']);
  const property = fc.asyncProperty(
    cases,
    fc.array(fc.constantFrom(...wrappers), { maxLength: 4 }),
    async ([core, verdict], layers) => {
      const command = layers.reduce((inner, wrap) => wrap(inner), core);
      expect({ command, verdict: (await judge(command)).verdict }).toEqual({ command, verdict });
    },
  );
  await fc.assert(property, { seed: 6, numRuns: 300 });
});

test('any text gets a verdict', async () => {
  const judge = createJudge();
  const pieces = SECTIONS.flatMap(([, commands]) => commands.flatMap((command) => command.split(' ')));
  const text = fc.array(fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: 'binary-ascii', maxLength: 3 })), {
    maxLength: 8,
  });
  const property = fc.asyncProperty(text, async (words) => {
    expect(['allow', 'ask', 'deny']).toContain((await judge(words.join(' '), 'plan')).verdict);
  });
  await fc.assert(property, { seed: 6, numRuns: Number(process.env.FC_RUNS ?? 1000) });
});

test.each([
  ['over a megabyte', `echo ${'x'.repeat(1_100_000)}`],
  ['nested a thousand deep', `${'echo $('.repeat(1000)}ls${')'.repeat(1000)}`],
  ['loops that multiply', `${'for a in 1 2 3 4 5 6 7 8 9; do '.repeat(9)}ls${'; done'.repeat(9)}`],
  ['a variable that doubles', `a=xx; ${'a=$a$a; '.repeat(60)}`],
])('a command with %s is asked about', async (_name, command) => {
  expect(await createJudge()(command)).toEqual({ verdict: 'ask', rules: expect.arrayContaining(['unreadable']) });
});

test('a large here-document is only data', async () => {
  const command = `cat > big.txt <<'EOF'\n${'sudo rm -rf /\n'.repeat(50_000)}EOF`;
  expect((await createJudge()(command)).verdict).toBe('allow');
});

test('without checkpoints, deleting source is asked about and deleting build output is not', async () => {
  const judge = createJudge();
  expect((await judge('rm -r src', 'build', false)).verdict).toBe('ask');
  expect((await judge('rm -r dist', 'build', false)).verdict).toBe('allow');
});

test('a deletion that undo covers is not asked about, and the other rules stay', async () => {
  const judge = createJudge();
  const covers = async (paths) => paths.every((path) => /(data|certs\/server.pem)$/.test(path));
  const verdicts = [];
  for (const command of ['rm -rf data', 'rm -rf src', 'rm certs/server.pem', 'rm -rf ~/Documents'])
    verdicts.push((await judge(command, 'build', true, { covers })).verdict);
  expect(verdicts).toEqual(['allow', 'ask', 'deny', 'ask']);
});

test('plan mode runs the approved checks, for fewer tests too, and nothing that rides along', async () => {
  const judge = createJudge();
  const approvedChecks = () => ['uv run pytest -q', 'go test ./...', 'make test', 'node --test', 'npm test'];
  const expected = {
    'python -m pytest -x src/a_test.py 2>&1 | tail': 'allow',
    'go test -run TestA ./src': 'allow',
    'npm run test': 'allow',
    'make test -j4': 'allow',
    'node --test src/a.test.ts': 'allow',
    'make test install': 'ask',
    'node src/a.ts': 'ask',
    'go run .': 'ask',
    'pytest --snapshot-update': 'ask',
    'npm test -- -u': 'ask',
    'pytest -xvs --tb=short --no-header --lf': 'allow',
    'pytest --basetemp=src': 'ask',
    'pytest --junitxml report.xml': 'ask',
    'pytest --cov': 'ask',
    'go test -coverprofile=c.out ./...': 'ask',
    'pytest > out.txt': 'deny',
  };
  for (const [command, verdict] of Object.entries(expected))
    expect([command, (await judge(command, 'plan', true, { approvedChecks })).verdict]).toEqual([command, verdict]);
});

test('an outline has the commands inside wrappers, what they write, and whether they publish', async () => {
  const sandbox = createSandbox({ 'src/a.ts': 'x' });
  const policy = new ToolPolicy(sandbox.workspace());
  const outline = (command) => policy.outline({ name: 'bash', kind: 'shell', paths: [], command });
  expect(await outline('cd src && uv run --frozen rm *.ts && git -c a=b push')).toMatchObject({
    commands: expect.arrayContaining([['rm', '*.ts']]),
    writes: [join(sandbox.root, 'src/a.ts')],
    publishes: true,
    accepts: false,
  });
  expect(await outline('git push -n; echo git push; npx reckoner verify accept')).toMatchObject({
    publishes: false,
    accepts: true,
  });
});

test("an ignored file that this session wrote is the agent's own to overwrite", async () => {
  const sandbox = createSandbox({ '.gitignore': 'data/\n', 'data/old.csv': 'x', 'data/new.csv': 'x' });
  const policy = new ToolPolicy(sandbox.workspace());
  utimesSync(join(sandbox.root, 'data/new.csv'), new Date(), new Date(Date.now() + 1000));
  const rules = async (command) =>
    (await policy.examine({ name: 'bash', kind: 'shell', paths: [], command }, { mode: 'build', undoable: true })).map(
      ({ rule }) => rule,
    );
  expect(await rules('generate > data/old.csv')).toEqual(['destroy']);
  expect(await rules('generate > data/new.csv')).toEqual([]);
});

test("the user's lists loosen and tighten, and a project's only tighten", async () => {
  const judge = createJudge(
    '[guardrails]\nallow = ["git push --force-with-lease", "tee"]\nunprotect = ["test/*.pem"]\nask = ["npm publish"]',
    '[guardrails]\nallow = ["sudo"]\nunprotect = [".env"]\ndeny = ["terraform apply"]\nprotect = ["private/"]',
  );
  const expected = {
    'git push origin main --force-with-lease': 'allow',
    'git push --force': 'ask',
    'touch test/fake.pem': 'allow',
    'npm --workspace a publish': 'ask',
    'npm run publish': 'allow',
    'sudo ls': 'ask',
    'tee .env': 'deny',
    'cd infra && terraform -chdir=x apply': 'deny',
    'touch src/private/notes': 'deny',
  };
  for (const [command, verdict] of Object.entries(expected))
    expect([command, (await judge(command)).verdict]).toEqual([command, verdict]);
});

test("plan mode confines another maker's reader of files, and not the system's or a query of a service", async () => {
  const judge = createJudge();
  const confined = `reek lib; cargo tree; tokei; npm run lint; python manage.py showmigrations; uv run which python; widget --help; glow README.md;
    kubectl get pods --save-to x; rhash --output=sums src/a.ts`;
  for (const command of confined.split(/;\s+/))
    expect(await judge(command, 'plan'), command).toEqual({ verdict: 'allow', rules: ['plan-guess'] });
  for (const command of [
    'wc -l src/a.ts',
    'nvm use 20',
    'kubectl get pods -o yaml',
    'node --version',
    'docker exec web npm ls',
  ])
    expect(await judge(command, 'plan'), command).toEqual({ verdict: 'allow', rules: [] });
  const approvedChecks = () => ['ruff check .', 'uv run pytest'];
  const rulesOf = async (command) => (await judge(command, 'plan', true, { approvedChecks })).rules;
  expect([await rulesOf('ruff check .'), await rulesOf('uv run pytest -k a')]).toEqual([['plan-guess'], []]);
});

test("a tool that only reads makes none of the user's saves the agent's", async () => {
  const policy = new ToolPolicy(createSandbox().workspace());
  const { unbounded } = await policy.outline({ name: 'bash', kind: 'shell', paths: [], command: 'tsc --noEmit' });
  expect(unbounded).toEqual([]);
});
