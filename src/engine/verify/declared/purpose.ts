import { posix } from 'node:path';
import type { CheckKind } from '../../languages/check.ts';
import { readOnly } from '../../languages/definition.ts';
import type { Call, Script } from '../../languages/tool.ts';

/** Commands that neither check nor change anything. */
export const INERT =
  /^(?:echo|printf|true|false|:|exit|set|sleep|pwd|ls|cat|which|command|date|env|head|tail|wc|sort|read|dirname|tr|cut|wait|\S+ (?:--version|-V)$|git (?:diff|status|ls-files|rev-parse|describe|log))(?: |$)/;

/** Commands that only compare. They are a check in a script that has no other. */
export const COMPARES = /^(?:test|\[|grep|diff|cmp)(?: |$)/;

/** Commands that make or remove files, as builds do. */
export const FILE_WORK = /^(?:rm|rmdir|mkdir|mkdirp|cp|mv|touch|ln|chmod)(?: |$)/;

const EFFECT_PROGRAM =
  /^(?:sudo|docker(?:-compose)?|podman|kubectl|helm|terraform|aws|gcloud|az|ssh|scp|rsync|curl|wget|psql|mysql|mongosh|redis-cli|dropdb|createdb|pkill|killall|codecov|coveralls|apt(?:-get)?|brew|go (?:get|install|mod tidy)|git (?:push|clean|reset|checkout|stash|commit)|(?:\S+ -m )?(?:npm|pnpm|yarn|pip3?|gem) (?:install|ci|publish)|(?!echo)\S+ (?:\S+ )?(?:db:)?migrate)(?![\w-])/;
const EFFECT_WORD =
  /(?<![a-z])(?:migrat|seed|deploy|publish|release|upload|tear-?down|set-?up|reset|drop|wipe|purge|truncate|provision|install|push|clean-?up|notify)/i;
const INTERPRETER = /^(?:node|tsx|ts-node|bun|deno|python[\d.]*|ruby|php|perl|lua|(?:ba|z|da)?sh)$/;
/** The name of a test's own file says what it tests, which may well be an upload. */
const TEST_FILE_NAME = /[._-](?:test|spec)\.\w+$|^test_(?!set|tear)/;

/** The program, or the file that an interpreter is given, and with it its subcommand. */
function subjectOf({ words }: Call): { file: string; said: string } {
  const values = words.map(({ value }) => value);
  const interpreted = INTERPRETER.test(posix.basename(values[0] ?? ''));
  const inline = interpreted && values.some((value) => /^-[ecp]$/.test(value));
  const [file = '', ...rest] = inline
    ? []
    : values.slice(interpreted ? 1 : 0).filter((value) => !value.startsWith('-'));
  return { file, said: [file, ...rest.slice(0, 2).filter((word) => /^[\w:-]+$/.test(word))].join(' ') };
}

/** Whether a command, or the shell script that it names, reaches outside the project or rewrites its sources. */
export function hasEffects(call: Call): boolean {
  const { file, said } = subjectOf(call);
  if (EFFECT_PROGRAM.test(call.line)) return true;
  if (EFFECT_WORD.test(said) && !TEST_FILE_NAME.test(posix.basename(file))) return true;
  const inline = /^(?:ba)?sh -c /.test(call.line) ? (call.words[2]?.value ?? '') : '';
  const text = file ? call.folder.read(file) : inline;
  if (file && !file.endsWith('.sh') && !/^#!.*sh\b/.test(text)) return false;
  const commands = text.split(/\n|&&|;|\|/).map((each) => each.trim());
  return commands.some((each) => !each.startsWith('#') && (EFFECT_PROGRAM.test(each) || readOnly(each) !== each));
}

/** The kind of check that a program's name announces, as `scripts/test.sh` and `stylecheck` do. */
export function announcedKind(call: Call): CheckKind | undefined {
  const { said } = subjectOf(call);
  if (COMPARES.test(call.text)) return 'lint';
  if (
    /(?<![a-z])(?:gen(?:erate)?|build(?!\/)|make|create|update|prepare|start|stop|init|before|after|pre|post|db)(?![a-z])/i.test(
      said,
    )
  )
    return undefined;
  if (/lint|style|spell/i.test(said)) return 'lint';
  if (/(?<![a-z])(?:run_?)?(?:tests?|specs?)(?![a-z])/i.test(said)) return 'test';
  return /check|verify/i.test(said) ? 'lint' : undefined;
}

export type Purpose = CheckKind | 'build';

/** What a script is for, going by its name. */
export function purposeOf({ name, linesApart, whole }: Script): Purpose | undefined {
  if (
    EFFECT_WORD.test(name) ||
    /^(?:pre|post)(?:test|lint|check)|(?<![a-z])(?:db|fix|watch|docs?|size|bench\w*)(?![a-z])/.test(name)
  )
    return undefined;
  if (/^(?:pre|post)?(?:build|compile|bundle|generate|codegen|clean|all$)|:(?:build|prepare)$/.test(name))
    return 'build';
  if (/type|^tsc$|mypy|pyright/.test(name)) return 'typecheck';
  if (/lint|style|^vet$|(?:format|fmt).*check|check.*(?:format|fmt)/.test(name)) return 'lint';
  if (/test|spec|^unit|^cover/.test(name)) return 'test';
  // To make, `check` means the tests.
  if (/^(?:check|verify|validate|ci)\b/.test(name)) return linesApart || whole ? 'test' : 'lint';
  return undefined;
}

/** Whether a formatter's command leaves the files as they are. */
export const onlyReports = (command: string): boolean =>
  /check|--diff|--list-different|--dry-run|--test|--verify| -[a-z]?[lcdn]\b/.test(command) &&
  !/ (?:-w|--write)\b/.test(command);
