import { expect, test } from 'vitest';
import { CHECKED_LANGUAGES } from '../../../src/engine/languages/registry.ts';
import { indexSources } from '../../../src/engine/verify/source-index.ts';
import { findUnloaded } from '../../../src/engine/verify/unloaded.ts';
import { isDecided } from '../../../src/engine/verify/verdict.ts';
import { openSession } from '../../rig/checked.ts';
import { createSandbox } from '../../rig/sandbox.ts';

/** The sources among `files` that the suite does not load. */
function unloaded(language, files, command = 'run') {
  const { checking } = CHECKED_LANGUAGES.find(({ name }) => name === language);
  const sources = Object.keys(files).filter((path) => checking.source.test(path));
  const check = { name: 'test', kind: 'test', command };
  const { root } = createSandbox(files, { git: false });
  const project = { root, indexFor: (loading) => indexSources(root, Object.keys(files), loading) };
  return findUnloaded(sources, check, checking, checking.loading, project);
}

test('a change passes only if a test loads each changed source, new or old', async () => {
  const sandbox = createSandbox({
    'package.json': '{ "scripts": { "test": "node --test" } }',
    'lib/cart.js': "module.exports = require('./price');",
    'lib/price.js': 'module.exports = 1;',
    'scripts/deploy.js': "require('../lib/cart');",
    'cart.test.js': "require('node:test')('cart', () => require('./lib/cart'));",
  });
  const { turn } = openSession(sandbox);
  expect((await turn({ 'lib/price.js': 'module.exports = 2;', 'eslint.config.js': '' })).status).toBe('passed');
  expect((await turn({ 'bin/ship': '#!/bin/sh\nnonsense(' })).verdict.note).toBe('no test or compiler reads bin/ship');
  const both = await turn({ 'a.js': '', 'b.js': '' });
  expect(both.verdict.note).toBe('no test or compiler reads a.js, b.js');
  for (const file of ['scripts/deploy.js', 'lib/tax.js']) {
    const { verdict } = await turn({ [file]: 'nonsense(', 'lib/price.js': `// ${file.length}` });
    expect(verdict).toMatchObject({ status: 'unchecked', note: `no test or compiler reads ${file}` });
  }
  expect((await turn({ 'lib/tax.js': '', 'lib/price.js': "require('./tax');" })).status).toBe('passed');
});

test('JavaScript is followed through packages, aliases, spawned scripts and listed folders', async () => {
  const files = {
    'package.json':
      '{ "name": "shop", "dependencies": { "left": "1" }, "exports": { ".": "./lib/main.js" }, "scripts": { "ship": "node tools/ship.js" } }',
    'test/a.js': `import 'shop'; import '@/ui/Cart.vue'; import 'shop/money/round.js'; import 'left/unused'; import 'url'; get('/unused'); exec('node tools/seed.js --all');`,
    'lib/main.js': `export * from './util';
      for (const name of readdirSync(join(__dirname, 'rules'))) require(join(__dirname, 'rules', name));
      export const plugin = (name) => require(name);`,
    'lib/util/index.js': '',
    'lib/rules/tax.js': '',
    'lib/unused.js': '',
    'lib/url.js': '',
    'src/ui/Cart.vue': "<script>import { useCart } from './use-cart'</script>",
    'src/ui/use-cart.ts': '',
    'src/money/round.ts': '',
    'examples/round.js': '',
    'examples/util/index.js': '',
    'tools/seed.js': '',
    'tools/ship.js': '',
    'checks/odd-name.js': "describe('x', () => {\n  it('works', () => require('../lib/late'));\n});",
    'lib/late.js': '',
  };
  expect(await unloaded('typescript', files)).toEqual([
    'lib/unused.js',
    'lib/url.js',
    'examples/round.js',
    'examples/util/index.js',
    'tools/ship.js',
  ]);
  expect(await unloaded('typescript', files, 'playwright test')).toEqual([]);
});

test('types are no evidence unless the runner checks them', async () => {
  const files = {
    'a.test.ts': "import type {\n  Bank,\n} from './bank';\nimport { Item } from './item';\nimport './cart';",
    'bank.ts': 'export class Bank {}',
    'item.ts': "/*\nAn item.\n*/\r\nimport { Id } from './id';\r\nexport interface Item {\r\n  id: Id;\r\n}\r\n",
    'cart.ts': "export type Cart = string[];\nexport * from './tax';\nimport './start';",
    'cart.d.ts': 'export function total(): number;',
    'tax.ts': 'export type Rate = number;\nexport const enum Kind {}',
    'start.ts': 'type Options = {};\nstart({\n});',
  };
  expect(await unloaded('typescript', files, 'vitest run')).toEqual(['bank.ts', 'item.ts', 'cart.d.ts']);
  expect(await unloaded('typescript', files, 'vitest run --typecheck')).toEqual([]);
  const compiled = { ...files, 'package.json': '{ "devDependencies": { "ts-jest": "29" } }' };
  expect(await unloaded('typescript', compiled, 'jest')).toEqual([]);
});

test('a helper of the tests has to be loaded too, and only then leads on', async () => {
  const files = {
    'package.json': '{ "jest": { "setupFiles": ["<rootDir>/test/helpers/clock.js"] } }',
    'test/utils.test.js': "require('./helpers/used'); rules.run()",
    'test/helpers/used.js': '',
    'test/helpers/clock.js': "require('../../lib/time')",
    'test/helpers/spare.js': "require('../../lib/spare')",
    'test/fixtures/app/utils.js': '',
    'lib/time.js': '',
    'lib/spare.js': '',
  };
  expect(await unloaded('typescript', files, 'jest')).toEqual(['test/helpers/spare.js', 'lib/spare.js']);
  expect(await unloaded('typescript', files, 'node --test')).toEqual([]);
  const python = {
    'tests/test_a.py': 'from .helpers import db',
    'tests/helpers/__init__.py': '',
    'tests/helpers/db.py': '',
    'tests/fakes.py': '',
    'tests/data/utils.py': '',
  };
  expect(await unloaded('python', python)).toEqual(['tests/fakes.py']);
});

test('a listing opens only the folder that its whole path names, and none if it picks data', async () => {
  const files = {
    'test/a.js': `const folder = path.join(__dirname, '..', 'lib', 'rules');
      for (const name of readdirSync(folder)) require(path.join(folder, name));
      for (const each of ['left', 'right']) readdirSync(each);
      const words = (code) => require(\`../locales/\${code}.json\`);`,
    'lib/rules/tax.js': '',
    'lib/spare.js': '',
    'left/a.js': '',
    'right/b.js': '',
    'locales/build.js': '',
  };
  expect(await unloaded('typescript', files)).toEqual(['lib/spare.js', 'locales/build.js']);
  const python = {
    'tests/test_a.py': `for path in (ROOT / "docs" / "examples").glob("*.py"): run([sys.executable, path])
pages = Path("site").glob("*.md")`,
    'docs/examples/one.py': '',
    'docs/make.py': '',
    'site/build.py': '',
  };
  expect(await unloaded('python', python)).toEqual(['docs/make.py', 'site/build.py']);
});

test('what the command names is loaded, also by a glob or through a shell script', async () => {
  const files = { 'all.sh': 'node a.js; node --check src/*.js', 'a.js': '', 'src/b.js': '', 'c.js': '' };
  expect(await unloaded('typescript', files, 'sh all.sh')).toEqual(['c.js']);
});

test('Python is followed through packages, strings, doctests and what Django loads by its place', async () => {
  const files = {
    'pytest.ini': '[pytest]\nDJANGO_SETTINGS_MODULE = site.settings\n',
    'site/settings.py':
      "INSTALLED_APPS = ['shop']\nROOT_URLCONF = 'site.urls'\nWSGI_APPLICATION = 'site.wsgi.app'\nfrom django import utils\nload('.env')",
    'site/urls.py': '',
    'site/wsgi.py': '',
    'shop/models.py': '',
    'shop/migrations/0001_initial.py': '',
    'shop/utils.py': '',
    'shop/management/commands/remind.py': '',
    'migrations/env.py': '',
    'tests/check_b.py': 'def test_b(): pass',
    'tests/sample.py': '',
    'tests/test_a.py':
      "from money.cents import (\n  whole,\n)\npatch('money.bank.Account.pay')\nrun([sys.executable, '-m', 'money'])",
    'src/money/__init__.py': 'for found in pkgutil.iter_modules(["src/money/plugins"]): pass',
    'src/money/__main__.py': '',
    'src/money/plugins/euro.py': '',
    'src/money/cents.py': 'def whole():\n    from . import rounding',
    'src/money/rounding.py': '',
    'src/money/bank.py': '',
    'src/money/shown.py': 'def f():\n    """\n    >>> f()\n    """',
    'src/money/spare.py': '',
    'setup.py': '',
    'docs/conf.py': '',
  };
  expect(await unloaded('python', files)).toEqual([
    'site/wsgi.py',
    'shop/utils.py',
    'shop/management/commands/remind.py',
    'migrations/env.py',
    'tests/check_b.py',
    'src/money/spare.py',
  ]);
});

test('Ruby and PHP are followed through the names of classes too', async () => {
  const ruby = {
    'spec/a_spec.rb': "require 'shop'\nShop::HTTPClient.new",
    'spec/spec_helper.rb': "ROOT.glob('spec/support/**/*.rb').each do |file|\n  require file\nend",
    'spec/support/clock.rb': '',
    'lib/shop.rb': '',
    'lib/shop/http_client.rb': '',
    'lib/shop/spare.rb': '',
  };
  expect(await unloaded('ruby', ruby)).toEqual(['lib/shop/spare.rb']);
  const php = {
    'composer.json': '{ "autoload": { "files": ["src/functions.php"] } }',
    'tests/CartTest.php': 'use Shop\\Cart;',
    'src/Cart.php': "class Cart extends Basket { const HEADER = 'Spare-Parts'; } // Spare",
    'src/Basket.php': '',
    'src/functions.php': '',
    'src/Spare.php': '',
  };
  expect(await unloaded('php', php)).toEqual(['src/Spare.php']);
});

test('a fix that also adds a script still clears its failures', async () => {
  const sandbox = createSandbox({
    'package.json': '{ "scripts": { "test": "node --test" } }',
    'one.js': 'module.exports = 1;',
    'one.test.js': "require('node:test')('one', () => require('node:assert').equal(require('./one'), 1));",
  });
  const { session, start, round } = openSession(sandbox);
  await start();
  expect((await round({ 'one.js': "module.exports = 'one';" })).status).toBe('failed');
  const { verdict } = await round({ 'one.js': "module.exports = Number('1');", 'show.js': '' });
  expect([verdict.status, isDecided(verdict), session.checking.outstanding()]).toEqual(['unchecked', true, []]);
});

test('a new test that the runner leaves out is no pass', async () => {
  const testOf = (title) => `const test = require('node:test');\ntest('${title}', () => {});\n`;
  const sandbox = createSandbox({
    'package.json': '{ "scripts": { "test": "node --test test/unit/*.js" } }',
    'test/unit/a.test.js': testOf('adds'),
  });
  const { turn } = openSession(sandbox);
  expect((await turn({ 'test/unit/b.test.js': testOf('takes away') })).status).toBe('passed');
  const { verdict } = await turn({ 'test/other/c.test.js': testOf('divides') });
  expect(verdict).toMatchObject({ status: 'unchecked', note: 'no test or compiler reads test/other/c.test.js' });
});
