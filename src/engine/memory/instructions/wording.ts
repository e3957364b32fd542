import pairs from './weights.json';

/**
 * People state a lasting instruction in more ways than a list of patterns can foresee: "docstrings are numpy style around
 * here". So sentences are also scored by a linear model of their words, which scripts/train-wording.ts fits.
 */

/** The bias is the weight of the empty feature. */
type Weights = ReadonlyMap<string, number>;

/** With this score, about one in thirty of real users' other prompts is offered. */
const LASTING_SCORE = 0.3;
const POSSIBLE_SCORE = -0.7;
/** The score of a shorter sentence is mostly chance, and that of a longer one grows with its length. */
const LEAST_WORDS = 4;
const MOST_WORDS = 30;

const WORD = /[\w'./#@:-]*\w|[?,:]/g;
const CODE = /[_./#@]|[a-z][A-Z]/;
/** A general statement tends to have plurals in it, and a report the past tense. */
const ENDING = /^(?!(?:this|always|does|needs|gets|goes)$)\w{2,}[^s](s)$|^\w{3,}(ed|ing)$/;

/** A sentence's words and pairs of words, each also with its ending alone. */
export function featuresOf(sentence: string): string[] {
  const plain = sentence.replaceAll('’', "'").replace(/`[^`]*`|"[^"]*"/g, ' a_b ');
  const words = (plain.match(WORD) ?? []).map((word) =>
    CODE.test(word) ? 'CODE' : /\d/.test(word) ? 'NUMBER' : word.toLowerCase().replaceAll("'", ''),
  );
  const endings = words.map((word) => word.replace(ENDING, '-$1$2'));
  const pairsOf = (all: readonly string[]): string[] =>
    [...all, '$'].map((word, at) => `${all[at - 1] ?? '^'} ${word}`);
  return [...new Set(['', ...words, ...endings, ...pairsOf(words), ...pairsOf(endings)])];
}

/** The log-odds that the sentence is a standing instruction. */
export function scoreOf(features: readonly string[], weights: Weights): number {
  return features.reduce((sum, each) => sum + (weights.get(each) ?? 0), 0);
}

let fitted: Weights | undefined;

function scoresOver(sentence: string, score: number): boolean {
  fitted ??= new Map(pairs as [string, number][]);
  return sentence.split(' ').length <= MOST_WORDS && scoreOf(featuresOf(sentence), fitted) > score;
}

export function soundsLasting(sentence: string): boolean {
  return sentence.split(' ').length >= LEAST_WORDS && scoresOver(sentence, LASTING_SCORE);
}

/** A weaker test, for a sentence beside one that sounds lasting. */
export function mayBeLasting(sentence: string): boolean {
  return scoresOver(sentence, POSSIBLE_SCORE);
}
