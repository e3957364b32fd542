import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build, transform } from 'esbuild';

const { dependencies, version } = JSON.parse(readFileSync('package.json', 'utf8'));
const sources = readdirSync('src', { recursive: true }).map((file) => `src/${file}`);

const digest = createHash('sha1').update(version);
for (const file of sources.filter((source) => /\.(tsx?|json)$/.test(source)).sort()) digest.update(readFileSync(file));

/** Every `NAME.SUFFIX.ts` under src, by the path in dist that `place` gives it. */
function entries(suffix, place) {
  const ending = `.${suffix}.ts`;
  const files = sources.filter((file) => file.endsWith(ending));
  return Object.fromEntries(files.map((file) => [place(basename(file, ending)), file]));
}

const shared = {
  bundle: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  outdir: 'dist',
  minify: true,
  sourcemap: true,
  logLevel: 'warning',
  // Only native packages are installed with Reckoner. Everything else is bundled.
  external: [...Object.keys(dependencies), 'react-devtools-core'],
  define: {
    'process.env.NODE_ENV': '"production"',
    RECKONER_VERSION: JSON.stringify(version),
    RECKONER_BUILD: JSON.stringify(digest.digest('hex')),
  },
};

/** These are CommonJS, so in a chunk they would run as soon as it loads. Each gets a file of its own. */
const APART = ['yaml', 'picomatch', 'ignore', 'write-file-atomic'];

/** Has each import load when one of its names is first used, since a command uses little of what its modules import. */
function deferImports(code) {
  const imports = /^var (import_\w+) = ((?:__toESM\()?require\("(?:\.\/|node:).*);$/gm;
  return `${code.replace(imports, 'var $1 = __defer(() => $1 = $2);')}
    function __defer(load) {
      (globalThis.__deferred ??= []).push(load);
      return new Proxy({}, { get: (_, name) => load()[name] });
    }`;
}

/**
 * A command that lasts loads the rest, so that an upgrade cannot take the files from under it. A session has a copy.
 * That takes 5 ms, which a client spends while its agent is still starting, and not once the user types.
 */
const LOAD_THE_REST = 'setTimeout(() => { for (const load of globalThis.__deferred) load(); }, 1000).unref();';

/**
 * The CLI and a session's main thread are CommonJS, which starts sooner.
 * esbuild splits only ES modules, so each chunk is converted afterwards.
 * Views are left out: only the cockpit's panel thread loads them, and Ink awaits at the top level.
 */
async function buildCli() {
  const keepApart = {
    name: 'keep-apart',
    setup: ({ onResolve }) =>
      onResolve({ filter: new RegExp(`^(${APART.join('|')})$`) }, ({ path }) => ({
        path: `./${path}.cjs`,
        external: true,
      })),
  };
  const { outputFiles } = await build({
    ...shared,
    entryPoints: ['src/app/main.ts', 'src/app/session.ts'],
    outExtension: { '.js': '.cjs' },
    external: [...shared.external, '*.tsx'],
    define: { ...shared.define, 'import.meta.url': '__filename' },
    sourcemap: 'inline',
    splitting: true,
    plugins: [keepApart],
    write: false,
  });
  const convert = async ({ path, text }) => {
    const sourcefile = `${basename(path)}.mjs`;
    const plain = await transform(text, {
      format: 'cjs',
      sourcemap: 'inline',
      sourcefile,
      supported: { 'dynamic-import': false },
    });
    const { code, map } = await transform(
      deferImports(plain.code) + (basename(path) === 'main.cjs' ? LOAD_THE_REST : ''),
      {
        format: 'cjs',
        minify: true,
        sourcemap: true,
        sourcefile,
      },
    );
    writeFileSync(path, `${code}//# sourceMappingURL=${basename(path)}.map\n`);
    writeFileSync(`${path}.map`, map);
  };
  await Promise.all(outputFiles.map(convert));
}

rmSync('dist', { recursive: true, force: true });
mkdirSync('dist');
await Promise.all([
  // An entry runs as a thread or a process of its own.
  build({
    ...shared,
    entryPoints: entries('entry', (name) => name),
    splitting: true,
    define: { ...shared.define, __filename: 'import.meta.url' },
    banner: {
      js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
    },
  }),
  // A plugin runs inside an agent. It is one file in its own folder, away from any package.json.
  build({
    ...shared,
    entryPoints: entries('plugin', (name) => `plugins/${name}/index`),
    outExtension: { '.js': '.mjs' },
  }),
  buildCli(),
  build({
    ...shared,
    entryPoints: Object.fromEntries(APART.map((name) => [name, name])),
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
  }),
]);
