import { type Call, type Form, type Tool, withoutPaths } from '../tool.ts';

const ANY_FILE = '.';
const SCRIPT_FILE = String.raw`\.[cm]?js$`;
const SWITCHES =
  /^(?:--(?:run|typecheck|coverage|ci|verbose|silent|runInBand|passWithNoTests|check-leaks|exit|recursive|parallel|forbid-only|test|no-[\w-]+|experimental-(?:test-coverage|strip-types|vm-modules))|-i)$/;

/** Coverage thresholds hold for a whole run only. */
const withoutCoverage = (command: string): string => command.replace(/ --(?:experimental-test-)?coverage\S*/g, '');

/** Watching never ends, updating rewrites snapshots, and bailing hides new failures behind an old one. */
const toTheEnd = (command: string): string =>
  command.replace(
    / (?:--watch(?:All)?(?:=true)?|--ui|-u|--update(?:Snapshot|-snapshots)?|--bail(?:[= ]\d+)?|--fail-fast|--shard[= ]\S+)(?= |$)/g,
    '',
  );

function vitest(call: Call): Form | undefined {
  if (/^vitest (?:bench|list|init)\b/.test(call.line)) return undefined;
  const optionsOf = (command: string): string =>
    toTheEnd(command).replace(/^\S+| (?:run|watch|dev|--run)(?= |$)| --(?:reporter|outputFile\S*?)[= ]\S+/g, '');
  const [options, bare] = [optionsOf(call.text), optionsOf(withoutPaths(call, SWITCHES))];
  const some = withoutCoverage(bare).replace(' --passWithNoTests', '');
  return {
    command: `vitest run${options}`,
    flags: '--reporter=dot --reporter=json --outputFile.json="$RECKONER_REPORT"',
    // With filters of its own, the related tests might be ones that the project leaves out.
    narrow:
      options === bare
        ? { command: `vitest related "$@" --run --passWithNoTests${some}`, takes: 'files', accepts: ANY_FILE }
        : undefined,
    rerun: { command: `vitest run "$@"${some}`, by: 'files' },
  };
}

function jest(call: Call): Form {
  const unreported = (text: string): string => toTheEnd(text).replace(/ --outputFile[= ]\S+/, '');
  const command = unreported(call.text);
  const bare = unreported(withoutPaths(call, SWITCHES, /^\S+ test\b/.test(call.line) ? 2 : 1));
  const some = `${withoutCoverage(bare)} --coverage=false`;
  const related = `${some.replace(' --passWithNoTests', '')} --passWithNoTests --findRelatedTests "$@"`;
  return {
    name: 'jest',
    command,
    flags: '--json --outputFile="$RECKONER_REPORT"',
    narrow: command === bare ? { command: related, takes: 'files', accepts: ANY_FILE } : undefined,
    rerun: { command: `${some} --runTestsByPath "$@"`, by: 'files' },
  };
}

function mocha(call: Call): Form {
  // Mocha's -u and --ui name an interface.
  const text = (command: string): string =>
    toTheEnd(command.replace(/ (?:-u|--ui) /, ' --ui=')).replace(/ (?:--reporter|-R)[= ]\S+| -[bw](?= |$)/g, '');
  return {
    name: 'mocha',
    command: text(call.text),
    flags: '--reporter json --reporter-option output="$RECKONER_REPORT"',
    rerun: { command: `${text(withoutPaths(call, SWITCHES))} "$@"`, by: 'files' },
  };
}

function nodeTest(call: Call): Form {
  // Node takes options only before the files.
  const tap = (command: string): string =>
    toTheEnd(command)
      .replace(/ --test-reporter(?:-destination)?[= ]\S+/g, '')
      .replace(/ --test(?= |$)/, ' --test --test-reporter=tap');
  const some = `${withoutCoverage(tap(withoutPaths(call, SWITCHES)))} "$@"`;
  return {
    name: 'node:test',
    command: tap(call.text),
    narrow: call.line === 'node --test' ? { command: some, takes: 'tests', accepts: SCRIPT_FILE } : undefined,
    rerun: { command: some, by: 'files' },
  };
}

function ava(call: Call): Form {
  const plain = (command: string): string => toTheEnd(command).replace(/ (?:--verbose|-v|--tap|-t)(?= |$)/g, '');
  // AVA 3 lists its tests only when it is asked to.
  return {
    command: plain(call.text),
    flags: '--verbose',
    rerun: { command: `${plain(withoutPaths(call, SWITCHES))} "$@"`, by: 'files' },
  };
}

/** The runners of Bun and Deno. */
function runtimeTest(call: Call): Form {
  const switches = /^(?:-[ARWNE]|--(?:allow-\S+|unstable\S*|no-\S+|doc|parallel|coverage|trace-leaks))$/;
  const some = withoutCoverage(toTheEnd(withoutPaths(call, switches, 2)));
  return { command: toTheEnd(call.text), rerun: { command: `${some} "$@"`, by: 'files' } };
}

const asWritten = ({ text }: Call): Form => ({ command: toTheEnd(text) });

export const TEST_RUNNERS: readonly Tool[] = [
  { match: /^vitest/, kind: 'test', form: vitest },
  { match: /^(?:jest|(?:react-scripts|craco) test)/, kind: 'test', form: jest },
  { match: /^(?:_|ts-)?mocha/, kind: 'test', form: mocha },
  { match: /^(?:node|tsx)(?: \S+)*? --test/, kind: 'test', form: nodeTest },
  { match: /^ava/, kind: 'test', form: ava },
  { match: /^(?:bun|deno) test/, kind: 'test', form: runtimeTest },
  {
    match: /^(?:tap|tape|uvu|borp|jasmine|qunit|lab|cucumber-js|playwright test|cypress run)/,
    kind: 'test',
    form: asWritten,
  },
  {
    match: /^karma/,
    kind: 'test',
    form: ({ text }) => ({ command: text.includes('--single-run') ? text : `${text} --single-run` }),
  },
  {
    match: /^ng test/,
    kind: 'test',
    form: ({ text }) => ({ command: `${text.replace(/ --(?:no-)?watch\S*/, '')} --watch=false` }),
  },
];
