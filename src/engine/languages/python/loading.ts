import type { Picking } from '../loading.ts';
import { type Loading, pathsIn, pickedFolders, stringsIn } from '../loading.ts';
import { allMatches, distinctMatches } from '../references.ts';
import { IMPORT, syntax } from './syntax.ts';

const PICKING: Picking = {
  loads:
    /\b(?:import_module|__import__|run_path|spec_from_file_location|load_source)\((?!\s*['"][\w.]+['"]\s*[,)])|\bpkgutil\.(?:iter|walk)_/,
  starts: /\bsys\.executable\b/,
  lists: /\b(?:r?glob|listdir|iterdir|iter_modules|walk_packages)\(/,
  here: /__(?:file|path|package)__|__name__ ?[+}]|['"]\.['"{%]/,
};
/** What Django loads of each installed app. */
const OF_AN_APP = ['models', 'admin', 'apps', 'tasks', 'migrations/*', 'management/*', 'templatetags/*'];

export const loading: Loading = {
  mentions(text) {
    const statements = distinctMatches(text.replace(/\\\r?\n/g, ' '), new RegExp(IMPORT, 'gm'));
    const imported = syntax
      .references(
        statements.map((statement) => statement.trim()),
        text,
      )
      .flatMap(([module, ...names]) => [module, ...names.map((name) => `${module}/${name}`)]);
    // Settings, mocks and entry points name a module in a string, or in an INI file after `=`.
    const strings = [
      ...stringsIn(text),
      ...allMatches(text, /^[ \t]*[\w-]+ ?= ?(\w+\.[\w.:]+)\r?$/gm).map(([, is = '']) => is),
    ];
    const dotted = strings.flatMap((each) => /^\.?\w+(?:\.\w+)*(?=$|:\w|\.?[{%]|\.$)/.exec(each)?.[0] ?? []);
    const modules = dotted.map((name) => name.replaceAll('.', '/').replace(/^\//, './'));
    // The end of such a name may be a class or a function.
    const holders = modules.flatMap((path) =>
      path.split('/').map((_name, at, names) => names.slice(0, at + 1).join('/')),
    );
    const run = allMatches(text, /(?:-m['"]?,?\s+|run_module\()['"]?([\w.]+)/g).map(([, name = '']) =>
      name.replaceAll('.', '/'),
    );
    return [
      ...imported,
      ...holders.filter((path) => path.includes('/')),
      ...run.flatMap((path) => [path, `${path}/__main__`]),
      ...pathsIn(strings).filter((path) => /\/|\.py$/.test(path)),
      ...pickedFolders(text, PICKING),
      ...(text.includes('INSTALLED_APPS') ? holders.flatMap((app) => OF_AN_APP.map((part) => `${app}/${part}`)) : []),
      ...(/^(?:from|import) alembic\b/m.test(text) ? ['alembic/*', 'migrations/*'] : []),
    ];
  },
  index: '__init__',
  runsParents: true,
};
