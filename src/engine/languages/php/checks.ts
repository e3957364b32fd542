import { posix } from 'node:path';
import { shellQuote } from '../../platform/text.ts';
import type { Folder } from '../folder.ts';
import { type Call, type Detection, type Form, type Guess, type TaskRunner, type Tool, textOf } from '../tool.ts';

function scriptsOf(folder: Folder): Map<string, string> {
  const { scripts } = folder.json<{ scripts: object }>('composer.json');
  const commandOf = (line: unknown): string =>
    String(line)
      .replace(/^@php /, 'php ')
      .replace(/^@putenv /, 'export ')
      .replace(/^@(?:composer )?/, 'composer ');
  // A line such as `Vendor\Class::method` is a callback into Composer itself.
  const textFor = (lines: unknown): string =>
    [lines]
      .flat()
      .map(commandOf)
      .filter((line) => !/^\S+::/.test(line))
      .join('\n');
  return new Map(Object.entries(scripts ?? {}).map(([name, lines]) => [name, textFor(lines)]));
}

const composer: TaskRunner = {
  follow({ line, words, folder }) {
    if (!line.startsWith('composer ')) return undefined;
    const name = words.slice(1).find(({ value }) => !/^(?:-|run$|run-script$)/.test(value))?.value ?? '';
    const [text, dashes] = [scriptsOf(folder).get(name), words.findIndex(({ value }) => value === '--')];
    if (!text) return undefined;
    const args = dashes < 0 ? '' : textOf(words.slice(dashes + 1));
    const origin = `${posix.join(folder.directory, 'composer.json')} scripts.${name}`;
    return [{ name, text: `${text} ${args}`, folder, origin, typedAs: args ? [] : [`composer ${name}`] }];
  },
  list: (folder) => new Map([...scriptsOf(folder).keys()].map((name) => [name, `composer run ${shellQuote(name)}`])),
};

/** Replaces the option that chooses the output's form. */
const printing =
  (option: string, form: string) =>
  ({ text }: Call): Form => ({
    command: text.replace(new RegExp(` ${option}[= ]\\S+`), ''),
    flags: `${option}=${form}`,
  });

const checking =
  (option: string) =>
  ({ text }: Call): Form => ({ command: text.includes(option) || / check\b/.test(text) ? text : `${text} ${option}` });

function phpunit({ text, line }: Call): Form {
  // `composer exec` takes the `--` before the options as its own.
  const command = text
    .replace(/^(\S+) -- /, '$1 ')
    .replace(/ --(?:stop-on-\w+|coverage-text\S*|(?:log-junit|coverage-(?:clover|html|xml|cobertura))[= ]\S+)/g, '');
  const divides = /^(?:simple-)?phpunit/.test(line) && !line.includes('--filter');
  return {
    command,
    flags: '--log-junit "$RECKONER_REPORT"',
    rerun: divides ? { command: `${command} --filter "$(IFS='|'; echo "$*")"`, by: 'classes' } : undefined,
  };
}

const TOOLS: readonly Tool[] = [
  {
    match: /^(?:phpunit|simple-phpunit|pest|paratest|artisan test)/,
    kind: 'test',
    form: phpunit,
  },
  { match: /^(?:behat|phpspec run|codecept run)/, kind: 'test' },
  { match: /^phpstan/, kind: 'typecheck', form: printing('--error-format', 'raw') },
  { match: /^psalm(?!.* --alter)/, kind: 'typecheck', form: printing('--output-format', 'emacs') },
  { match: /^phpcs/, kind: 'lint', form: printing('--report', 'emacs') },
  { match: /^parallel-lint/, kind: 'lint' },
  { match: /^php-cs-fixer/, kind: 'format', form: checking('--dry-run') },
  { match: /^pint/, kind: 'format', form: checking('--test') },
  { match: /^composer (?:install|update|validate|require|config)/, kind: 'chore' },
];

function guess(folder: Folder): Guess[] {
  const because = folder.names.find((name) => /^phpunit(?:\.dist)?\.xml/.test(name));
  return because ? [{ command: folder.owns('pest') ? 'pest' : 'phpunit', because }] : [];
}

export const detection: Detection = {
  tools: TOOLS,
  launchers: [
    { match: /^php(?: -d ?\S+)* (?=\S*(?:vendor\/bin\/|artisan test))/ },
    { match: /^composer exec(?: --)? /, as: () => '' },
  ],
  runners: [composer],
  reads: String.raw`\.(?:php|neon|xml|dist|json|lock)$`,
  guess,
  missing: (what) => ({ what, install: what === 'php' ? undefined : 'composer install' }),
};
