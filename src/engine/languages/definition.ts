import { digest } from '../platform/digest.ts';
import type { Folder } from './folder.ts';
import { scriptsOf } from './javascript/scripts.ts';
import { defaultTarget, type Recipes, reachedRules, readJustfile, readMakefile } from './make/recipes.ts';

const RUNS_SCRIPT = /\b(?:npm|pnpm|yarn|bun|run-[sp]|npm-run-all)((?: +[\w:.=-]+)+)/g;
const RUNS_MAKE = /(?:\b(?:make|just)|\$\(MAKE\))((?: +[\w./=-]+)*)/g;
const RUNS_FILE = /(?:^|[;&|]|\b(?:ba|z)?sh )[ \t]*(\.{1,2}\/[\w./-]+|[\w./-]+\.sh)(?=\s|$)/gm;

/** What a command runs in turn: package scripts, make rules and shell scripts, however deep. */
export function definitionOf(command: string, folder: Folder): string | undefined {
  const parts = new Map<string, string>();
  const add = (label: string, text: string | undefined, then: (text: string) => void = follow): void => {
    if (!text || parts.has(label)) return;
    parts.set(label, text);
    then(text);
  };
  const addVariables = (recipes: Recipes, text: string): void => {
    for (const name of text.match(/(?<=\$[({]|\{\{ ?)\w+/g) ?? []) {
      add(`make ${name}`, recipes.variables.get(name), (value) => addVariables(recipes, value));
    }
  };
  const addTargets = (recipes: Recipes, words: string[]): void => {
    add(recipes.file, recipes.digest, () => {});
    const named = words.filter((word) => recipes.rules.has(word));
    const reached = (named.length > 0 ? named : [defaultTarget(recipes)]).flatMap((name) =>
      reachedRules(recipes, name),
    );
    for (const [name, { needs, recipe }] of reached) {
      add(`make ${name}`, [needs.join(' '), ...recipe].filter(Boolean).join('; '), (text) => {
        addVariables(recipes, text);
        follow(text);
      });
    }
  };

  function follow(text: string): void {
    for (const [, words = ''] of text.matchAll(RUNS_SCRIPT)) {
      const scripts = scriptsOf(folder);
      const names = words
        .trim()
        .split(/ +/)
        .flatMap((word) => [`pre${word}`, word, `post${word}`]);
      for (const name of names) if (Object.hasOwn(scripts, name)) add(`script ${name}`, scripts[name]);
    }
    for (const [all, words = ''] of text.matchAll(RUNS_MAKE)) {
      const recipes = all.startsWith('just') ? readJustfile(folder) : readMakefile(folder);
      if (recipes) addTargets(recipes, words.split(' '));
    }
    for (const [, file = ''] of text.matchAll(RUNS_FILE)) {
      const script = folder.read(file);
      // A program that the project builds is its output, not its definition.
      if (file.endsWith('.sh') || script.startsWith('#!')) add(file, script && digest(script), () => {});
    }
  }

  follow(command);
  return [...parts].map(([label, text]) => `${label}: ${text}`).join('\n') || undefined;
}

/** A linter's or formatter's command without the flags that make it write or wait. */
export function readOnly(command: string): string {
  return command
    .replace(/(?= (?:--write|-w)\b)(?<=\bprettier\b[^;&|]*) (?:--write|-w)(?=\s|$)/g, ' --check')
    .replace(/\b(?:ruff format|cargo fmt|black(?= ))(?![^;&|]*--(?:check|diff))/g, '$& --check')
    .replace(/\bgofmt -w\b/g, 'gofmt -l')
    .replace(/ --(?:fix|write|apply|apply-unsafe|unsafe-fixes|unsafe|watch|watchAll)(?=\s|$)/g, '');
}

/** Adds each of the flags that the command lacks. Many tools refuse one that is given twice. */
export function withFlags(command: string, flags = ''): string {
  const lacking = flags.split(/ (?=-)/).filter((flag) => flag && !`${command} `.includes(` ${flag} `));
  return [command, ...lacking].join(' ');
}
