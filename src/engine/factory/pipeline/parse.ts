import { SetupError } from '../../platform/errors.ts';
import { AttributeReader } from './attributes.ts';
import { parseCondition } from './condition.ts';
import { type DotGraph, type DotNode, readDot } from './dot.ts';
import type { Diagnostic, Edge, NodeKind, Pipeline, PipelineNode, ReportProblem } from './graph.ts';
import { parseStylesheet, styled } from './stylesheet.ts';
import { checkStructure } from './validate.ts';

const SHAPES = new Map<string, NodeKind | 'stack.manager_loop'>([
  ['mdiamond', 'start'],
  ['msquare', 'exit'],
  ['diamond', 'conditional'],
  ['parallelogram', 'tool'],
  ['hexagon', 'human'],
  ['component', 'fan-out'],
  ['tripleoctagon', 'fan-in'],
  ['house', 'stack.manager_loop'],
]);

const TYPES = new Map<string, NodeKind>([
  ...(['start', 'exit', 'agent', 'conditional', 'tool', 'human', 'fan-out', 'fan-in'] as const).map(
    (kind) => [kind, kind] as const,
  ),
  ['codergen', 'agent'],
  ['wait.human', 'human'],
  ['parallel', 'fan-out'],
  ['parallel.fan_in', 'fan-in'],
]);

/** The ids that stand for the start and the exit in a pipeline that has no node of their shape. */
const FALLBACK_IDS = { start: /^start$/i, exit: /^(?:exit|end|done)$/i } as const;

function kindsOf(dot: DotGraph, report: ReportProblem): Map<string, NodeKind> {
  const kinds = new Map<string, NodeKind>();
  for (const { id, line, defaults, own } of dot.nodes.values()) {
    const read = new AttributeReader(new Map([...defaults, ...own]), report);
    const type = read.text('type', 'node_type', 'handler') ?? SHAPES.get(read.text('shape')?.toLowerCase() ?? '');
    const kind = TYPES.get(type?.toLowerCase() ?? 'agent');
    if (!kind) report(line, `"${id}" is a ${type} node, which Reckoner does not support. Use an agent or a tool node.`);
    kinds.set(id, kind ?? 'conditional');
  }
  for (const end of ['start', 'exit'] as const) {
    if ([...kinds.values()].includes(end)) continue;
    const named = [...kinds.keys()].find((id) => FALLBACK_IDS[end].test(id) && !dot.nodes.get(id)?.own.has('prompt'));
    if (named) kinds.set(named, end);
  }
  return kinds;
}

function edgesOf(dot: DotGraph, report: ReportProblem): Map<string, Edge[]> {
  const outgoing = new Map<string, Edge[]>([...dot.nodes.keys()].map((id) => [id, []]));
  for (const [order, { from, to, line, attributes }] of dot.edges.entries()) {
    const read = new AttributeReader(attributes, report);
    outgoing.get(from)?.push({
      to,
      line,
      order,
      label: read.text('label'),
      condition: read.typed('condition', 'key=value or key!=value, joined by &&', parseCondition) ?? [],
      weight: read.number('weight') ?? 0,
      restart: read.flag('loop_restart') ?? false,
    });
    read.reportUnread();
  }
  for (const edges of outgoing.values()) edges.sort((a, b) => b.weight - a.weight || +(a.to > b.to) - +(a.to < b.to));
  return outgoing;
}

function build(dot: DotGraph, report: ReportProblem): Pipeline {
  const graph = new AttributeReader(dot.attributes, report);
  const rules = parseStylesheet(dot.attributes.get('model_stylesheet'), report);
  const [kinds, edges] = [kindsOf(dot, report), edgesOf(dot, report)];
  const retries = graph.count('default_max_retries') ?? graph.count('default_max_retry') ?? 0;

  function retryTargetOf(read: AttributeReader): string | undefined {
    const target = (key: string): string | undefined =>
      read.typed(key, 'the id of a step', (id) => (kinds.has(id) && kinds.get(id) !== 'exit' ? id : undefined));
    return [target('retry_target'), target('fallback_retry_target')].find(Boolean);
  }

  function nodeOf(source: DotNode): PipelineNode {
    const { id, line } = source;
    const read = new AttributeReader(styled(source, rules), report);
    read.text('type', 'node_type', 'handler');
    const [kind, label] = [kinds.get(id) ?? 'agent', read.text('label') ?? id];
    const [prompt, command] = [read.text('prompt', 'llm_prompt'), read.text('tool_command')];
    if (kind === 'agent' && !source.declared && !source.groups.size) {
      report(line, `"${id}" is never declared. Check its spelling, or add: ${id} [prompt="..."]`);
    } else if (kind === 'tool' && !command && !prompt) report(line, `The tool node "${id}" needs a tool_command.`);
    else if (kind === 'tool' && !command)
      report(line, `"${id}" has no tool_command, so the agent runs its prompt.`, 'warning');
    else if (kind !== 'tool' && command) report(line, `"${id}" has a tool_command, so it needs shape=parallelogram.`);
    else if (kind === 'agent' && !prompt) report(line, `"${id}" has no prompt, so its label is used.`, 'warning');

    const policy = (text: string): boolean | undefined =>
      text === 'wait_all' ? false : text === 'first_success' || undefined;
    const node: PipelineNode = {
      ...{ id, kind, label, line, command, edges: edges.get(id) ?? [] },
      prompt: kind === 'agent' ? (prompt ?? label) : prompt,
      model: read.text('llm_model', 'model') ?? graph.text('model', 'llm_model'),
      provider: read.text('llm_provider'),
      timeoutMs: read.duration('timeout'),
      maxBudgetUsd: read.number('max_budget_usd'),
      maxRetries: read.count('max_retries') ?? retries,
      allowPartial: read.flag('allow_partial') ?? false,
      goalGate: read.flag('goal_gate') ?? false,
      retryTarget: retryTargetOf(read),
      anySuccess: read.typed('join_policy', 'wait_all or first_success', policy) ?? false,
    };
    read.reportUnread();
    return node;
  }

  graph.reportUnread(true);
  return {
    name: dot.name,
    attributes: new Map([...dot.attributes].map(([key, { value }]) => [key, value])),
    nodes: new Map([...dot.nodes.values()].map((node) => [node.id, nodeOf(node)])),
    retryTarget: retryTargetOf(graph),
  };
}

/** Reads a pipeline in either dialect. There is a `pipeline` unless a diagnostic is an error. */
export function checkPipeline(source: string): { pipeline?: Pipeline; diagnostics: Diagnostic[] } {
  const found = new Map<string, Diagnostic>();
  const report: ReportProblem = (line, message, severity = 'error') => {
    // Something unsupported is named once, however many nodes have it.
    const key = severity === 'unsupported' ? message : `${line} ${message}`;
    if (!found.has(key)) found.set(key, { line, severity, message });
  };
  const dot = readDot(source, report);
  const pipeline = dot && build(dot, report);
  if (pipeline) checkStructure(pipeline, dot.line, report);
  const diagnostics = [...found.values()].sort((a, b) => a.line - b.line);
  return { pipeline: diagnostics.some(({ severity }) => severity === 'error') ? undefined : pipeline, diagnostics };
}

/** A pipeline that can run. Throws its first error, placed in `file`. */
export function parsePipeline(source: string, file = 'pipeline.dot'): Pipeline {
  const { pipeline, diagnostics } = checkPipeline(source);
  if (pipeline) return pipeline;
  const error = diagnostics.find(({ severity }) => severity === 'error');
  throw new SetupError(`${file}:${error?.line}: ${error?.message} To see every error: reckoner pipeline check FILE`);
}
