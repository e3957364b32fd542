import { termsOf } from '../terms.ts';
import { isEveryday } from '../vocabulary.ts';
import { isProgram, rivalsOf } from './programs.ts';

/** The phrases of an instruction that ask for something, and those that forbid something. */
interface Stance {
  readonly wanted: string[];
  readonly unwanted: string[];
}

const AGAINST = /\b(?:never(?: ever)?|do(?:n['’]?t| not)(?: ever)?|not|stop|avoid|instead of|rather than|no more)\b/i;
const FRAME = new Set(
  termsOf('going forward future repo repository project codebase prefer remember anymore commands'),
);

/** Choices of style, of which a project has one or the other. */
const ALTERNATIVES: readonly (readonly [RegExp, RegExp])[] = [
  [/\btabs\b/i, /\bspaces\b/i],
  [/\b(?:2|two)[- ]space/i, /\b(?:4|four)[- ]space/i],
  [/\bsingle[- ]quot/i, /\bdouble[- ]quot/i],
  [/\bcamel[- ]?case/i, /\bsnake[-_ ]?case/i],
  [/\b(?:british|uk) (?:english|spelling)/i, /\b(?:american|us) (?:english|spelling)/i],
  [/\bnamed exports?/i, /\bdefault exports?/i],
];

function stanceOf(text: string): Stance {
  const stance: Stance = { wanted: [], unwanted: [] };
  for (const clause of text.split(/[,;.!:](?:\s+|$)|\s(?:but|and(?= (?:use|always|never|don)))\s/i)) {
    const [wanted = '', ...unwanted] = clause.split(AGAINST);
    stance.wanted.push(wanted);
    stance.unwanted.push(...unwanted.map((each) => each.trim()));
  }
  return stance;
}

/** Whether one forbids what the other asks for, or they ask for rival programs. It is a guess, for the user to settle. */
export function contradicts(earlier: string, later: string): boolean {
  const a = stanceOf(earlier);
  const b = stanceOf(later);
  const topic = (phrase: string): string[] => {
    const terms = termsOf(phrase).filter((term) => !FRAME.has(term));
    const rare = terms.filter((term) => !isEveryday(term));
    return rare.length > 0 ? rare : terms.filter((term) => term !== 'us' && term !== 'alwai');
  };
  const alike = (first: string, second: string): boolean => {
    const others = topic(second);
    const shared = topic(first).filter((term) => others.includes(term)).length;
    return shared > 0 && shared >= Math.max(topic(first).length, others.length) * 0.6;
  };
  const opposed = (one: Stance, other: Stance): boolean =>
    one.wanted.some((phrase) => other.unwanted.some((each) => alike(phrase, each)));
  const chosen = programsIn(b.wanted);
  const displaced = programsIn(a.wanted).some(
    (program) => !chosen.includes(program) && rivalsOf(program).some((rival) => chosen.includes(rival)),
  );
  const asksOnly = ({ wanted }: Stance, one: RegExp, other: RegExp): boolean =>
    one.test(wanted.join()) && !other.test(wanted.join());
  const swapped = ALTERNATIVES.some(
    ([x, y]) => (asksOnly(a, x, y) && asksOnly(b, y, x)) || (asksOnly(a, y, x) && asksOnly(b, x, y)),
  );
  return displaced || swapped || opposed(a, b) || opposed(b, a);
}

/** The programs that an instruction asks for. */
export function programsWanted(text: string): string[] {
  return programsIn(stanceOf(text).wanted);
}

function programsIn(phrases: readonly string[]): string[] {
  return (
    phrases
      .join(' ')
      .toLowerCase()
      .match(/[\w-]+/g) ?? []
  ).filter(isProgram);
}

const ENDS_COMMAND =
  /^(?:here|in|on|for|to|with|without|unless|when|if|or|and|again|anymore|ever|at|directly|commands?|please|use|it|because|as|from|yourself|by|instead|the|a|an|this|that)$/i;

/** What follows a command and forbids only some of its uses, which a rule cannot tell from the others. */
const NARROWS = /^(?:to|for|on|with|without|unless|when|if|from|in (?!(?:this|our|the) (?:repo|project|code)))\b/i;

/** The command, with a flag that follows it, unless the words `after` it narrow the ban. */
function banOn(command: string, after: string): { kind: 'command'; text: string } | undefined {
  const flag = /^with `?(--?[\w-]+)`?$/i.exec(after)?.[1];
  if (flag) return { kind: 'command', text: `${command} ${flag}` };
  const narrows = NARROWS.test(after) && !/^(?:for|on) (?:this|our) /i.test(after);
  return narrows ? undefined : { kind: 'command', text: command };
}

/** The command or path that an instruction forbids. `ran` holds the programs that the agent has run. */
export function forbiddenBy(
  text: string,
  ran: readonly string[],
): { kind: 'command' | 'path'; text: string } | undefined {
  const known = (word = ''): boolean =>
    isProgram(word) || (ran.includes(word) && !/^(?:test|make|go|find|time)$/.test(word));
  for (const phrase of stanceOf(text).unwanted) {
    const path =
      /^(?:edit|touch|modify|change|write to|writ)(?:ing)? (?:anything in |files in |the )?`?([\w.*@-]*(?:[./][\w.*/@-]*[\w*/]|\/))/i.exec(
        phrase,
      )?.[1];
    // "Never write to os.Stderr" names no path.
    if (path && !/\.std(?:err|out)$/i.test(path)) return { kind: 'path', text: path };
    if (/^force[- ]push/i.test(phrase)) return { kind: 'command', text: 'git push --force' };
    const verb = /^(commit|push|rebase|stash)(?:t?ing)?(?:$| (?:without|unless|yourself|anything)\b)/i.exec(
      phrase,
    )?.[1];
    if (verb) return { kind: 'command', text: `git ${verb.toLowerCase()}` };
    const rest = phrase.replace(/^(?:use|using|run|running|call|calling) /i, '');
    const quoted = /^`([\w./-]+(?: [^`]+)?)`/.exec(rest)?.[1];
    if (quoted && (known(quoted.split(' ')[0]) || /^run/i.test(phrase)))
      return banOn(quoted, rest.slice(quoted.length + 2).trim());
    const words = rest.split(/\s+/);
    const end = words.findIndex((word, at) => at > 3 || ENDS_COMMAND.test(word) || !/^[\w:=-]+$/.test(word));
    const [program = '', ...args] = end < 0 ? words : words.slice(0, end);
    if (known(program.toLowerCase()))
      return banOn([program.toLowerCase(), ...args].join(' '), words.slice(args.length + 1).join(' '));
  }
  // "No, use pnpm" is about whichever of its rivals the agent has just run.
  const wanted = programsWanted(text);
  const rival = ran.findLast((each) => !wanted.includes(each) && wanted.some((one) => rivalsOf(one).includes(each)));
  return rival ? { kind: 'command', text: rival } : undefined;
}
