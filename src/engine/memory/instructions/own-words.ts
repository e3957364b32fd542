import { ADVICE_REQUEST } from '../advice.ts';
import { HEADINGS } from '../inject.ts';

/** The prose of a prompt that the user wrote, as far as its shape tells. */
export interface OwnWords {
  readonly sentences: readonly string[];
  /** The indexes of those that open a line. */
  readonly lineStarts?: ReadonlySet<number>;
  /** The prompt is a document, such as a plan or a template, and may well be somebody else's. */
  readonly long: boolean;
  /** It has several lines and opens with a failure, so the others may be pasted. */
  readonly reports?: boolean;
}

const MAX_READ = 20_000;
const LONG_CHARACTERS = 1000;
const LONG_LINES = 12;
const MAX_SENTENCE = 400;

/** What an agent or Reckoner puts after the user's words. */
const APPENDED = ['--- Content from referenced files ---', ...Object.values(HEADINGS)];
const NOT_PROSE =
  /^(?:\s{4}|\t|\s*(?:[>$❯⏺│|#{[+]|\/[/*]|\d+\s*[|:→]|\d{4}-\d\d|at \S+ \(|[\w./-]+:\d+|(?:npm |\w*)(?:error|err!|warn(?:ing)?|hint|note|info|fatal|help|tip)(?:\[\w+\])?[:!] ?|npm (?:error|warn)))/i;
/** A line that announces a paste. */
const INTRODUCES =
  /\b(?:log|logs|output|error|errors|trace|traceback|message|says?|said|wrote|prints?|shows?|got|get|see|this|comment|review|issue|readme|docs?|file|text|prompt|following|plan|failed|fails)\b[^:]{0,30}:(?:\s|$)/i;
const FAILURE = /\b(?:warnings?|errors?|fail(?:s|ed|ing|ure)?|crash(?:es|ed)?|exception)\b/i;
const OWN_HEADING = /from now on|going forward|in (?:the )?future|remember|rules?\b/i;

export function ownWords(prompt: string): OwnWords {
  // Feedback that the user sent with the send key comes back as a prompt.
  if (prompt.includes(ADVICE_REQUEST) || prompt.startsWith('Reckoner ')) return { sentences: [], long: false };
  const typed = APPENDED.reduce((text, mark) => text.split(mark, 1)[0] ?? '', prompt.slice(0, MAX_READ));
  const lines = typed
    // A fence that is never closed runs to the end, unless a sentence only mentions it.
    .replace(/(```|~~~|""")(?:[\s\S]*?\1|(?!(?<=\w ```)\w* \w)[\s\S]*)/g, '\n')
    .replace(/^\s*<([a-z][\w-]*)[^>\n]*>[\s\S]*?(?:<\/\1>|(?![\s\S]))/gim, '\n')
    .split(/\r\n|\r|\n/);
  const sentences: string[] = [];
  const lineStarts = new Set<number>();
  for (const line of lines.filter((each) => each.trim() && !NOT_PROSE.test(each))) {
    const paste = INTRODUCES.exec(line);
    const introduces = paste && !OWN_HEADING.test(line.slice(0, paste.index + paste[0].length));
    const own = introduces ? line.slice(0, paste.index + paste[0].length) : line;
    lineStarts.add(sentences.length);
    const found = sentencesOf(own.replace(/^\s*(?:[-*•]|\d+[.)])\s+/, '').trim());
    sentences.push(...found.filter((each) => each.length <= MAX_SENTENCE));
    if (introduces) break;
  }
  const prose = lines.filter((line) => line.trim());
  return {
    sentences,
    lineStarts,
    reports: prose.length > 1 && FAILURE.test(prose[0] ?? ''),
    long: prose.length > LONG_LINES || prose.join().length > LONG_CHARACTERS,
  };
}

/** A stop inside quotes ends no sentence. */
function sentencesOf(line: string): string[] {
  const found =
    line.match(/(?:"[^"]*"|“[^”]*”|`[^`]*`|\b(?:e\.g|i\.e|etc|vs)\.|[.!?](?=\S)|[^.!?。！？])+[.!?。！？]*/g) ?? [];
  return found.map((each) => each.trim()).filter(Boolean);
}
