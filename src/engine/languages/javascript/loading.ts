import { isBuiltin } from 'node:module';
import { parseObject } from '../../platform/json.ts';
import type { Picking } from '../loading.ts';
import { COMMANDS, EVERYTHING, type Loading, type Package, pathsIn, pickedFolders, stringsIn } from '../loading.ts';
import { allMatches } from '../references.ts';

const IMPORT = /\b(?:from|import|require)\s*\(?\s*['"]([^'"\n]{1,300})['"]/g;
const BESIDE = /__dirname(?: ?\+ ?['"]|\})(\/[\w./-]+)/g;
const STARTS = /(?<!\.)\b(?:spawn|fork|exec)\w*\(|child_process|\bexeca\b/;
const PICKING: Picking = {
  loads:
    /(?<![\w.])(?:require|import)\((?!\s*(?:\/\*.*?\*\/\s*)?['"][^'"\n]*['"]\s*[,)]|\))|import\.meta\.glob|require\.context|\b(?:[aA]uto[lL]oad|require-?(?:[dD]ir|[aA]ll))/,
  starts: STARTS,
  lists: /\b(?:readdir|glob|[aA]uto[lL]oad)\w*[(.,]/,
  here: /__dirname|import\.meta\.(?:url|dirname)|['"`]\.\/(?:['"`*]|\$\{)/,
};
/** These reach the program through a browser or a server. */
const DRIVER =
  /(?:^|&& )(?:npx )?(?:playwright test|cypress run|karma start|wdio)\b|['"](?:puppeteer|selenium-webdriver|@nuxt\/test-utils)\b/;

const TYPE_IMPORT = /^(?:import|export) type (?:\{[^{}]*\}|[\w$* ]+) from ['"].*/gm;
const COMMENT = /^[ \t]*(?:\/\/.*|\/\*[\s\S]*?(?:\*\/|$(?![\s\S])))/gm;
const DECLARES_TYPE = /^(?:export (?:default )?)?(?:type|interface|declare) /;
/** The lines that may stand at the margin beside those, and run nothing of the file's own. */
const BESIDE_TYPES = /^(?:import [^'"]|export \{\}|[}\])>][^(]*$)/;

function holdsOnlyTypes(path: string, text: string): boolean {
  if (/\.d\.[cm]?ts$/.test(path)) return true;
  const statements = /\.[cm]?tsx?$/.test(path) ? (text.replace(COMMENT, '').match(/^\S.*/gm) ?? []) : [];
  const others = statements.filter((line) => !DECLARES_TYPE.test(line));
  return others.length < statements.length && others.every((line) => BESIDE_TYPES.test(line));
}

function readPackage(text: string): Package {
  const manifest = parseObject<Record<string, unknown>>(text.trim()) ?? {};
  const { name, main, module, browser, exports, imports, bin, dependencies, devDependencies } = manifest;
  const pathsOf = (...values: unknown[]): string[] =>
    stringsIn(JSON.stringify(values)).filter((each) => /\w/.test(each));
  const entries = pathsOf(main, module, browser, exports, imports);
  return {
    name: String(name),
    // Tests may be pointed at the sources of a package that names its build.
    entries: entries.length > 0 ? [...entries, './src/index'] : ['./index'],
    commands: pathsOf(bin),
    dependencies: [dependencies, devDependencies].flatMap((table) => Object.keys(table ?? {})),
  };
}

export const loading: Loading = {
  mentions(text) {
    if (DRIVER.test(text)) return [EVERYTHING];
    return [
      ...allMatches(text, IMPORT).flatMap(([, module = '']) => (isBuiltin(module) ? [] : module)),
      ...pathsIn(stringsIn(text)),
      ...allMatches(text, BESIDE).map(([, path = '']) => `.${path}`),
      ...pickedFolders(text, PICKING),
      ...(/\b(?:migrate|seed)\.(?:latest|up|run)\(/.test(text) ? ['migrations/*', 'seeds/*'] : []),
      // A command is often found by a path in parts, or through package.json.
      ...(STARTS.test(text) && /['".]bin\b/.test(text) ? [COMMANDS] : []),
    ];
  },
  leavesHelpers: /\b(?:vitest|jest)\b/,
  types: {
    checkedWith:
      /\b(?:ts-(?:jest|node|mocha|loader)|jest-preset-angular|tsc|tsd|(?:deno|ng) test)\b|--typecheck|\.(?:test|spec)-d\.ts$/,
    withoutImports: (text) => text.replace(TYPE_IMPORT, ''),
    areAllOf: holdsOnlyTypes,
  },
  index: 'index',
  manifest: { name: 'package.json', read: readPackage },
};
