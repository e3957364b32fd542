import { ownWords } from './own-words.ts';
import { isProgram } from './programs.ts';
import { mayBeLasting, soundsLasting } from './wording.ts';

/**
 * Tells a standing instruction from a request or a bug report, by its wording alone. "Never use npm here" is `sure`.
 * "Don't use a class" may be meant for this task only, and "always show the total" may be a feature, so those are not.
 */
export interface Instruction {
  /** In the user's words. Each line is an instruction of its own. */
  readonly text: string;
  readonly sure: boolean;
  /** The other sentences beside a sure one that may be instructions too. */
  readonly doubtful?: string;
}

const MAX_LENGTH = 1000;
const MAX_HEADING_WORDS = 5;

const FILLER =
  /^(?:(?:no+(?! need)|nope|ok(?:ay)?|yes|yeah|yep|and|but|also|so|oh|hey|wait|again|actually|btw|please|pls|just|then|now|thanks|good|great|remember(?: that| to)?|note that|keep in mind(?: that)?|important|reminder|fyi|wrong|stop(?=[,.!]))\b[\s,.:;!—–-]*)+/i;
/** What an agent does as it works, as opposed to what a product does. */
const WORK =
  'use|run|commit|push|force[- ]push|rebase|amend|merge|squash|edit|touch|modify|change|install|import|test|lint|format|mock|ask|prefer|follow|write|put|name|prefix|hard-?code|answer|reply|respond|explain|mention|comment|document|stage|deploy|publish|bump|branch|do (?:that|this|it)';
const MAYBE_WORK = `${WORK}|add|create|export|expose|make|keep|check|read|remove|delete|update|call|leave|include|set|skip|guess|assume|try|be|do|start|open|verify|wrap|throw|log|cast|revert|disable|ignore|generate|work|tell|let|go`;
const pattern = (source: string): RegExp => new RegExp(source, 'i');

const FOREVER =
  /\b(?:from now on|from here on(?: out)?|going forward|henceforth|for future reference|as a (?:general )?rule|in (?:all )?future (?:sessions|work|changes|commits|prs))\b|^in (?:the )?future\b|^(?:以后|今后|从现在开始|从今以后)/i;
const HERE =
  /\b(?:in|for|on|across|throughout) (?:this|our|the whole|the entire) (?:repo(?:sitory)?|project|code ?base|monorepo|team|machine)\b/i;
const ONE_OFF =
  /\b(?:for now|right now|this time|this once|just once|yet|today|for the moment|at the moment|for this (?:one|task|ticket|story|feature|release|change|pr|fix|test|step|commit|run|bug|issue|case)|in this (?:pr|case|commit|function|test|task|session|step)|until|never ?mind)\b/i;
/** Pasted from a program: "To turn this off in future sessions, run…". */
const PROGRAM_HINT = /^to (?:suppress|hide|disable|silence|skip|turn)\b/i;
const ABSOLUTE = `^(?:(?:you|we) (?:should |must |have to |need to )?|make sure (?:to|you) |i want you to )?(?:always|never(?: ever)?|do(?:n['’]?t| not) ever) `;
const ABSOLUTE_WORK = pattern(String.raw`${ABSOLUTE}(?:${WORK})\b`);
const ABSOLUTE_MAYBE = pattern(String.raw`${ABSOLUTE}(?:${MAYBE_WORK})\b`);
const NEGATIVE = `^(?:(?:you|we) )?(?:do(?:n['’]?t| not)|should(?:n['’]?t| not)|must not|no need to) `;
const FORBIDS = pattern(String.raw`${NEGATIVE}(?:${MAYBE_WORK})\b|^(?:stop|quit|avoid) \w+ing\b`);
const ORDERS = pattern(String.raw`^(?:we |only |you should )?(?:${WORK})\b`);
const HABIT = pattern(
  String.raw`^(?:whenever|every ?time|each time|any ?time|before|after|when) (?:you (?:${WORK}|add|make|create|finish)\b|(?:committing|pushing|writing|adding|editing)\b)|^next time\b|\b(?:before|after) (?:every|each) (?:commit|push|change|edit)\b`,
);
const TASTE =
  /^(?:i(?:['’]d)? (?:always |generally |much )?prefer|i (?:don['’]?t|do not|never) (?:like|want) (?:you|it when|when you)|i(?:['’]ve| have)? (?:already )?(?:told|asked) you (?:not )?to|how many times|our convention|the convention (?:here )?is|we (?:don['’]?t |do not |only )?use)\b|^(?:永远不要|不要再|每次都要|记住|不要用|禁止)/i;
/** Said in passing, anywhere in a sentence, these hint that it holds beyond the task. */
const LASTING = [
  // "Always list new API in the docs", whatever the verb
  /(?:^|[,;:] |\bplease )(?:always|never) (?!\w+(?:ed|[^s]s|ing)\b|been|seen|the\b)\w+ \w/i,
  // "Every new option needs a test", "that goes for anything you add", "we can't assume Map", "stick to tabs"
  /\b(?:every|each|all|any) (?:new|public|exported) [\w -]{1,30} (?:needs?|must|should|gets?|has to|have to)\b/i,
  /\b(?:goes|holds|applies) (?:for|to) (?:any|every)|\bhere and (?:any|every|else)where\b/i,
  /\bwe (?:can['’]?t|cannot) (?:assume|rely on)\b|^(?:please )?stick (?:to|with)\b/i,
  /\b(?:and|but) in general\b|^(?:for|in|on|with) [\w -]{1,30},? (?:always|never) \w/i,
  // "Remember this", "note in AGENTS.md that…"
  /\b(?:(?<!(?:\bi|n['’]?t|not) )remember|memori[sz]e|(?:don['’]?t|do not|never) forget|for (?:the )?next time|make (?:it|this) a (?:rule|habit))\b/i,
  /\b(?:claude|agents|gemini)[. ]md\b.*\b(?:should|must|always|never|not to)\b|\b(?:should|must|always|never)\b.*\b(?:claude|agents|gemini)[. ]md\b/i,
  // "We should never…", "the schema must not be edited, ever"
  /\b(?:we|you) (?:should |must |need to |have to |want to )(?:always|never)\b|\b(?:make sure|ensure|be sure|try) (?:to|you|we|that (?:you|we)) (?:always|never)\b/i,
  /\b(?:should|must)(?:n['’]?t| not)\b.*\bever\b|\b(?:should|must) (?:always|never) be (?:\w+ed|run|done|written|kept|made)\b/i,
  /\b(?:we|you) (?:should|must)\b.*\b(?:where(?:ver)? (?:possible|we can|you can)|whenever|in general|generally|by convention|as a habit)\b/i,
  /\b(?:i|we) (?:don['’]?t|do not|never) (?:want|allow|do) (?:any|to (?:ever|see|use|have))\b|\b(?:i|we) (?:always|generally|usually) (?:want|like|use|run)\b/i,
  // "Keep each commit working", "fix any typos you notice"
  /\b(?:keep|make|ensure|for|on|with|in) (?:each|every) (?:commit|pr|pull request|push)\b|\bany [\w ]{1,30} you (?:notice|see|spot|come across)\b/i,
  /\b(?:us(?:e|ing)|write in|(?:answer|reply|respond) in) (?:the )?(?:(?:british|american|us|uk) (?:english|spelling)|english|conventional commits)\b/i,
];
/** "Stick to tabs for that file" is about that file. */
const PARTICULAR = /\b(?:for|in|on) (?:that|those) \w/i;
const CHOICE = /^(?:we |only )?(?:use|run|prefer) .{1,60}(?:,? not |instead of|rather than| over )/i;
const AGAIN = /\b(?:again|any ?more|ever)\W*$/i;
/** "Don't touch it" says nothing to a later session. */
const POINTS = /^(?:\S+ ){1,4}(?:it|that|this|these|those|them|anything)(?: again| any ?more| please)?\W*$/i;

export function findInstruction(prompt: string): Instruction | undefined {
  const { sentences, lineStarts, long, reports } = ownWords(prompt);
  const judged = sentences.map((text, at) => {
    const underHeading = sentences.slice(0, at).some(isHeading);
    const before = sentences[at - 1] ?? '';
    const standsAlone = lineStarts?.has(at) && !underHeading && !leansOn(text, before) && !completes(text, before);
    return { text, standsAlone, weight: underHeading && !text.endsWith('?') ? 'sure' : weigh(text) };
  });
  for (const [at, each] of judged.entries()) {
    const before = judged[at - 1];
    // "Always do that" means nothing without the sentence before it, and a ban less without what to do instead.
    if (before && each.weight && leansOn(each.text, before.text)) before.weight ??= each.weight;
    if (before?.weight && each.weight !== 'sure' && completes(each.text, before.text)) each.weight = before.weight;
  }
  // "No emojis. Not in code, not in commits." is one instruction.
  const beside = judged.filter(({ text, weight }, at) => {
    const isNextToOne = [judged[at - 1], judged[at + 1]].some((each) => each?.weight === 'unsure');
    return !weight && isNextToOne && !text.endsWith('?') && !ONE_OFF.test(text) && mayBeLasting(text);
  });
  for (const each of beside) each.weight = 'unsure';
  // A document's "never" and "always" are about its own task.
  const found = judged.filter(({ text, weight }) => weight && (!long || FOREVER.test(text) || HERE.test(text)));
  // Beside a failure, "never" and "always" may well be the tool's.
  const isOwn = (text: string): boolean => !reports || FOREVER.test(text) || HERE.test(text);
  const sure = !long && found.some(({ text, weight }) => weight === 'sure' && isOwn(text));
  const text = joined(found.filter(({ weight }) => !sure || weight === 'sure'));
  const doubtful = sure ? joined(found.filter(({ text, weight }) => weight !== 'sure' && !isHeading(text))) : '';
  return text ? { text, sure, ...(doubtful && { doubtful }) } : undefined;
}

/** The items of a list have no stops to keep them apart. */
function joined(sentences: readonly { readonly text: string; readonly standsAlone?: boolean }[]): string {
  let all = '';
  for (const { text, standsAlone } of sentences) {
    const gap = all && (standsAlone ? '\n' : /[.!?:;,。！？]$/.test(all) ? ' ' : '; ');
    if (all.length + text.length < MAX_LENGTH) all += gap + text;
  }
  return all;
}

/** Whether a sentence points back at the one before, or says what to use in place of what that one finds fault with. */
function leansOn(sentence: string, before: string): boolean {
  if (POINTS.test(sentence) || /^(?:that|this|it) |\b(?:it|them|\w+ed) (?:in )?there\b/i.test(sentence)) return true;
  const findsFault =
    /n['’]t\b|\b(?:not|breaks?|deprecated)\b/i.test(before) && /`|\w[.#]\w\w|\w\(|[a-z][A-Z]/.test(before);
  return findsFault && /^(?:please |always |just )?(?:stick (?:to|with)|use)\b/i.test(sentence);
}

/** Whether a sentence gives an exception to the one before, or what to do in place of what that one bans. */
function completes(sentence: string, before: string): boolean {
  const banned = /\b(?:never|do(?:n['’]?t| not)) (\w+ )/i.exec(before)?.[1]?.toLowerCase();
  const replaces = banned !== undefined && (sentence.toLowerCase().startsWith(banned) || /\binstead\b/i.test(sentence));
  return /^(?:unless|except)\b/i.test(sentence) || (replaces && !ONE_OFF.test(sentence) && !sentence.endsWith('?'));
}

/** "From now on:" opens a list of instructions. "To hide this in future sessions, run:" does not. */
function isHeading(sentence: string): boolean {
  const rest = sentence.replace(FOREVER, '');
  return sentence.endsWith(':') && rest !== sentence && rest.split(' ').length <= MAX_HEADING_WORDS;
}

function weigh(sentence: string): 'sure' | 'unsure' | undefined {
  const said = sentence.replace(/"[^"]*"|“[^”]*”/g, '"…"');
  const polite = /^(?:(?:can|could|would|will) you(?: please)?)\s+/i;
  const opening = said.replace(FILLER, '');
  const asks =
    /[?？]\W*$/.test(said) || /^(?:why|what|how (?!many times)|should (?:we|i)|did|does|is|are)\b/i.test(opening);
  if (ONE_OFF.test(said) || PROGRAM_HINT.test(said)) return undefined;
  // "I don't want any mocks here, why is that needed?" states something before it asks.
  const stated = asks ? said.replace(/(?:^|[,;]\s+)[^,;]*$/, '') : said;
  const hinted = !PARTICULAR.test(stated) && (LASTING.some((wording) => wording.test(stated)) || soundsLasting(stated));
  if (asks && !polite.test(opening)) return hinted ? 'unsure' : undefined;
  const clauses = [opening, ...opening.split(/[,;:]\s+|\s[—–-]\s|\s(?:and|but)\s/).slice(1)].map((clause) =>
    clause
      .replace(polite, '')
      .replace(HERE, '')
      .replace(FOREVER, '')
      .replace(/^[\s,:]+/, '')
      .replace(FILLER, ''),
  );
  const [main = ''] = clauses;
  const some = (wording: RegExp): boolean => clauses.some((clause) => wording.test(clause));
  const vague = clauses.every((clause) => POINTS.test(clause));
  const directs = some(ORDERS) || some(FORBIDS) || some(ABSOLUTE_MAYBE) || some(HABIT);
  if (FOREVER.test(opening))
    return (directs || /^(?:add|update) /i.test(main) || soundsLasting(main)) && !vague ? 'sure' : 'unsure';
  if (vague) return hinted || some(ABSOLUTE_MAYBE) || (some(FORBIDS) && AGAIN.test(said)) ? 'unsure' : undefined;
  // After "and", "always use" may go on describing the product.
  if (ABSOLUTE_WORK.test(main) && !/^(?:you|we) (?:always|never) (?!use\b)|^you (?:always|never)/i.test(main))
    return /^always use the .* here\W*$/i.test(main) ? 'unsure' : 'sure';
  if (HERE.test(said) && (some(FORBIDS) || some(ABSOLUTE_MAYBE) || /^(?:we |only )?use\b/i.test(main))) return 'sure';

  const tool = /^(?:we )?(?:(?:do(?:n['’]?t| not)|stop|only) )?us(?:e|ing) `?([\w-]+)`?(.*)/i.exec(main);
  const corrects = /^(?:no+|nope|wrong)\b/i.test(said);
  // "Use git to find out" is a request, and "no, use git stash" a step.
  const bare = /^\W*(?:$|(?:here|instead|not|never|rather|please|commands?)\b)/i.test(tool?.[2] ?? '');
  if (tool && isProgram(tool[1] ?? '') && bare) {
    return corrects || some(FORBIDS) || CHOICE.test(main) || /^we /i.test(main) ? 'sure' : 'unsure';
  }
  const doubtful = [ABSOLUTE_MAYBE, HABIT].some(some) || TASTE.test(main) || FORBIDS.test(main);
  // "No, use the other file" chooses once.
  const chooses = (some(CHOICE) || (tool && corrects)) && !/\buse (?:the other|this|that|\d)/i.test(said);
  return hinted || doubtful || chooses ? 'unsure' : undefined;
}
