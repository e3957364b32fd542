import { posix } from 'node:path';
import type { Folder } from '../folder.ts';
import type { Call, Script, TaskRunner } from '../tool.ts';
import { defaultTarget, type Recipes, reachedRules, readJustfile, readMakefile } from './recipes.ts';

const BUILT_IN: Readonly<Record<string, string>> = {
  MAKE: 'make',
  CC: 'cc',
  CXX: 'c++',
  RM: 'rm -f',
  CURDIR: '.',
  PWD: '.',
};
/** Stand for a dollar that is the shell's, and for what only the runner itself could fill in. */
const [DOLLAR, UNKNOWN] = ['\uE000', '\uE001'];
const MAX_NESTING = 12;
const MAX_LENGTH = 20_000;
/** Compiled projects rely on make to build only what is out of date, and on its built-in rules. */
const COMPILES = /^(?:\S*[/-])?(?:cc|c\+\+|gcc|g\+\+|clang(?:\+\+)?|gfortran)(?: |$)/m;

type Resolve = (text: string, recipes: Recipes) => string;

const resolveMake: Resolve = (text, { variables, open }) => {
  const expand = (_all: string, inner: string): string => {
    if (inner.startsWith('shell ')) return `${DOLLAR}\uE002${inner.slice('shell '.length)}\uE003`;
    if (/^(?:info|warning) /.test(inner)) return '';
    if (variables.has(inner)) return variables.get(inner)?.replaceAll('$$', DOLLAR) ?? UNKNOWN;
    return BUILT_IN[inner] ?? (open || inner === 'if' || !/^\w+$/.test(inner) ? UNKNOWN : '');
  };
  let resolved = text.replaceAll('$$', DOLLAR);
  for (let round = 0; round < MAX_NESTING && resolved.includes('$') && resolved.length < MAX_LENGTH; round++) {
    resolved = resolved.replace(/\$[({]([^$()]*?)[)}]/g, expand);
  }
  return resolved.replaceAll('$', UNKNOWN).replaceAll(DOLLAR, '$').replaceAll('\uE002', '(').replaceAll('\uE003', ')');
};

const resolveJust: Resolve = (text, { variables }) =>
  text.replace(/\{\{\s*(.*?)\s*\}\}/g, (_all, name) => variables.get(name) ?? UNKNOWN).replace(/^#!.*/, UNKNOWN);

/** A target's recipes, and those of the targets that it needs. If one cannot be read, the runner itself has to run. */
function scriptsFor(
  program: string,
  resolve: Resolve,
  recipes: Recipes,
  folder: Folder,
  target: string,
  settings: string[],
): Script[] {
  const originOf = (name: string): string => `${posix.join(folder.directory, recipes.file)} ${name}`;
  const typed = [program, target, ...settings].join(' ');
  const env = Object.fromEntries(
    recipes.exported.map((name) => [name, resolve(recipes.variables.get(name) ?? UNKNOWN, recipes)]),
  );
  const reached = reachedRules(recipes, target);
  const scripts = reached.map(([name, { recipe }]): Script => {
    // A line that starts with a dash may fail, so it is no check.
    const lines = recipe
      .filter((line) => !/^@?-/.test(line))
      .map((line) =>
        resolve(line.replace(/^[@+]+\s*/, ''), recipes)
          .replace(/^@/, '')
          .trim(),
      );
    return { name, text: lines.join('\n'), folder, origin: originOf(name), env, typedAs: [typed], linesApart: true };
  });
  const text = scripts.map((script) => script.text).join('\n');
  const needs = reached.flatMap(([, rule]) => rule.needs);
  // A need with no rule here is a file. If it is missing, a pattern or an included file makes it.
  const hidden = needs.some((need) => !recipes.rules.has(need) && !folder.exists(need));
  const unread =
    [text, ...Object.values(env)].some((each) => each.includes(UNKNOWN)) ||
    Object.values(env).some((value) => value.includes('$'));
  if (!hidden && !unread && !recipes.open && !COMPILES.test(text)) return scripts;
  if (reached.length === 0 && !recipes.open) return [];
  const whole = program === 'make' ? typed.replace('make', 'make -k') : typed;
  const does = `${hidden ? 'cc\n' : ''}${text.replaceAll(UNKNOWN, '')}`;
  return [{ name: target, text: does, folder, origin: originOf(target), typedAs: [typed], whole }];
}

function runner(program: string, recipesIn: (folder: Folder) => Recipes | undefined, resolve: Resolve): TaskRunner {
  const read = (folder: Folder): Recipes | undefined => {
    const recipes = recipesIn(folder);
    // This refuses the file by its name, where no rules at all would pass for a project without checks.
    if (recipes?.digest) folder.readDeclared(recipes.file);
    return recipes;
  };
  return {
    follow({ line, words, folder: here }: Call) {
      if (!new RegExp(`^g?${program}(?: |$)`).test(line) || / (?:-f|--file|--justfile)\b/.test(line)) return undefined;
      const folder = here.resolve(/ (?:-C ?|--directory[= ])(\S+)/.exec(line)?.[1] ?? '.');
      const recipes = folder && read(folder);
      if (!recipes) return undefined;
      const args = words.filter(
        ({ value }, at) => at > 0 && !/^-|^\d+$|^\$/.test(value) && words[at - 1]?.value !== '-C',
      );
      const settings = args.filter(({ value }) => value.includes('='));
      const given = settings.map(({ value }) => value.split(/=(.*)/, 2) as [string, string]);
      const overridden = { ...recipes, variables: new Map([...recipes.variables, ...given]) };
      const targets = args.filter((word) => !settings.includes(word)).map(({ value }) => value);
      return (targets.length > 0 ? targets : [defaultTarget(recipes)]).flatMap((target) =>
        scriptsFor(
          program,
          resolve,
          overridden,
          folder,
          target,
          settings.map(({ text }) => text),
        ),
      );
    },
    list: (folder) => new Map([...(read(folder)?.rules.keys() ?? [])].map((name) => [name, `${program} ${name}`])),
  };
}

export const makeTargets = runner('make', readMakefile, resolveMake);
export const justRecipes = runner('just', readJustfile, resolveJust);
