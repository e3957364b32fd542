import type { Check } from '../check.ts';

type Form = Pick<Check, 'name' | 'command' | 'flags' | 'narrow'>;

/** Splits a script into what leads up to its last program, that program, and its arguments. */
const LAST_PROGRAM =
  /^(?<lead>(?:.*&& *)?(?:(?:cross-env|npx|c8|nyc|\w+=\S*) +)*)(?<program>vitest|jest|mocha|node|tsx)(?<args>(?: [^;&|<>#]*)?)$/;
const ANY_FILE = '.';
const SCRIPT_FILE = String.raw`\.[cm]?js$`;

/** Filters and coverage thresholds would mean something else in a narrowed run. */
function narrows(args: string): boolean {
  const rest = args.replace(/ (?:--config|-c|--project|--environment|--pool) \S+| -\S+/g, '');
  return rest.trim() === '' && !args.includes('coverage');
}

/** How to run a test script so that it writes a report, and how to run its related tests first. */
export function testForm(script: string): Form {
  const { lead = '', program, args = '' } = LAST_PROGRAM.exec(script.trim())?.groups ?? {};
  const narrow = (command: string, rest: string): Check['narrow'] =>
    narrows(rest) && !/&&|c8|nyc/.test(lead) ? { command, takes: 'files', accepts: ANY_FILE } : undefined;

  if (program === 'vitest') {
    const rest = args.replace(/^ (?:run|watch|dev)\b| --(?:run|ui)\b| --(?:reporter|outputFile\S*?)[= ]\S+/g, '');
    return {
      name: program,
      command: `${lead}vitest run${rest}`,
      flags: '--reporter=dot --reporter=json --outputFile.json="$RECKONER_REPORT"',
      narrow: narrow(
        `${lead}vitest related "$@" --run --passWithNoTests${rest.replace(' --passWithNoTests', '')}`,
        rest,
      ),
    };
  }
  if (program === 'jest') {
    const related = narrow(`${lead}jest --passWithNoTests${args} --findRelatedTests "$@"`, args);
    return { name: program, command: script, flags: '--json --outputFile="$RECKONER_REPORT"', narrow: related };
  }
  if (program === 'mocha') {
    return {
      name: program,
      command: `${lead}mocha${args.replace(/ (?:--reporter|-R)[= ]\S+/g, '')}`,
      flags: '--reporter json --reporter-option output="$RECKONER_REPORT"',
    };
  }
  if (program && / --test(?: |$)/.test(args)) {
    // Node takes options only before the files.
    const rest = args.replace(/ --test-reporter(?:-destination)?[= ]\S+/g, '');
    const command = `${lead}${program}${rest.replace(/ --test(?= |$)/, ' --test --test-reporter=tap')}`;
    const related = rest === ' --test' && program === 'node' ? narrow(`${command} "$@"`, '') : undefined;
    return { name: 'node:test', command, narrow: related && { ...related, takes: 'tests', accepts: SCRIPT_FILE } };
  }
  return { name: 'tests', command: script };
}
