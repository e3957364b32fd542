import { posix } from 'node:path';
import { digest } from '../../platform/digest.ts';
import { type Folder, MAX_DECLARED } from '../folder.ts';

export interface Rule {
  readonly needs: string[];
  readonly recipe: string[];
}

/** What can be read of a makefile or a justfile without running it. */
export interface Recipes {
  readonly file: string;
  /** In the order of the file, so that the first is the default. */
  readonly rules: ReadonlyMap<string, Rule>;
  /** `undefined` for a variable whose value depends on a condition. */
  readonly variables: ReadonlyMap<string, string | undefined>;
  readonly exported: readonly string[];
  /** It includes other files, or changes how recipes run, so only its own program can tell what one does. */
  readonly open: boolean;
  /** The file is too large to read, and this stands for its text. */
  readonly digest?: string;
}

const ASSIGNMENT = /^(?:override +)?(export +)?([\w.-]+)\s*([:?+!]*)=\s*(.*)/;

function linesOf(text: string): string[] {
  return text
    .replace(/\r/g, '')
    .replace(/(?<![ \t])[ \t]*\\\n\s*/g, ' ')
    .split('\n');
}

function reader(
  find: (names: readonly string[]) => string | undefined,
  parse: (file: string, source: string) => Recipes,
): (folder: Folder) => Recipes | undefined {
  const read = (folder: Folder): Recipes | undefined => {
    const file = find(folder.names);
    if (!file) return undefined;
    const source = folder.read(file);
    return source.length > MAX_DECLARED ? { ...parse(file, ''), digest: digest(source) } : parse(file, source);
  };
  return (folder) => folder.once(read);
}

export const readMakefile = reader(
  (names) => ['GNUmakefile', 'makefile', 'Makefile'].find((name) => names.includes(name)),
  parseMakefile,
);
export const readJustfile = reader((names) => names.find((name) => /^\.?justfile$/i.test(name)), parseJustfile);

function parseMakefile(file: string, source: string): Recipes {
  const [rules, variables] = [new Map<string, Rule>(), new Map<string, string | undefined>()];
  const exported: string[] = [];
  let [current, depth, open] = [[] as Rule[], 0, false];
  for (const line of linesOf(
    source.replace(/^define (?:[\s\S]*?^endef|[\s\S]*)/gm, (block) => `${block.split(/\s+/)[1]} != `),
  )) {
    if (line.startsWith('\t')) {
      // A recipe under a condition is marked with a reference that nothing resolves.
      for (const rule of current) rule.recipe.push(depth > 0 ? `${line.trim()} $(if)` : line.trim());
      continue;
    }
    const text = line.replace(/(?<!\\)#.*/, '').trim();
    if (/^ifn?(?:eq|def)\b/.test(text)) depth++;
    if (/^endif\b/.test(text)) depth--;
    open ||= /^(?:[-s]?include |\.ONESHELL|\.EXPORT_ALL|export$)/.test(text);
    const [, exports, name, operator, value = ''] = ASSIGNMENT.exec(text) ?? [];
    if (name) {
      const before = variables.get(name);
      if (depth > 0 || operator === '!') variables.set(name, undefined);
      else if (operator === '+') variables.set(name, variables.has(name) ? before && `${before} ${value}` : value);
      else if (operator !== '?' || !variables.has(name)) variables.set(name, value);
      if (exports) exported.push(name);
      continue;
    }
    if (text.startsWith('export ')) exported.push(...text.split(/\s+/).slice(1));
    const [, targets, needs = '', inline] = /^([^:=]+)::?([^;]*)(?:;(.*))?$/.exec(text) ?? [];
    if (!targets) continue;
    current = targets
      .trim()
      .split(/\s+/)
      .map((target) => {
        const rule = rules.get(target) ?? { needs: [], recipe: [] };
        // A variable for one target alone is beyond this reader too.
        rule.needs.push(...(needs.includes('=') ? ['$(if)'] : needs.split(/[\s|]+/).filter(Boolean)));
        if (inline) rule.recipe.push(inline.trim());
        rules.set(target, rule);
        return rule;
      });
  }
  return { file, rules, variables, exported, open };
}

function parseJustfile(file: string, source: string): Recipes {
  const [rules, variables] = [new Map<string, Rule>(), new Map<string, string | undefined>()];
  const exported: string[] = [];
  let [current, open] = [undefined as Rule | undefined, false];
  for (const line of linesOf(source)) {
    if (/^\s+\S/.test(line)) current?.recipe.push(line.trim());
    open ||= /^(?:import |set (?:dotenv|export|working-directory)|\[working-directory)/.test(line);
    const [, exports, name, , value = ''] = ASSIGNMENT.exec(line) ?? [];
    if (name) variables.set(name, /^(["'])([^"']*)\1\s*$/.exec(value)?.[2]);
    if (name && exports) exported.push(name);
    const [, recipe, parameters = '', needs = ''] =
      /^@?([\w-]+)((?: +(?:[^:"' ]|"[^"]*"|'[^']*')+)*) *:(?!=)([^#]*)/.exec(line) ?? [];
    if (!recipe || name) continue;
    for (const [, many, parameter = '', , fallback] of parameters.matchAll(/(\*)?(\w+)(?:=(["'])(.*?)\3)?/g)) {
      variables.set(parameter, fallback ?? (many ? '' : undefined));
    }
    current = { needs: needs.split(/[\s&]+/).filter(Boolean), recipe: [] };
    rules.set(recipe, current);
  }
  return { file, rules, variables, exported, open };
}

/** The rules that a target reaches, each after those that it needs. */
export function reachedRules({ rules }: Recipes, target: string): [string, Rule][] {
  const [seen, reached] = [new Set<string>(), [] as [string, Rule][]];
  const visit = (name: string): void => {
    const rule = rules.get(name);
    if (!rule || seen.has(name)) return;
    seen.add(name);
    for (const need of rule.needs) visit(need);
    reached.push([name, rule]);
  };
  visit(target);
  return reached;
}

export function defaultTarget({ rules, variables }: Recipes): string {
  return variables.get('.DEFAULT_GOAL') ?? [...rules.keys()].find((name) => /^[^.%]/.test(name)) ?? '';
}

/** The C sources that the makefile names only for other targets than that of a `make` command, such as its examples. */
export function sourcesLeftOut(command: string, folder: Folder): string[] {
  const [, target] = /^make -k ([\w./-]+)(?: \w+=.*)?$/.exec(command) ?? [];
  const recipes = target ? readMakefile(folder) : undefined;
  if (!target || !recipes) return [];
  const reached = reachedRules(recipes, target).flatMap(([, { needs, recipe }]) => [...needs, ...recipe]);
  const needs = reachedRules(recipes, target).flatMap(([, rule]) => rule.needs);
  // Through a variable, a wildcard or another make, the target may build anything.
  if (needs.some((need) => /[$*%]/.test(need)) || reached.some((text) => /\*|\bmake\b|MAKE/.test(text))) return [];
  const said = [...reached, ...recipes.variables.values()].join('\n');
  const named = [...recipes.rules.values()].flatMap((rule) => rule.needs);
  const others = named.filter((need) => /^[\w./-]+\.(?:c|cc|cpp|cxx)$/.test(need));
  return others
    .filter((source) => !said.includes(source.replace(/\.\w+$/, '.')))
    .map((source) => posix.join(folder.directory, source));
}
