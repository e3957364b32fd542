import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { splitWords } from '../../src/app/panel/run-command.ts';
import { specSteps } from '../../src/engine/factory/intent/spec.ts';
import { parseCondition } from '../../src/engine/factory/pipeline/condition.ts';
import { checkPipeline } from '../../src/engine/factory/pipeline/parse.ts';
import { findVerdict } from '../../src/engine/factory/pipeline/verdict.ts';
import { definitionOf, readOnly } from '../../src/engine/languages/definition.ts';
import { syntaxOf } from '../../src/engine/languages/grammars.ts';
import { openFolder } from '../../src/engine/languages/registry.ts';
import { parseEntries } from '../../src/engine/memory/parse.ts';
import { vetAnswer } from '../../src/engine/memory/reflections/changes.ts';
import { isValid, lessonOf, parseReflection } from '../../src/engine/memory/reflections/document.ts';
import { termsOf } from '../../src/engine/memory/terms.ts';
import { SetupError } from '../../src/engine/platform/errors.ts';
import { redact } from '../../src/engine/platform/redact.ts';
import { oneLine } from '../../src/engine/platform/text.ts';
import { parseKeys } from '../../src/engine/terminal/keys.ts';
import { parseOutput } from '../../src/engine/verify/read-output.ts';

// A program, so that its memory can be capped. It prints a line for each parser that hangs, or that
// throws anything but a refusal.

const RUNS = Number(process.env.FC_RUNS ?? 25);
/** At this length linear work takes milliseconds, and quadratic work longer than the limit. */
const LONG = 150_000;
const LIMIT_MS = Number(process.env.FUZZ_LIMIT_MS ?? 8000);

const nowhere = join(import.meta.dirname, 'nowhere');
const withMakefile = (text: string) =>
  Object.create(openFolder(nowhere, {}), { names: { value: ['Makefile'] }, read: { value: () => text } });
const imports = (grammar) => (text: string) => syntaxOf(grammar).references([text], text);

/** Each parser, with a sample whose pieces are shuffled and repeated. */
const PARSERS: Record<string, [(text: string) => unknown, string]> = {
  'command line': [splitWords, `undo --except "a b" 'c' \\"`],
  // The Markdown library takes quadratic time on a single list item of thousands of lines.
  spec: [
    (text) => specSteps(text.slice(0, LONG / 10)),
    '# Spec\n## Tasks\n- [ ] one\n  - [x] *two*\n### Task 1: `a` [b](c)\n> 1. d',
  ],
  condition: [parseCondition, 'outcome=success && context.a!="b c"'],
  pipeline: [
    checkPipeline,
    'digraph g { graph [model_stylesheet="* { llm_model: a; }"] a -> b [label="[Y] x"] /* c */ }',
  ],
  verdict: [(text) => findVerdict(text, ['PASS', 'FAIL']), '**Verdict:** [P] PASS - fine. FAIL!\n'],
  memory: [
    (text) => parseEntries(text, { path: 'mistakes.md', category: 'mistakes', scope: 'project' }),
    '## 2026-01-02 03:04\nid: a\nfiles: a, b\n\n[auto-verify] x in y — z (fixed)\nfix:\n```diff\n-a\n```\n<!-- b -->',
  ],
  reflection: [
    (text) => [lessonOf(parseReflection(text)), isValid(parseReflection(text))],
    '## Lesson learned\n**Goal:** none.\n1. **What worked** - a\n```',
  ],
  retro: [(text) => vetAnswer(text, nowhere, () => []), '```json\n{ "changes": [{ "file": "a" }] }'],
  terms: [termsOf, 'parseHTTPServer2 snake_case 日本語 running'],
  secrets: [redact, 'password: "a1" Bearer sk-ab https://u:p@h -----BEGIN PRIVATE KEY----- eyJab.cd mysql -p'],
  escapes: [(text) => [oneLine(text), parseKeys(text, true)], '\x1b[1;2m\x1b]8;;a\x07\x1b[200~\x1b[<0;1M\x1bP\x1b\\'],
  'Python imports': [imports('python'), 'from ..a.b import (c as d, e) # f'],
  'script imports': [imports('typescript'), 'import { a as b } from "c"; require("d") /* e */ export * from'],
  'Rust imports': [imports('rust'), 'pub use crate::a::{b as c, d::*}; mod e;'],
  'Go imports': [imports('go'), 'import ( a "b/c" ) a.Name'],
  'Java imports': [imports('java'), 'import static a.b.C.*;'],
  makefile: [
    (text) => [definitionOf('make test', withMakefile(text)), readOnly(text)],
    'test: a $(B)\n\tsh ./c.sh; npm run d && prettier --write\nexport B := e',
  ],
  'check output': [
    (stdout) => void parseOutput({ stdout }).catch((error) => console.log(`check output: ${error}`)),
    'a.ts(1,2): error TS1: b\nnot ok 1 - c\n  ---\n--- FAIL: D\n  1:2  error  e  f\n --> g.rs:1:2\n{"a":[',
  ],
};

for (const [name, [parse, sample]] of Object.entries(PARSERS)) {
  const pieces = sample.match(/\w+|\W/g) ?? [];
  const mix = fc.array(fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: 'binary', maxLength: 2 })), {
    size: 'medium',
  });
  const stretch = fc.noBias(fc.tuple(fc.nat(pieces.length - 1), fc.integer({ min: 1, max: 3 })));
  const cases = [
    ...fc.sample(mix, { seed: 11, numRuns: RUNS * 8 }).map((parts) => [parts.join(''), '']),
    ...fc
      .sample(stretch, { seed: 11, numRuns: RUNS })
      .map(([at, length]) => [pieces.slice(0, at).join(''), pieces.slice(at, at + length).join('')]),
  ];
  const context = { run: () => {} };
  for (const [start, repeated] of cases) {
    context.run = () => parse(`${start}${''.padEnd(LONG, repeated)}x§`);
    try {
      runInNewContext('run()', context, { timeout: LIMIT_MS });
    } catch (error) {
      if (error instanceof SetupError) continue;
      console.log(`${name}: ${JSON.stringify(start)}, then many ${JSON.stringify(repeated)}: ${error}`.slice(0, 300));
      break;
    }
  }
}
