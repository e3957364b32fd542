import { stemmer } from 'stemmer';

/** Scripts that are written without spaces, or that glue endings to words. They are indexed by pairs of characters. */
const UNSPACED = '\\u0e00-\\u0e7f\\u3041-\\u30fa\\u30fc-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7af';
const LETTER = '0-9A-Za-z_\\u00c0-\\u00d6\\u00d8-\\u00f6\\u00f8-\\u0dff\\u10a0-\\u1fff';
const WORD = new RegExp(`[${UNSPACED}]+|[${LETTER}]+`, 'g');
const STARTS_UNSPACED = new RegExp(`^[${UNSPACED}]`);
const JOINT = /_+|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/;
/** Longer words are hashes and blobs. */
const MAX_WORD = 48;
const MAX_REMEMBERED = 200_000;

const GRAMMAR = new Set(
  `a about after again against all also am an and any are aren as at be because been before being between both but by
  can cannot could couldn did didn do does doesn doing don down during each else even ever every few for from further
  had has have having he her here him his how i if in instead into is isn it its itself just let ll may me might more
  most much must my no nor not now of off ok okay on once only onto or other our ours out over own per please re really
  same shall she should shouldn so some still such than thank thanks that the their them then there these they this those
  though through to too under until up us ve very via was wasn we were what when whenever where whether which while who
  whom whose why will with within without won would yes yet you your`.split(/\s+/),
);

const remembered = new Map<string, readonly string[]>();

export function wordsOf(text: string): string[] {
  return text.normalize('NFKC').match(WORD) ?? [];
}

/** The stems of a word's parts, and the whole of it too if it is an identifier of several. */
export function termsOfWord(word: string): readonly string[] {
  let terms = remembered.get(word);
  if (!terms) {
    if (remembered.size > MAX_REMEMBERED) remembered.clear();
    terms = STARTS_UNSPACED.test(word) ? pairsOf(word) : stemsOf(word);
    remembered.set(word, terms);
  }
  return terms;
}

export function isIdentifier(word: string): boolean {
  return JOINT.test(word);
}

export function termsOf(text: string): string[] {
  return wordsOf(text).flatMap(termsOfWord);
}

function pairsOf(run: string): string[] {
  const pairs = Array.from({ length: Math.max(1, run.length - 1) }, (_, at) => run.slice(at, at + 2));
  // Hiragana alone is grammar.
  return pairs.filter((pair) => !/^[\u3041-\u309f]+$/.test(pair));
}

function stemsOf(word: string): string[] {
  if (word.length > MAX_WORD) return [];
  const parts = word
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .split(JOINT)
    .filter(Boolean)
    .map((part) => part.toLowerCase());
  const meaningful = parts.filter((part) => part.length > 1 && !GRAMMAR.has(part) && !/^\d\d$/.test(part));
  return (parts.length > 1 ? [...meaningful, parts.join('')] : meaningful).map(stemmer);
}
