import { digest } from '../platform/digest.ts';
import type { Check } from './check.ts';
import type { Folder } from './folder.ts';

const RUNS_SCRIPT = /\b(?:npm|pnpm|yarn|bun|run-[sp]|npm-run-all)((?: +[\w:.=-]+)+)/g;
const RUNS_MAKE = /(?:\b(?:make|just)|\$\(MAKE\))((?: +[\w./=-]+)*)/g;
const RUNS_FILE = /(?:^|[;&|]|\b(?:ba|z)?sh )[ \t]*(\.{1,2}\/[\w./-]+|[\w./-]+\.sh)(?=\s|$)/gm;

export function scriptsOf(folder: Folder): Record<string, string | undefined> {
  const { scripts } = folder.json<{ scripts: object }>('package.json');
  return Object.fromEntries(Object.entries(scripts ?? {}).filter(([, text]) => typeof text === 'string'));
}

/** The rules and variables of a makefile, by name, each with its text. */
function rulesOf(folder: Folder): Map<string, string> {
  const file = folder.names.find((name) => /^(?:(?:GNU)?[Mm]akefile|[Jj]ustfile)$/.test(name));
  const rules = new Map<string, string>();
  for (const block of file
    ? folder
        .read(file)
        .replace(/\r/g, '')
        .split(/\n(?=[^\s#])/)
    : []) {
    const name = /^(?:export )?(\w[\w./-]*)(?![\w./-])[^:=\n]*[:=]/.exec(block)?.[1];
    if (name) rules.set(name, (rules.get(name) ?? '') + block.replace(/^#.*/gm, '').trim());
  }
  return rules;
}

/** What a command runs in turn: package scripts, make rules and shell scripts, however deep. */
export function definitionOf(command: string, folder: Folder): string | undefined {
  const parts = new Map<string, string>();
  const add = (label: string, text: string | undefined, then: (text: string) => void = follow): void => {
    if (!text || parts.has(label)) return;
    parts.set(label, text);
    then(text);
  };
  const addRule = (rules: Map<string, string>, name: string): void =>
    add(`make ${name}`, rules.get(name), (text) => {
      const needs = /^[^:=\n]*:(?!=)(.*)/.exec(text)?.[1]?.split(/\s+/) ?? [];
      for (const each of [...needs, ...(text.match(/(?<=\$[({])\w+/g) ?? [])]) addRule(rules, each);
      follow(text);
    });

  function follow(text: string): void {
    for (const [, words = ''] of text.matchAll(RUNS_SCRIPT)) {
      const scripts = scriptsOf(folder);
      const names = words
        .trim()
        .split(/ +/)
        .flatMap((word) => [`pre${word}`, word, `post${word}`]);
      for (const name of names) if (Object.hasOwn(scripts, name)) add(`script ${name}`, scripts[name]);
    }
    for (const [, words = ''] of text.matchAll(RUNS_MAKE)) {
      const rules = rulesOf(folder);
      const named = words.split(' ').filter((word) => rules.has(word));
      const first = [...rules].find(([, rule]) => /^[^:=\n]*:(?!=)/.test(rule))?.[0] ?? '';
      for (const name of named.length > 0 ? named : [first]) addRule(rules, name);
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

/** Checks as they stand in a folder: named after it, and with all that their commands run in turn. */
export function inFolder(checks: readonly Check[], folder: Folder): Check[] {
  const { directory } = folder;
  return checks.map((check) => ({
    ...check,
    definition: definitionOf(check.command, folder),
    ...(directory && { directory, name: `${directory} ${check.name}` }),
  }));
}
