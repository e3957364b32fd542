import { startsLike } from '../../policy/shell/match.ts';

/** For the first words of a command, the short forms of its other words. An agent that is refused tries these next. */
const SHORT_FORMS: readonly (readonly [start: string, short: RegExp, long: string])[] = [
  ['git push', /^-[a-z]*f[a-z]*$|^\+./, '--force'],
  ['git commit', /^-[asv]*n[a-z]*$/, '--no-verify'],
  ['git add', /^-A$/, '--all'],
  ['npm', /^(?:i|add)$/, 'install'],
  ['npm', /^t$/, 'test'],
  ['pnpm', /^i$/, 'install'],
  ['bun', /^i$/, 'install'],
];

function spelledOut(argv: readonly string[]): string[] {
  const [program = '', ...args] = argv;
  const forms = SHORT_FORMS.filter(([start]) => startsLike(start, argv));
  const long = (word: string): string => forms.find(([, short]) => short.test(word))?.[2] ?? word;
  return [program, ...args.map(long)];
}

/** Whether a command is the one that a rule forbids, as it is written or in another common spelling. */
export function isForbiddenBy(listed: string, argv: readonly string[]): boolean {
  return startsLike(listed, argv) || startsLike(spelledOut(listed.trim().split(/\s+/)).join(' '), spelledOut(argv));
}
