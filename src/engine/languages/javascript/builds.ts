import { posix } from 'node:path';
import { ignoreMatcher } from '../../platform/ignore.ts';
import { literalPattern } from '../../platform/text.ts';
import type { Folder } from '../folder.ts';
import type { Script } from '../tool.ts';
import { packageScript, scriptsOf } from './scripts.ts';
import { workspaceMembers } from './workspaces.ts';

/** Where each bundler writes unless it is told otherwise. */
const OUTPUT: readonly (readonly [RegExp, string])[] = [
  [/\b(?:tsup|tsdown|unbuild|microbundle|webpack|parcel build|(?:vite|astro|ng|rslib|rsbuild) build)\b/, 'dist'],
  [/\bnext (?:build|dev)\b/, '.next'],
  [/\bnux[it] (?:build|dev)\b/, '.nuxt'],
  [/\bnux[it] build\b/, '.output'],
  [/\bsvelte-kit\b/, '.svelte-kit'],
  [/\b(?:react-scripts|docusaurus) build\b/, 'build'],
  [/\bstorybook build\b/, 'storybook-static'],
];
const NAMED_OUTPUT = /--(?:outDir|outdir|out-dir)[= ]([\w./-]+)/g;
const TEST_FOLDER = /(?:^|\/)(?:tests?|__tests__|spec)(?:\/|$)/;
/** Suites import alike throughout, so a sample tells. */
const SAMPLED_TESTS = 40;

/** The folders that the package's scripts build into. */
export function builtFolders(folder: Folder): string[] {
  const scripts = Object.values(scriptsOf(folder)).join('\n');
  const { compilerOptions } = folder.json<{ compilerOptions: { outDir?: unknown } }>('tsconfig.json');
  const named = [
    ...OUTPUT.flatMap(([tool, output]) => (tool.test(scripts) ? output : [])),
    ...[...scripts.matchAll(NAMED_OUTPUT)].map(([, output]) => output),
    // A build script may run the compiler through a tool of its own.
    (/\btsc\b/.test(scripts) || Boolean(scriptsOf(folder).build)) && compilerOptions?.outDir,
    // What a package that has a build gives to its users, and keeps out of git, is built.
    ...(scriptsOf(folder).build
      ? exportedFiles(folder).map((file) => posix.normalize(file).match(/^([^/]+)\//)?.[1])
      : []
    ).filter((top) => top && isIgnored(folder, `${top}/index.js`)),
  ];
  const paths = named
    .filter((each) => typeof each === 'string')
    .map((each) => posix.normalize(each).replace(/\/$/, ''));
  return [...new Set(paths)].filter((path) => !/^(?:\.$|\.\.|\/)/.test(path));
}

/** Whether git ignores a path of a folder, as it does what is built. */
function isIgnored(folder: Folder, path: string): boolean {
  const full = posix.join('/', folder.directory, path);
  return folder.upwards().some((each) => {
    const inner = posix.relative(`/${each.directory}`, full);
    return inner !== '' && !inner.startsWith('..') && ignoreMatcher(each.read('.gitignore'))(inner);
  });
}

function exportedFiles(folder: Folder): string[] {
  const { main, exports } = folder.json<{ main: string; exports: unknown }>('package.json');
  return JSON.stringify([exports ?? main ?? '']).match(/[\w./-]+\.[cm]?js(?=")/g) ?? [];
}

/** Whether importing the package by its name gives built files. */
const exportsBuild = (folder: Folder): boolean => exportedFiles(folder).some((file) => isIgnored(folder, file));

function testsImportBuild(folder: Folder): boolean {
  const tests = [folder, ...folder.below(3)].flatMap((each) =>
    each.names
      .filter((name) => /\.[cm]?[jt]sx?$/.test(name))
      .filter((name) => /(?:^|[._-])(?:test|spec)\./.test(name) || TEST_FOLDER.test(each.directory))
      .map((name) => ({ each, name })),
  );
  const { name: own } = folder.json<{ name: string }>('package.json');
  const itself = new RegExp(`^${literalPattern(String(own))}(?:/|$)`);
  const imported = tests
    .slice(0, SAMPLED_TESTS)
    .flatMap(({ each, name }) =>
      [...each.read(name).matchAll(/(?:from |require\(|import\()['"]([^'"\n]+)['"]/g)].map(([, path = '']) =>
        path.startsWith('.')
          ? `./${posix.relative(`/${folder.directory}`, posix.join('/', each.directory, path))}`
          : path,
      ),
    );
  return [...new Set(imported)].some((path) => {
    if (path === './' || itself.test(path)) return exportsBuild(folder);
    // The import may name the folder itself.
    return path.startsWith('./') && !path.includes('node_modules') && isIgnored(folder, `${path}/index.js`);
  });
}

const buildOf = (folder: Folder): Script[] => packageScript(folder, scriptsOf(folder).build ? 'build' : 'compile');

/** The builds of the workspaces that a package imports in built form, then its own if its tests import that. */
export function neededBuilds(folder: Folder): Script[] {
  const members = folder.upwards().flatMap((each) => workspaceMembers(each));
  const own = members.find((member) => member.folder.directory === folder.directory);
  const imported = members.filter((member) => own?.dependencies.includes(member.folder.directory));
  const builds = buildOf(folder);
  return [
    ...imported.flatMap((member) => (exportsBuild(member.folder) ? buildOf(member.folder) : [])),
    ...(builds.length > 0 && testsImportBuild(folder) ? builds : []),
  ];
}
