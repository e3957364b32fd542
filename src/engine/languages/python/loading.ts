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
const OF_AN_APP = ['models', 'admin', 'apps', 'tasks', 'migrations/*', 'templatetags/*'];

export const loading: Loading = {
  mentions(source) {
    // Only a server loads these.
    const text = source.replace(/^[WA]SGI_APPLICATION.*/gm, '');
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
    // `.env` is a file, unless it is given to the importer.
    const modules = dotted
      .filter((name) => !name.startsWith('.') || text.includes('import_module'))
      .map((name) => name.replaceAll('.', '/').replace(/^\//, './'));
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
      // Django's settings may be named by a variable.
      ...(imported.some((module) => module.startsWith('django/')) ? ['settings.py', 'settings/*'] : []),
      ...allMatches(text, /call_command\(\s*['"](\w+)/g).map(([, name]) => `management/commands/${name}`),
      ...(/\bcommand\.upgrade\(/.test(text) ? ['alembic/*', 'migrations/*'] : []),
    ];
  },
  collects: (command) =>
    /unittest|manage\.py|django/.test(command) ? /(?:^|\/)test[^/]*$/ : /(?:^|\/)(?:conf)?test[^/]*$|_test\.py$/,
  index: '__init__',
  runsParents: true,
};
