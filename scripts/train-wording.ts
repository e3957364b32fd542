import { readFileSync, writeFileSync } from 'node:fs';
import { ownWords } from '../src/engine/memory/instructions/own-words.ts';
import { featuresOf, scoreOf } from '../src/engine/memory/instructions/wording.ts';

/**
 * Fits the weights by which a sentence is taken for a standing instruction, by logistic regression:
 *
 *     npx tsx scripts/train-wording.ts PROMPTS.json...
 *
 * The sentences in scripts/wording are model-written. Each JSON file is an array of real prompts that hold no standing
 * instruction; docs/memory.md names their sources. They add no words of their own to the model.
 */

const OUTPUT = 'src/engine/memory/instructions/weights.json';
const MIN_SENTENCES = 2;
const ROUNDS = 400;
const RATE = 0.3;
const PENALTY = 0.7;
/** Smaller weights are left out. */
const MIN_WEIGHT = 0.12;

const linesOf = (name: string): string[] => readFileSync(`scripts/wording/${name}.txt`, 'utf8').trim().split('\n');
const examplesOf = (sentences: Iterable<string>, label: number): { features: string[]; label: number }[] =>
  [...sentences].map((sentence) => ({ features: featuresOf(sentence), label }));

const written = [...examplesOf(linesOf('standing'), 1), ...examplesOf(linesOf('other'), 0)];
const prompts: string[] = process.argv.slice(2).flatMap((file) => JSON.parse(readFileSync(file, 'utf8')));
const real = new Set(prompts.map(ownWords).flatMap(({ sentences, long }) => (long ? [] : sentences)));
const examples = [...written, ...examplesOf(real, 0)];

const uses = new Map<string, number>();
for (const feature of written.flatMap(({ features }) => features)) uses.set(feature, (uses.get(feature) ?? 0) + 1);
const known = [...uses].flatMap(([feature, count]) => (count >= MIN_SENTENCES ? feature : [])).sort();
const weights = new Map(known.map((feature) => [feature, 0]));

// AdaGrad, over all the examples at once.
const squares = new Map<string, number>();
for (let round = 0; round < ROUNDS; round++) {
  const slopes = new Map([...weights].map(([feature, weight]) => [feature, feature ? PENALTY * weight : 0]));
  for (const { features, label } of examples) {
    const error = 1 / (1 + Math.exp(-scoreOf(features, weights))) - label;
    for (const feature of features) if (slopes.has(feature)) slopes.set(feature, (slopes.get(feature) ?? 0) + error);
  }
  for (const [feature, slope] of slopes) {
    const square = (squares.get(feature) ?? 1e-8) + slope ** 2;
    squares.set(feature, square);
    weights.set(feature, (weights.get(feature) ?? 0) - (RATE * slope) / Math.sqrt(square));
  }
}

const kept = [...weights].filter(([, weight]) => Math.abs(weight) >= MIN_WEIGHT);
const rows = kept.map(([feature, weight]) => `  [${JSON.stringify(feature)}, ${Number(weight.toFixed(2))}]`);
writeFileSync(OUTPUT, `[\n${rows.join(',\n')}\n]\n`);
console.log(`${kept.length} weights from ${examples.length} sentences.`);
