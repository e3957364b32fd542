import fc from 'fast-check';
import { expect, test } from 'vitest';
import { workListToDot } from '../../../src/engine/factory/intent/work-list.ts';
import { checkPipeline, parsePipeline } from '../../../src/engine/factory/pipeline/parse.ts';
import { redactSource } from '../../../src/engine/factory/pipeline/quote.ts';

const graph = (body: string) => `digraph G {\nstart [shape=Mdiamond]\ndone [shape=Msquare]\n${body}\n}`;
const problems = (body: string) =>
  checkPipeline(graph(body)).diagnostics.map((d) => `${d.line} ${d.severity} ${d.message}`);

test('both dialects read alike: commas or none, bare or quoted values, dotted keys, comments anywhere', () => {
  const bare = `a [shape=box, prompt="One\\nTwo \\"2\\" http://x", timeout=15m, llm_model=gpt-5.4, goal_gate=true][max_retries=2]
    start -> /* to a */ a -> done // end`;
  const quoted = `a [shape="box" # the only step
    llm_prompt="One\r\nTwo \\"2\\" http://x" timeout="900s" llm_model="gpt-5.4" goal_gate="true" max_retries="2" human.hint=x]
    start -> a; a -> done;`;
  const expected = {
    prompt: 'One\nTwo "2" http://x',
    timeoutMs: 900_000,
    model: 'gpt-5.4',
    goalGate: true,
    maxRetries: 2,
  };
  for (const body of [bare, quoted]) expect(parsePipeline(graph(body)).nodes.get('a')).toMatchObject(expected);
});

test('the stylesheet goes from * to shape, class and id, under explicit attributes and subgraph defaults', () => {
  const { nodes } = parsePipeline(
    graph(`model_stylesheet="#c { llm_model: id } .loop-a, .fast { llm_model: class; } diamond { llm_model: shape } * { llm_model: any }"
      node [prompt=P] a; b [shape=diamond]; c [class="x,fast"]; d [class=fast llm_model=own]
      subgraph s { label="Loop A"; node [timeout=1s]; e }  f
      start -> a -> b -> c -> d -> e -> f -> done`),
  );
  expect([...'abcde'].map((id) => nodes.get(id).model)).toEqual(['any', 'shape', 'id', 'own', 'class']);
  expect([nodes.get('e').timeoutMs, nodes.get('f').timeoutMs]).toEqual([1000, undefined]);
});

test.each([
  ['a [prompt=P\nstart -> a -> done', /^5 error Syntax/],
  ['a [prompt=P]\nstart -> a\na -> dnoe\na -> done [weight=1]', /^6 error "dnoe" is never declared/],
  ['a [prompt=P]\nstart -> done\na -> done', /^4 error "a" cannot be reached/],
  ['a [prompt=P]\nstart -> a -> done\ndone -> a', /^6 error No edge may leave the exit/],
  ['a [prompt=P]\nstart -> a -> done\na -> start [weight=1]', /^6 error No edge may enter the start/],
  ['start -> done [condition="a=1 || b=2"]', /^4 error condition is/],
  ['a [prompt=P\ntimeout=soon]\nstart -> a -> done', /^5 error timeout is "soon"/],
  ['a [prompt=P retry_target=b]\nstart -> a -> done', /^4 error retry_target is "b"/],
  ['a [shape=house]\nstart -> a -> done', /^4 error .*stack\.manager_loop.*does not support/],
  ['a [shape=parallelogram]\nstart -> a -> done', /^4 error .*needs a tool_command/],
  ['again [shape=Msquare]\nstart -> done', /^4 error "again" is a second exit/],
  ['model_stylesheet="\n* { a: b }\n.x { oops }"\nstart -> done', /^6 error Cannot read this stylesheet/],
  ['a [prompt=P allowed_tools=Read]\nstart -> a -> done', /^4 unsupported allowed_tools is ignored/],
  ['a [prompt=P goal_gat=true]\nstart -> a -> done', /^4 unsupported goal_gat is not an attribute/],
  ['node [prompt=P] a b\nstart -> {a b} -> done', /^5 warning "start" goes to "a" rather than "b"/],
])('%j is reported by line', (body, expected) => {
  expect(problems(body)).toContainEqual(expect.stringMatching(expected));
});

const SYNTAX = ['"', '\\', '\n', '//', '/*', '*/', '#', '$goal', '][', ' a.b=c ', '}', '\\n', '<', 'é', ' ', 'x'];
const awkward = fc.array(fc.constantFrom(...SYNTAX)).map((parts) => parts.join(''));

test('any text survives the way into a derived pipeline and back', () => {
  const property = fc.property(awkward, awkward, (goal, text) => {
    const source = workListToDot({ label: text, goal, steps: [{ title: text, prompt: `Do ${text}` }] });
    const pipeline = parsePipeline(redactSource(source));
    expect([pipeline.attributes.get('goal') ?? '', pipeline.nodes.get('work').prompt]).toEqual([goal, `Do ${text}`]);
  });
  fc.assert(property, { seed: 9, numRuns: 200 });
});

test('a damaged file gives a pipeline or an error with a line, and never throws', () => {
  const source = graph('a [prompt="P", timeout=1s]\nstart -> a [label=x]\na -> done [condition="outcome=success"]');
  const property = fc.property(fc.nat(source.length), fc.nat(5), awkward, (at, cut, inserted) => {
    const { pipeline, diagnostics } = checkPipeline(source.slice(0, at) + inserted + source.slice(at + cut));
    expect(Boolean(pipeline)).toBe(!diagnostics.some(({ severity, line }) => severity === 'error' && line > 0));
  });
  fc.assert(property, { seed: 9, numRuns: 300 });
});

test('masking a secret leaves the pipeline whole', () => {
  const masked = redactSource(graph('a [prompt="Use -----BEGIN PRIVATE KEY-----\nabc"]\nstart -> a -> done'));
  expect(parsePipeline(masked).nodes.get('a').prompt).toMatch(/^Use \[redacted/);
});

test('capitals and pasted characters that nobody sees change no node and no edge', () => {
  const clean = 'goal=G; a [prompt=P] ok [shape=hexagon] start -> a; a -> ok [condition="outcome=fail"] ok -> done';
  const typed =
    'Goal=G; a [Prompt=P] ok [Shape=Hexagon\u200b] start -> \u200ba; a -> ok [Condition="Outcome=FAIL"] ok -> done';
  const { nodes, attributes } = parsePipeline(graph(typed));
  expect(nodes).toEqual(parsePipeline(graph(clean)).nodes);
  expect([attributes.get('goal'), attributes.get('Goal')]).toEqual(['G', 'G']);
});
