import { posix } from 'node:path';
import { parseToml, valueAt } from '../../platform/documents.ts';
import { shellQuote } from '../../platform/text.ts';
import type { Folder } from '../folder.ts';
import { type Script, type TaskRunner, textOf } from '../tool.ts';

/** What one environment runs. The base environment, which the others inherit from, has the name `''`. */
interface Environment {
  readonly commands?: string[];
  readonly env?: Record<string, string>;
  readonly directory?: string;
}

interface Config {
  readonly file: string;
  readonly listed: string[];
  readonly environments: Map<string, Environment>;
}

/** The environments that are worth running on each turn, unless CI asks for another by name. */
const CHECKS =
  /^(?:lint|linters?|linting|style|flake8|pep8|ruff|isort|black|pylint|mypy|pyright|typ(?:e|es|ing|echeck|e-check)|checks?|tests?|unit)$/;

/** An option of an INI file's section, as its lines. */
export function iniOption(section: string, name: string): string[] | undefined {
  const value = new RegExp(String.raw`^(?:${name})[ \t]*[=:](.*(?:\n(?:[ \t#].*)?)*)`, 'im').exec(section)?.[1];
  return value
    ?.replace(/\\\n\s*/g, ' ')
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line && !/^[#;]/.test(line));
}

function fromIni(file: string, text: string): Config {
  const sections = text.replace(/\r\n?/g, '\n').split(/^(?=\[)/m);
  const environments = new Map<string, Environment>();
  for (const section of sections) {
    const [header, name = ''] = /^\[testenv(?::(.+))?\]/.exec(section) ?? [];
    if (!header) continue;
    // A line such as `lint: flake8` holds for that factor alone, and `!lint: pytest` for the others.
    const lines = (option: string): string[] | undefined =>
      iniOption(section, option)?.map((line) => line.replace(/^(?:![\w.-]+|py(?:3|\{.*\})?(?:,[\w.-]+)*): +/, ''));
    const common = (line: string): boolean => !/^[\w{},.!-]+: /.test(line);
    const pairs = lines('set_?env')
      ?.filter(common)
      .map((line) => line.split(/\s*=\s*(.*)/, 2));
    const directory = lines('change_?dir')?.[0];
    environments.set(name, {
      commands: lines('commands')?.filter(common),
      env: pairs && Object.fromEntries(pairs),
      directory,
    });
    for (const [, factor = '', command = ''] of lines('commands')
      ?.join('\n')
      .matchAll(/^(\w+): (.*)/gm) ?? []) {
      environments.set(factor, { commands: [...(environments.get(factor)?.commands ?? []), command] });
    }
  }
  const listed = iniOption(sections.find((each) => /^\[tox(?::tox)?\]/.test(each)) ?? '', 'env_?list');
  return { file, listed: listed?.flatMap((line) => line.split(/[\s,]+/)) ?? [], environments };
}

function fromToml(file: string, table: unknown): Config {
  const wordOf = (word: unknown): string =>
    typeof word === 'string' ? shellQuote(word) : `{posargs:${[valueAt(word, 'default') ?? []].flat().join(' ')}}`;
  const read = (each: unknown): Environment => {
    const [commands, env] = [valueAt(each, 'commands'), valueAt(each, 'set_env')];
    return {
      commands: Array.isArray(commands) ? commands.map((words) => [words].flat().map(wordOf).join(' ')) : undefined,
      env: env ? Object.fromEntries(Object.entries(env).filter(([, value]) => typeof value === 'string')) : undefined,
    };
  };
  const named = Object.entries(valueAt(table, 'env') ?? {}).map(([name, each]) => [name, read(each)] as const);
  const listed = [valueAt(table, 'env_list') ?? []].flat().map(String);
  return { file, listed, environments: new Map([['', read(valueAt(table, 'env_run_base'))], ...named]) };
}

function configOf(folder: Folder): Config | undefined {
  const ini = ['tox.ini', 'setup.cfg'].find((file) => folder.read(file).includes('[testenv'));
  if (ini) return fromIni(ini, folder.read(ini));
  if (folder.has(/^tox\.toml$/)) return fromToml('tox.toml', parseToml(folder.read('tox.toml')));
  const text = folder.read('pyproject.toml');
  const table = text.includes('tool.tox') ? valueAt(parseToml(text), 'tool', 'tox') : undefined;
  const legacy = valueAt(table, 'legacy_tox_ini');
  if (typeof legacy === 'string') return fromIni('pyproject.toml', legacy.replace(/^[ \t]+(?=\[|\w+ =)/gm, ''));
  return table ? fromToml('pyproject.toml', table) : undefined;
}

/** Fills in tox's `{…}`. An option that names a place in tox's own folders is left out. */
function substituted(text: string, positional: string): string {
  return text
    .replace(/\{(?:toxinidir|tox_root)\}/g, '.')
    .replace(/\{env_?python\}/g, 'python')
    .replace(/\{env_?bin_?dir\}\/|\{tty:[^{}]*\}/g, '')
    .replace(/\{\/\}/g, '/')
    .replace(/\{env:\w+:([^{}]*)\}/g, '$1')
    .replace(/\{posargs(?::([^{}]*))?\}|\[\]/g, (_all, fallback = '') =>
      [fallback, positional].filter(Boolean).join(' '),
    )
    .replace(/(?: --[\w-]+)? (?!-)\S*\{[^{}]*\}\S*| \S*\{[^{}]*\}\S*/g, '')
    .trim();
}

function scriptOf(folder: Folder, { file, environments }: Config, name: string, positional: string): Script {
  const [base, own] = [environments.get(''), environments.get(name)];
  // A command that starts with a dash may fail, so it is no check.
  const commands = (own?.commands ?? base?.commands ?? []).filter((line) => !line.startsWith('-'));
  const env = Object.entries(own?.env ?? base?.env ?? {}).map(([key, value = '']) => [
    key,
    value.replace(/\{(?:toxinidir|tox_root)\}/g, '.'),
  ]);
  const directory = substituted(own?.directory ?? base?.directory ?? '.', '');
  return {
    name: own?.commands && name ? name : 'test',
    text: commands.map((line) => substituted(line, positional)).join('\n'),
    folder: (!directory.includes('{') && folder.resolve(directory)) || folder,
    origin: `${posix.join(folder.directory, file)} ${own && name ? `testenv:${name}` : 'testenv'}`,
    env: Object.fromEntries(env.filter(([key = '', value = '']) => /^\w+$/.test(key) && !value.includes('{'))),
  };
}

/** The commands of tox's environments run in the project's own, since tox would install one for each Python. */
export const tox: TaskRunner = {
  follow({ line, words, folder }) {
    if (!/^tox(?: |$)/.test(line)) return undefined;
    const config = configOf(folder);
    if (!config || / --notest\b/.test(line)) return [];
    const dashes = words.findIndex(({ value }) => value === '--');
    // Options for the test runner carry over. Paths would replace the default ones, and may be CI's own.
    const positional = dashes < 0 ? '' : textOf(words.slice(dashes + 1));
    const asked = / -e ?([\w,.-]+)/.exec(line)?.[1]?.split(',');
    const names = asked ?? ['', ...config.listed.filter((name) => CHECKS.test(name))];
    return names.map((name) => scriptOf(folder, config, name, positional));
  },
  list(folder) {
    const names = [...(configOf(folder)?.environments.keys() ?? [])].filter((name) => !name || CHECKS.test(name));
    return new Map(names.map((name) => [name || 'test', `tox -e ${name || 'py'}`]));
  },
};
