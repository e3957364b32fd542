import { posix } from 'node:path';
import { shellQuote } from '../../platform/text.ts';
import { readOnly } from '../definition.ts';
import type { Folder } from '../folder.ts';
import { type Call, type Detection, type Form, formatter, type Guess, type Launcher, type Tool } from '../tool.ts';
import { builtFolders, neededBuilds } from './builds.ts';
import { denoTasks, packageManager, packageScripts } from './scripts.ts';
import { TEST_RUNNERS } from './test-runners.ts';
import { workspaceMembers } from './workspaces.ts';

const READS = String.raw`\.(?:[cm]?[jt]sx?|vue|svelte|astro|jsonc?|ya?ml|lockb?|css)$|(?:^|/)\.\w+$`;
const ANY_FILE = '';

interface TsConfig {
  readonly extends: string | string[];
  readonly files: string[];
  readonly include: string[];
  readonly references: { readonly path?: string }[];
  readonly compilerOptions: Record<string, unknown>;
}

const MAX_EXTENDS = 5;

/** A project's settings, with the options of the files in the repository that it extends. */
function configAt(folder: Folder, path: string, depth = 0): Partial<TsConfig> {
  const file = path.endsWith('.json') ? path : posix.join(path, 'tsconfig.json');
  const config = folder.json<TsConfig>(file);
  const bases = depth < MAX_EXTENDS ? [config.extends ?? []].flat().map(String) : [];
  const inherited = bases.map(
    (base) =>
      configAt(folder, posix.join(posix.dirname(file), base.replace(/(?:\.json)?$/, '.json')), depth + 1)
        .compilerOptions,
  );
  return { ...config, compilerOptions: Object.assign({}, ...inherited, config.compilerOptions) };
}

/** The compiler checks without writing wherever it can. A build of several projects has to write, for the next to read. */
function tsc({ text, line, folder }: Call): Form | undefined {
  if (/ (?:--clean|--init|--version|-v)\b/.test(line)) return undefined;
  const command = text.replace(/ (?:--watch|-w|--pretty(?: true)?)(?= |$)/g, '');
  const project = / (?:-p|--project|-b|--build) ([^-]\S*)/.exec(line)?.[1] ?? '.';
  const { compilerOptions: options = {}, references } = configAt(folder, project);
  const silent = /noEmit(?! false|On)/.test(command) || options.noEmit === true;
  const flags = '--pretty false';
  if (/ (?:-b|--build)\b/.test(line)) {
    const parts = [references ?? []].flat().map((each) => configAt(folder, String(each?.path)));
    const writes = parts.length > 0 ? parts.some((each) => each.compilerOptions?.noEmit !== true) : !silent;
    return { command, flags, writes, emits: writes };
  }
  if (!silent && (options.emitDeclarationOnly || /emitDeclarationOnly|noEmit false/.test(line))) {
    return { command, flags, writes: true, emits: true };
  }
  const cache = /incremental|tsBuildInfo/.test(command)
    ? ''
    : ' --incremental --tsBuildInfoFile "$RECKONER_CACHE.tsbuildinfo"';
  return { command: silent ? command : `${command} --noEmit`, flags: flags + cache, emits: !silent };
}

function eslint({ text, folder }: Call): Form {
  const command = readOnly(text).replace(/ (?:--format|-f|--output-file|-o)[= ]\S+/g, '');
  const takesAnyFile = /^eslint(?: \.)?$/.test(command) && folder.has(/^eslint\.config\./);
  return {
    command,
    flags: '--format json --output-file "$RECKONER_REPORT"',
    narrow: takesAnyFile ? { command: 'eslint "$@"', takes: 'files', accepts: String.raw`\.[cm]?[jt]sx?$` } : undefined,
    reads: `${READS}|\\.mdx?$`,
  };
}

function biome({ text, line }: Call): Form {
  const command = readOnly(text);
  const start = line.startsWith('biome format') ? 'biome format --write' : 'biome check --write --linter-enabled=false';
  // Options that choose no files, or that `check` and `format` do not take.
  const scope = command.replace(
    /^\S+ \S+| --(?:error-on-warnings|(?:reporter|max-diagnostics|diagnostic-level)[= ]\S+|(?:linter-enabled|no-errors-on-unmatched|files-ignore-unknown)\S*)/g,
    '',
  );
  const write = `${start} --no-errors-on-unmatched --files-ignore-unknown=true${/^(?: \.)?$/.test(scope) ? ' "$@"' : scope}`;
  return {
    name: 'biome',
    ...(line.startsWith('biome format') && { kind: 'format' }),
    command,
    flags: / --(?:reporter|max-diagnostics)/.test(line) ? undefined : '--reporter=github --max-diagnostics=none',
    write: line.startsWith('biome lint') ? undefined : write,
  };
}

function prettier({ text }: Call): Form {
  const rest = text.replace(/^\S+| (?:--check|-c|--write|-w|--list-different|-l|--log-?level[= ]\w+)(?= |$)/g, '');
  const list = 'prettier --list-different';
  if (rest !== ' .') return { ...formatter(list + rest, `prettier --write${rest}`), reads: ANY_FILE };
  return {
    ...formatter(list + rest, 'prettier --write --ignore-unknown "$@"'),
    narrow: { command: `${list} --ignore-unknown "$@"`, takes: 'files', accepts: '.' },
    reads: ANY_FILE,
  };
}

const TOOLS: readonly Tool[] = [
  ...TEST_RUNNERS,
  { match: /^(?:tsc|vue-tsc|tsgo)/, kind: 'typecheck', form: tsc },
  {
    match: /^(?:tsd|tstyche|svelte-check|flow(?: check)?|astro check|nux[it] typecheck|deno check)/,
    kind: 'typecheck',
  },
  { match: /^eslint/, kind: 'lint', form: eslint },
  { match: /^biome (?:check|lint|ci|format)/, kind: 'lint', form: biome },
  {
    match: /^oxlint/,
    kind: 'lint',
    form: ({ line }) => ({ flags: / (?:-f|--format)\b/.test(line) ? undefined : '--format unix' }),
  },
  { match: /^(?:xo|(?:semi|ts-)?standard|tslint|jshint|knip|(?:next|deno|ng|gts) lint|gts check)/, kind: 'lint' },
  { match: /^(?:stylelint|markdownlint(?:-cli2)?|cspell)/, kind: 'lint', form: () => ({ reads: ANY_FILE }) },
  { match: /^prettier/, kind: 'format', form: prettier },
  {
    match: /^(?:deno fmt|oxfmt|dprint check)/,
    kind: 'format',
    form: ({ text }) => ({ command: text.includes('check') ? text : `${text} --check`, reads: ANY_FILE }),
  },
  { match: /^(?:nyc|c8) (?:check-coverage|report .*--check-coverage)/, kind: 'report' },
  {
    match:
      /^(?:tsup|tsdown|unbuild|obuild|rollup|esbuild|webpack|babel|swc|microbundle|tshy|rimraf|del-cli|shx|(?:vite|next|nux[it]|astro|parcel|bun|ng) build|svelte-kit sync|nux[it] prepare|next typegen|prisma generate)/,
    kind: 'build',
  },
  {
    match: /^(?:(?:npm|pnpm|yarn|bun) (?:install|ci|i|audit|ls)|yarn$|(?:nyc|c8) report|corepack|husky|lint-staged)/,
    kind: 'chore',
  },
];

const LAUNCHERS: readonly Launcher[] = [
  // What the project has installed is on PATH, and `npx` would download what it has not.
  {
    match:
      /^(?:npx(?: (?:--no-install|--no|--yes|-y))*|bunx|bun x|(?:npm|pnpm|yarn) exec(?: --)?|(?:pnpm|yarn|bun)(?: run)?(?= (?!install|i |ci|audit|ls|test|build)\w)) /,
    as: () => '',
  },
  { match: /^(?:dotenv|dotenvx run)(?: \S+)*? -- / },
  { match: /^node(?: --[\w=-]+)* (?:\.\/)?node_modules\/(?:\.bin|jest\/bin)\/(?=jest\b)/ },
  {
    match:
      /^(?:c8|nyc)(?: (?:(?:--(?:exclude|include|reporter|require|lines|branches|functions|statements|config|src|extension|reports?-dir|temp-dir(?:ectory)?)|-[xnrieoc]) \S+|-\S+))* (?!report|check-coverage|-)/,
    measures: true,
  },
];

function guess(folder: Folder): Guess[] {
  if (folder.has(/^deno\.jsonc?$/)) return [{ command: 'deno test', because: 'deno.json' }];
  const configured = (program: string, file: RegExp, command = program): Guess[] => {
    const because = folder.names.find((name) => file.test(name));
    return because && folder.owns(program) ? [{ command, because }] : [];
  };
  const { files, include, references } = configAt(folder, '.');
  // A file that only refers to other projects checks nothing by itself.
  const refersOnly = (files ?? include) && [files ?? [], include ?? []].flat().length === 0;
  const projects = refersOnly ? [references ?? []].flat().map((each) => ` -p ${shellQuote(String(each?.path))}`) : [''];
  return [
    ...projects.flatMap((project) => configured('tsc', /^tsconfig\.json$/, `tsc --noEmit${project}`)),
    ...[
      ...configured('biome', /^biome\.jsonc?$/, 'biome check'),
      ...configured('eslint', /^(?:eslint\.config\.|\.eslintrc)/, 'eslint .'),
    ].slice(0, 1),
    ...['vitest', 'jest', 'mocha']
      .flatMap((runner) => configured(runner, new RegExp(`^(?:${runner}\\.config\\.|\\.${runner}rc)`)))
      .slice(0, 1),
  ];
}

const RUNTIMES: Readonly<Record<string, string>> = {
  bun: 'npm install -g bun',
  deno: 'npm install -g deno',
  pnpm: 'corepack enable',
  yarn: 'corepack enable',
};

export const detection: Detection = {
  tools: TOOLS,
  launchers: LAUNCHERS,
  runners: [packageScripts, denoTasks],
  reads: READS,
  wrapped: { eslint: 'eslint . %', 'biome-check': 'biome check %', 'biome-ci': 'biome ci %' },
  guess,
  members: workspaceMembers,
  builds: (folder) => folder.once(neededBuilds),
  built: builtFolders,
  missing: (what, folder) => ({ what, install: RUNTIMES[what] ?? `${packageManager(folder)} install` }),
};
