import { GRAMMARS, grammarOf, languageOf } from '../../languages/grammars.ts';
import type { Entry } from '../entry.ts';
import { type ConstructName, constructIn } from './constructs.ts';
import { isProgram } from './programs.ts';

/**
 * What a preference waits for. One that comes too late does harm, so each thing that it asks for needs a cue in plain
 * wording, or it has no scope and every session gets it. So does one about how to work: by the time that the agent asks
 * to run a command, telling it costs a request.
 */
export type Cue =
  /** "Never call console.log, use the logger" */
  | { readonly code: string }
  /** "Error messages start in lower case", "Every public function needs a docstring" */
  | { readonly construct: ConstructName }
  /** "Don't disable linters in .golangci.yml" */
  | { readonly file: string }
  /** "In Python, always add type hints" */
  | { readonly language: string };

const OPENING =
  /^(?:(?:no(?=[,.!]|$)|and|but|so|also|just|please|ok|then|going forward|from now on|in (?:the )?future|in this \w+|i really|i|we|you)\b[\s,]*)+/i;
/** Commas in brackets, and in a list of names, part no clauses. */
const BETWEEN_CLAUSES =
  /(?:[;:]|,(?! (?:or |and )?`))(?![^(]*\))\s+|\s(?:--?|[—–])\s|\s(?=and (?:always|never|don|add|update|run))/;
const BAN =
  /\b(?:never|do(?:n['’]?t| not)|can(?:['’]?t|not)|(?:should|must)(?:n['’]?t| not)|stop|avoid|instead of|rather than)\b|^(?:no|not) |(?<=^prefer .*) over | not (?=[`%])/i;
const IS_MISSING =
  /\b(?:does(?:n['’]?t| not) (?:exist|work)|is(?:n['’]?t| not) (?:available|supported|allowed)|is (?:banned|forbidden|deprecated))\b/i;
const DIRECTS =
  /\b(?:always|never|should|must|needs?|ha(?:s|ve) to|gets? an?)\b|^(?:do(?:n['’]?t| not)|no|not|avoid|stop|add|update|write|keep|make|put|use|prefer|stick|document|list|include|follow|check|be|name|mark|set|remember)\b/i;
const PROCESS =
  /^(?:(?:always|never|do(?:n['’]?t| not)|stop) )?(?:run|commit|push|merge|rebase|install|ask|reply|answer|tell|plan|edit|touch|modify|change|read|pass|skip)|\b(?:before|first|unless|without asking|dependenc\w+|librar(?:y|ies)|commits|PRs?|pull requests?|branch(?:es)?)\b/i;
/** It guards what is there already, which no new code shows to be at stake. */
const OF_EXISTING =
  /\b(?:existing|alone|intact|in sync|up to date|compatib\w+|(?:renam|remov|delet|stripp?|overwrit|truncat|preserv|rewrit|reformat|reorder)(?:e|es|ed|ing)?|(?:must|should) (?:stay|remain))\b/i;
/** What may stand between a ban and the name that it bans, if it is the writing of that name. */
const WRITING =
  /^(?:never|do(?:n['’]?t| not)|can(?:['’]?t|not)|stop|avoid|instead of|rather than|over|no|not)(?: ever)?(?: (?:use|using|use of|call|calling|import|importing|writ(?:e|ing) to|assume|rely on|throw|raise|reach for))?(?: the| stdlib| native)? ?$/i;
/** It is about whether to write something at all, and so is due before the agent does, or where it does not. */
const ADDS_WORK =
  /^(?:always |never |do(?:n['’]?t| not) |remember to |make sure (?:to|you) )?(?:add|write|include|update|document|list|cover|create)\b|^no /i;
const INSTEAD = /^(?:always )?(?:use|prefer|stick|assign|call|write|return|go through|do (?:that|this|it))\b/i;
const OPEN_ENDED =
  /\b(?:anything else|any other|or other|etc|and (?:the like|so on|friends)|such as|e\.g|newer|similar)\b|…|\.\.\.(?!\))/i;

/** What stands before the thing whose arrival makes more work due. */
const CONDITION =
  /\b(?:when(?:ever)?|if|any ?time|every time) (?:you |we )?(?:add|create|introduce)(?:ing)? (?:an? |any )?(?:new )?|\b(?:every|each|any|all) (?:new |(?=public |exported ))|^new |\b(?:any|every)thing (?=exported |public )|\bnew (?=public |exported )/i;
/** That thing, up to the rest of its sentence. Where several are listed, or it is not plain, there is none. */
const THING =
  /^((?:[\w-]+ ){0,2}?[\w-]+)(?:[.!]?$|(?=,? (?:also |please )?(?:add|list|document|update|put|give|write|make|register) | (?:has|have|must|should|needs?|gets?|goes|go|is|are|to|in|you|also)\b))/i;
/** Any work is one of these. */
const ANYTHING =
  /\b(?:code|features?|functionality|behaviou?rs?|changes?|work|logic|things?|stuff|ones?|any(?:thing)?|or|and|it|that)\b/i;

const CODE =
  /`([^`]+)`|(?<![\w./])(\w*(?:(?:\.|::|#)[A-Za-z_]\w*)+|\w+(?=\()|[A-Z][a-z]+(?:[A-Z][a-z]+)+|%[a-z]\b)(?![\w/])/g;
/** Code with more in it than one name would not be written again letter for letter. */
const ONE_NAME = /^(?:%[a-z]|[.@#]?[A-Za-z_][\w./:#-]*[\w!])$/;
/** "Map" is code in "WeakMap (or Map, or Set)". */
const LISTED = /(?:\bor|[,/]) ?([A-Z][a-z]+)\b/g;
const DATA_FILE =
  /\.(?:md|rst|json|ya?ml|toml|ini|cfg|lock|sql|txt|env|sh|html|css|csv|xml|db|local|com|org|net|io|dev)$/;
const LANGUAGE =
  /^(?:In|For) ([\w#+]+)\b(?: code| files)?,|\b([A-Z][\w#+]+) only$|\bin (?:our |the )?([A-Z][\w#+]+) (?:code|files)\b/gm;
/** A clause is about what it names this early, as "Keep typing-only imports in a block" is. */
const SUBJECT_WITHIN = 20;

const known = new WeakMap<Entry, readonly Cue[] | undefined>();

/** Any one of the cues makes the preference due. */
export function scopeOf(entry: Entry): readonly Cue[] | undefined {
  if (entry.category !== 'preferences' || entry.pinned || entry.files.length > 0) return undefined;
  if (!known.has(entry)) known.set(entry, findScope(entry));
  return known.get(entry);
}

function findScope(entry: Entry): Cue[] | undefined {
  const { summary } = entry;
  if (OF_EXISTING.test(summary) || (summary.match(/(?<![\w./])\w[\w-]*(?![./]?\w| \d)/g) ?? []).some(isCommand))
    return undefined;
  const isOfProcess = summary
    .split(/(?<=[.!])\s+|\n/)
    .flatMap(clausesOf)
    .some((clause) => PROCESS.test(clause));
  return (isOfProcess ? undefined : languageOfPreference(entry)) ?? cuesOf(summary);
}

function clausesOf(sentence: string): string[] {
  return sentence.split(BETWEEN_CLAUSES).map((clause) => clause.replace(OPENING, ''));
}

function cuesOf(text: string): Cue[] | undefined {
  const cues: Cue[] = [];
  for (const sentence of text.split(/(?<=[.!])\s+|\n/)) {
    const clauses = clausesOf(sentence);
    // The command that would add one is held back, so even "ask first" comes in time.
    if (
      constructIn(sentence) === 'dependencies' &&
      clauses.filter((clause) => DIRECTS.test(clause) && !/^not /.test(clause)).length < 2
    ) {
      cues.push({ construct: 'dependencies' });
      continue;
    }
    if (clauses.some((clause) => PROCESS.test(clause))) return undefined;
    const condition = CONDITION.exec(sentence);
    if (condition) {
      const cue = cueOfCondition(sentence, condition);
      if (!cue) return undefined;
      cues.push(cue);
      continue;
    }
    for (const [at, clause] of clauses.entries()) {
      const found = OPEN_ENDED.test(clause) ? [] : (bannedIn(clause) ?? subjectOf(clause));
      const isAlternative = INSTEAD.test(clause) && (cues.length > 0 || /^not /.test(clauses[at + 1] ?? ''));
      if (found.length === 0 && DIRECTS.test(clause) && !isAlternative) return undefined;
      cues.push(...found);
    }
  }
  return cues.length > 0 ? cues : undefined;
}

function cueOfCondition(sentence: string, { 0: words, index }: RegExpExecArray): Cue | undefined {
  const thing = THING.exec(sentence.slice(index + words.length))?.[1]?.replace(/^(?:exported|public)$/, '$& names');
  // "Don't add new helpers" is of use only beforehand.
  if (!thing || ANYTHING.test(thing) || BAN.test(sentence.slice(0, index))) return undefined;
  const construct = constructIn(`new ${thing}`);
  return construct && { construct };
}

/** The names that a clause forbids, or else the one file in which it forbids something. None if they are not plain. */
function bannedIn(clause: string): Cue[] | undefined {
  const start = IS_MISSING.test(clause) ? 0 : BAN.exec(clause)?.index;
  if (start === undefined) return undefined;
  const [what = '', where = ''] = clause.slice(start).split(/ (?:in|inside|from|on|after|for) /);
  const first = what.search(CODE);
  if (first > 0 && !WRITING.test(what.slice(0, first).trim())) return [];
  const names = [...what.matchAll(CODE)].map(([, quoted, bare]) => (quoted ?? bare ?? '').replace(/\(.*\)$/, ''));
  if (names.some((name) => !ONE_NAME.test(name) || isFile(name) || isProgram(name) || GRAMMARS.has(name.toLowerCase())))
    return [];
  const listed = [...what.matchAll(LISTED)].map(([, name = '']) => name);
  const asWritten = (name: string): string => name.replace(/^[A-Z]\w*(?:#|\.prototype\.)/, '.');
  if (names.length > 0) return [...names, ...listed].map((name) => ({ code: asWritten(name) }));
  const file = /^`?([\w./-]*\w)`?(?: in this \w+)?\.?$/.exec(where)?.[1];
  return file && isFile(file) ? [{ file }] : undefined;
}

/** The kind of code that a clause is about, unless that is only one of several. */
function subjectOf(clause: string): Cue[] {
  if (ADDS_WORK.test(clause)) return [];
  const [prose = ''] = clause.split(/[`(]|\b(?:for|as|to|of)\b/);
  const opening = prose.slice(0, SUBJECT_WITHIN + 10);
  const construct = /\b(?:and|or)\b|\//.test(opening) ? undefined : constructIn(prose, SUBJECT_WITHIN);
  // Most advice on functions is about the code in them, which any edit writes.
  if (construct && construct !== 'definitions') return [{ construct }];
  if (/\b(?:every|each|all|any) regex/i.test(clause)) return [{ construct: 'regular expressions' }];
  return /\bin (?:the |our )?tests(?! (?:or|and))\b/i.test(clause) ? [{ construct: 'tests' }] : [];
}

/** These names are also a language's, as in "In Python" and "on node". */
const isCommand = (word: string): boolean => isProgram(word) && !/^(?:python|node|bash)$/i.test(word);

const isFile = (name: string): boolean =>
  name.endsWith('/') || (name.includes('.') && (DATA_FILE.test(name) || Boolean(grammarOf(name))));

/** Several sentences may be about several things, unless a heading limits them all. */
function languageOfPreference({ summary, tags }: Entry): Cue[] | undefined {
  const text = [...tags, /[.!] \S/.test(summary) ? '' : summary].join('\n');
  const words = [...text.matchAll(LANGUAGE)].map((match) => match.slice(1).join('').toLowerCase());
  const [language, ...others] = new Set(words.flatMap((word) => (GRAMMARS.has(word) ? languageOf(word) : [])));
  return language && others.length === 0 ? [{ language }] : undefined;
}
