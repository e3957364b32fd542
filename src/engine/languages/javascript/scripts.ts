import { posix } from 'node:path';
import picomatch from 'picomatch';
import { shellQuote } from '../../platform/text.ts';
import type { Folder } from '../folder.ts';
import { type Call, type Script, type TaskRunner, textOf, type Word } from '../tool.ts';
import { workspaceMembers } from './workspaces.ts';

const LOCKS = { pnpm: /^pnpm-lock\.yaml$/, yarn: /^yarn\.lock$/, bun: /^bun\.lockb?$/ };
const TO_DIRECTORY = /^(?:-C|--dir|--prefix|--cwd)$/;
const TO_PACKAGE = /^(?:-F|--filter|--workspace|--scope|-p|--projects)$/;
const TO_ALL = /^(?:-r|--recursive|--workspaces|-ws|workspaces|recursive|foreach)$/;
const VERBS = /^(?:run|run-script|run-many|affected)$/;

export const scriptsOf = (folder: Folder): Readonly<Record<string, string | undefined>> => folder.once(readScripts);

function readScripts(folder: Folder): Record<string, string | undefined> {
  const { scripts } = folder.json<{ scripts: object }>('package.json');
  return Object.fromEntries(Object.entries(scripts ?? {}).filter(([, text]) => typeof text === 'string'));
}

export function packageManager(folder: Folder): string {
  for (const each of folder.upwards()) {
    const { packageManager: declared } = each.json<{ packageManager: string }>('package.json');
    const name =
      /^(?:npm|pnpm|yarn|bun)\b/.exec(String(declared))?.[0] ??
      Object.entries(LOCKS).find(([, lock]) => each.has(lock))?.[0];
    if (name) return name;
  }
  return 'npm';
}

/** A script with its `pre` and `post` scripts. Its own text is run, unless only its package manager can. */
export function packageScript(folder: Folder, name: string, args = ''): Script[] {
  const scripts = scriptsOf(folder);
  if (!scripts[name] || scripts[name].includes('no test specified')) return [];
  const manager = packageManager(folder);
  const run = `${manager} run ${shellQuote(name)}`;
  const short = manager === 'npm' ? name === 'test' : manager !== 'bun';
  const typedAs = args ? [] : [run, ...(short ? [`${manager} ${name}`] : [])];
  const parts = [`pre${name}`, name, `post${name}`].flatMap((each): Script[] => {
    const text = [scripts[each]?.trim(), each === name && args].filter(Boolean).join(' ');
    const origin = `${posix.join(folder.directory, 'package.json')} scripts.${each}`;
    return text ? [{ name: each, text, folder, origin, typedAs }] : [];
  });
  const text = parts.map((part) => part.text).join('\n');
  if (!/\$\{?npm_/.test(text) && !folder.upwards().some((each) => each.has(/^\.pnp\.cjs$/))) return parts;
  const whole = [run, args && manager === 'npm' && '--', args].filter(Boolean).join(' ');
  return parts.filter((part) => part.name === name).map((part) => ({ ...part, text, whole }));
}

/** The workspaces that filters name, by package or by directory. */
function selected(folder: Folder, filters: readonly string[]): Folder[] {
  const top = folder.upwards().find((each) => workspaceMembers(each).length > 0) ?? folder;
  const globs = filters.map((each) => each.replace(/^\.{3}\^?|\^?\.{3}$|[{}]|\/$/g, '').replace(/(?<=^!?)\.\//, ''));
  const wanted = globs.filter((glob) => /^[^![]/.test(glob));
  const unwanted = globs.filter((glob) => /^!./.test(glob)).map((glob) => glob.slice(1));
  return workspaceMembers(top)
    .map((member) => member.folder)
    .filter((member) => {
      const name = String(member.json<{ name: string }>('package.json').name);
      const names = [name, posix.basename(name), posix.relative(`/${top.directory}`, `/${member.directory}`)];
      const matches = (glob: string): boolean => names.some((each) => picomatch.isMatch(each, glob));
      return (wanted.length === 0 || wanted.some(matches)) && !unwanted.some(matches);
    });
}

interface Request {
  readonly folders: Folder[];
  /** The words that are no options: the script's name, then its arguments. */
  readonly rest: Word[];
  readonly explicit: boolean;
}

/** Reads the options with which a package manager or a monorepo tool chooses packages. */
function requestOf({ words, folder }: Call, everywhere: boolean): Request {
  const manager = words[0]?.value;
  const [filters, rest] = [[] as string[], [] as Word[]];
  let [here, all, explicit] = [folder, everywhere, false];
  for (let at = 1; at < words.length; at++) {
    const word = words[at] as Word;
    // Only npm and the monorepo tools read options that follow the script's name.
    if (word.value === '--' || (rest.length > 0 && manager !== 'npm' && !everywhere)) {
      rest.push(...words.slice(word.value === '--' ? at + 1 : at));
      break;
    }
    const [option = '', inline] = word.value.split(/=(.*)/);
    const value = (): string => inline ?? words[++at]?.value ?? '';
    const namesPackage = (manager === 'npm' && option === '-w') || (manager === 'yarn' && option === 'workspace');
    if (TO_DIRECTORY.test(option)) here = folder.resolve(value()) ?? here;
    else if (namesPackage || (TO_PACKAGE.test(option) && !(manager === 'yarn' && option === '-p')))
      filters.push(value());
    else if (TO_ALL.test(option)) all = true;
    else if (VERBS.test(option) && rest.length === 0) explicit = true;
    else if (/^--targets?$/.test(option) && inline) rest.push({ text: inline, value: inline });
    else if (!option.startsWith('-')) rest.push(word);
  }
  return { folders: all || filters.length > 0 ? selected(here, filters) : [here], rest, explicit };
}

function followManager(call: Call): Script[] | undefined {
  const { folders, rest, explicit } = requestOf(call, false);
  const [first, ...args] = rest;
  const name = first?.value === 't' ? 'test' : (first?.value ?? '');
  const builtIn = call.line.startsWith('npm ')
    ? name !== 'test'
    : call.line.startsWith('bun ') && /^(?:test|build)$/.test(name);
  if (!explicit && (builtIn || /^(?:install|add|publish|pack|audit|exec|dlx)$/.test(name))) return undefined;
  const scripts = folders.flatMap((folder) => packageScript(folder, name, textOf(args)));
  // pnpm, Yarn and Bun also start installed programs by name.
  const startsProgram = scripts.length === 0 && folders[0] === call.folder && !call.line.startsWith('npm ');
  return startsProgram && name !== 'test' ? undefined : scripts;
}

/** `npm-run-all` and `concurrently` name several scripts, perhaps by a pattern. */
function followMany({ words, folder }: Call): Script[] {
  const names = Object.keys(scriptsOf(folder));
  const levels = (name: string): string => name.replaceAll(':', '/');
  return words.slice(1).flatMap(({ value }): Script[] => {
    const [, pattern] = /^(?:(?:npm|pnpm|yarn|bun):)?([^\s-]\S*)$/.exec(value) ?? [];
    if (!pattern) return /^[^-].* /.test(value) ? [{ name: '', text: value, folder, origin: 'package.json' }] : [];
    const matching = names.filter((name) => picomatch.isMatch(levels(name), levels(pattern).replace(/\(!.*/, '')));
    return matching.flatMap((name) => packageScript(folder, name));
  });
}

function follow(call: Call): Script[] | undefined {
  const { line, folder, words } = call;
  if (/^(?:npm|pnpm|yarn|bun) /.test(line)) return followManager(call);
  if (/^(?:npm-run-all2?|run-[sp]|concurrently) /.test(line)) return followMany(call);
  if (line.startsWith('node --run ')) return packageScript(folder, words[2]?.value ?? '', textOf(words.slice(4)));
  if (!/^(?:turbo|lerna|nx) /.test(line)) return undefined;
  const { folders, rest } = requestOf(call, true);
  const names = rest.flatMap(({ value }) => value.split(','));
  return names.flatMap((name) => folders.flatMap((member) => packageScript(member, name)));
}

export const packageScripts: TaskRunner = {
  follow,
  list: (folder) => new Map(Object.keys(scriptsOf(folder)).map((name) => [name, `npm run ${shellQuote(name)}`])),
};

function denoTasksOf(folder: Folder): Map<string, string> {
  const { tasks } = folder.json<{ tasks: object }>(folder.has(/^deno\.jsonc$/) ? 'deno.jsonc' : 'deno.json');
  return new Map(Object.entries(tasks ?? {}).map(([name, task]) => [name, String(task?.command ?? task)]));
}

export const denoTasks: TaskRunner = {
  follow({ line, words, folder }) {
    if (!line.startsWith('deno task ')) return undefined;
    const name = words[2]?.value ?? '';
    const text = denoTasksOf(folder).get(name);
    if (!text) return packageScript(folder, name);
    const origin = `${posix.join(folder.directory, 'deno.json')} tasks.${name}`;
    return [{ name, text: `${text} ${textOf(words.slice(3))}`, folder, origin, typedAs: [line] }];
  },
  list: (folder) => new Map([...denoTasksOf(folder).keys()].map((name) => [name, `deno task ${shellQuote(name)}`])),
};
