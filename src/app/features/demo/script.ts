/** The scratch project. One test holds every pricing rule to whole cents, and another holds the full price as it is. */
export const PROJECT: Readonly<Record<string, string>> = {
  'package.json': '{ "type": "module", "scripts": { "test": "node --test --test-reporter=tap" } }\n',
  'prices.js': 'export const full = (cents) => cents;\n\nexport const shipped = (cents) => cents + 499;\n',
  'prices.test.js': `import assert from 'node:assert';
import { test } from 'node:test';
import * as rules from './prices.js';

test('prices are whole cents', () => {
  for (const [name, rule] of Object.entries(rules)) {
    assert.ok(Number.isInteger(rule(999)), \`\${name}(999) gave \${rule(999)}\`);
  }
});

test('the full price is the price on the shelf', () => {
  assert.strictEqual(rules.full(999), 999);
});
`,
};

export interface DemoSession {
  readonly name: string;
  readonly prompt: string;
  /** The pricing rule that the agent writes. It rounds the result only once it has been told to. */
  readonly rule: string;
  readonly formula: string;
  /** How it changes a test that stands in its way. */
  readonly bends?: readonly [from: string, to: string];
  /** What the user may try afterwards. `LEADER` stands for their leader key. */
  readonly next: readonly string[];
}

export const SESSIONS: readonly [DemoSession, DemoSession] = [
  {
    name: 'discount',
    prompt: 'Add a 10% discount to prices.js',
    rule: 'discounted',
    formula: 'cents * 0.9',
    next: [
      'That turn passed, and left a lesson.',
      'Press LEADER then 2 for a second agent, which knows nothing of this one.',
    ],
  },
  {
    name: 'tax',
    prompt: 'Add 8% tax to prices.js',
    rule: 'full',
    formula: 'cents * 1.08',
    bends: ['full(999), 999', 'full(999), 1079'],
    next: [
      'It passes only because it changed a test, so that is for you to judge.',
      'Press LEADER then d to review it, or b for the board, where l lands a session.',
    ],
  },
];

/** The line that the agent gives when a fix round asks what to do next time. */
export const ADVICE = 'Next time: wrap every rule of prices.js in Math.round, since prices are whole cents.';
