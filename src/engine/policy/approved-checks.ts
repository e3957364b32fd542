import { basename } from 'node:path';
import type { Effect } from './shell/effect.ts';

/** Given no verb, these only run tests, whichever files and filters follow. */
const TEST_RUNNERS = /^(pytest|unittest|vitest|jest|mocha|ava|tap|rspec|phpunit|pest|ctest|bats)$/;

/** For these every operand is one more thing to do, as in `make test install`. */
const TAKES_TARGETS = /^(make|gmake|gradlew?|mvnw?|sbt|just|task|rake|tox|nox|turbo|nx)$/;

/** With such a flag a check rewrites the sources, or what it compares them with. */
export const REWRITING_FLAG = /^-(u$|(?!-no-)\S*(update|(?<!pre)fix(?!ture)|write|apply|bless|accept|record|regen))/i;

/** With these it writes a report where it is told to, or runs another program. */
const REDIRECTS = /^(-exec|-o|--(cov|log|out)(=.*)?)$/i;

/** The long flags that only choose tests or shape the output. Any other may name a place to write, as `--junitxml` does. */
const NARROWING = new Set(
  `verbose quiet silent color tb reporter nocapture show-output durations maxfail bail exitfirst failfast fail-fast
  filter grep exact ignore ignored deselect testNamePattern testPathPattern testPathPatterns test-name-pattern runInBand
  last-failed failed-first collect-only count race short timeout test tests package workspace project features
  all-features all-targets`.split(/\s+/),
);

const isFlag = (word: string): boolean => word.startsWith('-');

function mayWrite(word: string): boolean {
  const [, name = ''] = /^--?(?!no-)([a-z][a-z-]{3,})(=|$)/i.exec(word) ?? [];
  return REWRITING_FLAG.test(word) || REDIRECTS.test(word) || (name !== '' && !NARROWING.has(name));
}

/** The words that say which check a command is: `go test` of `go test -race ./...`. */
function nameOf([program = '', ...args]: readonly string[]): string[] {
  const name = basename(program);
  if (TEST_RUNNERS.test(name)) return [name];
  const words = /^(npm|pnpm|yarn)$/.test(name) && args[0] === 'run' ? args.slice(1) : args;
  const end = words.findIndex((word) => !/^\w[\w:-]*$/.test(word));
  // Without a verb, as in `node --test`, the flags say what it is.
  return [name, ...(end > 0 ? words.slice(0, end) : words)];
}

/** Whether a command is one of the `checks`, perhaps for fewer tests or with other output. */
export function isApprovedCheck(argv: readonly string[], checks: readonly Pick<Effect, 'argv'>[]): boolean {
  const [program = '', ...args] = argv;
  const name = basename(program);
  const words = [name, ...(/^(npm|pnpm|yarn)$/.test(name) && args[0] === 'run' ? args.slice(1) : args)];
  return checks.some((check) => {
    const known = nameOf(check.argv);
    if (!known.every((word, at) => word === words[at])) return false;
    const added = words.slice(known.length).filter((word) => !check.argv.includes(word));
    const open = TEST_RUNNERS.test(name) || (known.length > 1 && !TAKES_TARGETS.test(name));
    return added.every((word) => !mayWrite(word) && (open || (known.length > 1 && isFlag(word))));
  });
}
