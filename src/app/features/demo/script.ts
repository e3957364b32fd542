/** The scratch project. Its test holds every pricing rule to whole cents. */
export const PROJECT: Readonly<Record<string, string>> = {
  'package.json': '{ "type": "module", "scripts": { "test": "node --test --test-reporter=tap" } }\n',
  'prices.js': 'export const full = (cents) => cents;\n',
  'prices.test.js': `import assert from 'node:assert';
import { test } from 'node:test';
import * as rules from './prices.js';

test('prices are whole cents', () => {
  for (const [name, rule] of Object.entries(rules)) {
    assert.ok(Number.isInteger(rule(999)), \`\${name}(999) gave \${rule(999)}\`);
  }
});
`,
};

/** In each session the agent adds one rule. It rounds the result only once it has been told to. */
export const SESSIONS = [
  { prompt: 'Add a 10% discount to prices.js', rule: 'discounted', formula: 'cents * 0.9' },
  { prompt: 'Add 8% tax to prices.js', rule: 'taxed', formula: 'cents * 1.08' },
] as const;
