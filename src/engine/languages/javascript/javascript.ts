import { basename } from 'node:path';
import type { Language } from '../language.ts';
import { parseAvaText } from './ava.ts';
import { detection } from './checks.ts';
import { loading } from './loading.ts';
import { installScripts, linkPackages } from './packages.ts';
import { syntax } from './syntax.ts';

const NPM_CI = 'npm ci --prefer-offline --no-audit --no-fund';

/** `only` skips all the other tests. */
const SKIPS = [
  /^(?:await )?(?:(?:it|test|describe|suite|context)(?:\.\w+)*\.(?:skip|skipIf|runIf|todo|only|fails|failing|fixme)\b|[xf](?:it|test|describe)\()/,
  /^(?:await |t\.)?(?:it|test|describe|suite)\(.*[{,] ?(?:skip|todo|only): ?(?!false| )/,
  /(?:^|[{;)] ?|return )(?:t|ctx|context|this)\.(?:skip|todo)\(/,
];

export const javascript: Language = {
  name: 'typescript',
  aliases: ['javascript'],
  folders: {
    packages: ['node_modules'],
    vendored: ['.yarn', '.pnpm-store'],
    toolState: ['.vite*', '.turbo', '.nx'],
    byProducts: ['.nyc_output'],
    rebuilt: [
      ...['playwright-report', 'storybook-static', '.next', '.nuxt', '.output', '.parcel-cache', '.svelte-kit'],
      ...['.astro', '.angular', '.expo', '*.tsbuildinfo'],
    ],
  },
  programFolders: ['node_modules/.bin'],
  setup: {
    'pnpm-lock.yaml': 'pnpm install --frozen-lockfile',
    'bun.lock': 'bun install --frozen-lockfile',
    'bun.lockb': 'bun install --frozen-lockfile',
    '.yarnrc.yml': 'yarn install --immutable',
    'yarn.lock': 'yarn install --frozen-lockfile',
    'package-lock.json': NPM_CI,
    'npm-shrinkwrap.json': NPM_CI,
  },
  movablePackages: {
    isFolder: (path) => basename(path) === 'node_modules',
    afterCopy: installScripts,
    manifest: /^package\.json$/,
    companions: /^\.yarn\/install-state\.gz$/,
    holdsPaths: /\/(?:\.bin\/[^/]+|\.modules\.yaml|\.pnpm-workspace-state[^/]*\.json)$/,
    unshared: { npm_config_package_import_method: 'clone-or-copy', pnpm_config_package_import_method: 'clone-or-copy' },
  },
  homeCaches: [
    ['.npm', '.'],
    ['.local/share/pnpm/store', 'pnpm-lock.yaml'],
    ['Library/pnpm/store'],
    ['.yarn/berry', 'yarn.lock'],
    ['.bun/install/cache', 'bun.lock'],
  ],
  lendPackages: (loan) => (basename(loan.from) === 'node_modules' ? linkPackages(loan) : undefined),
  checking: {
    source: /\.(?:[cm]?[jt]sx?|vue|svelte|astro)$/,
    handWritten: /(?<!\.d|\.min)\.[cm]?[jt]sx?$/,
    manifest: /^(?:package|tsconfig|deno)\.jsonc?$/,
    settingsFile:
      /[jt]sconfig[^/]*\.json|biome\.jsonc?|\.eslintrc[^/]*|\.mocharc[^/]*|(?:eslint|vite|vitest|jest)\.config\.\w+|\.(?:eslint|prettier)ignore/,
    requirements: { 'package.json': ['dependencies', 'devDependencies', 'overrides', 'resolutions'] },
    byProductFile: /\.(?:tsbuildinfo|(?:eslint|stylelint|cspell)cache)$/,
    detection,
    environment: ({ copy }) =>
      copy ? { npm_config_verify_deps_before_run: 'false', pnpm_config_verify_deps_before_run: 'false' } : {},
    loading,
    ownLauncher: /^(?:npx|bunx|(?:npm|pnpm|yarn) exec(?: --)?) +/,
    readText: parseAvaText,
    tests: {
      file: /(?:[._-](?:test|spec)|(?:^|\/)(?:tests?|__tests__)\/.*)\.[cm]?[jt]sx?$|(?:^|\/)test\.[cm]?js$/,
      support:
        /(?:^|\/)(?:(?:jest|vitest|mocha|tests?)[.-](?:setup|utils|helpers?)|setup-?[tT]ests?|testUtils)\.\w+$|\.test-d\.ts$/,
      imports: /^(?:import\s[^'";]*['"][^'"\n]+['"].*|(?:const|let|var) (?:\w+|\{[^}]*\}) = require\(.*)/,
      reachesOthers:
        /^(?:(?:require\(.*\)|\w+)(?:\.\w+|\[.*\])+ *=[^=]|(?:before|after)(?:Each)?\(|process\.|Object\.(?:assign|define))/,
      detection:
        /NODE_ENV *===? *['"]test|\b(?:JEST_WORKER_ID|NODE_TEST_CONTEXT|env\.VITEST)\b|typeof (?:global\.)?(?:it|describe|jest)\b/,
      declaration: /^(?:await |t\.)?[xf]?(?:it|test|specify)\b|^['"`]/,
      marker: /^(?:it|test)(?:\.\w+)*\(/,
      skip: new RegExp(SKIPS.map(({ source }) => source).join('|')),
    },
    suppression: {
      line: /(?:\/\/|\/\*) ?(?:@ts-(?:ignore|expect-error|nocheck)|eslint-disable|(?:biome|prettier|deno-lint)-ignore|oxlint-disable|(?:istanbul|[cv]8) ignore|eslint [\w@/-]+: ?["']?(?:off|0))/,
      settings:
        /(?:^|\/)(?:\.(?:nyc|c8|tap|npm|oxlint|xo-config)rc[^/]*|(?:ava|nyc|xo|playwright|cypress|karma|jasmine)\.conf(?:ig)?\.\w+|vitest\.\w+\.\w+|bunfig\.toml|\.env\.test)$/,
      manifest: {
        name: 'package.json',
        keys: ['jest', 'mocha', 'ava', 'tap', 'c8', 'nyc', 'xo', 'tsd', 'standard', 'eslintConfig', 'eslintIgnore'],
      },
    },
  },
  syntax,
};
