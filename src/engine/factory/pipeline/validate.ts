import { distancesFrom, joinOf, type Pipeline, type PipelineNode, type ReportProblem } from './graph.ts';
import { choicesOf } from './verdict.ts';

/** Reports what is wrong with the shape of a graph, which opens on `line`. */
export function checkStructure(pipeline: Pipeline, line: number, report: ReportProblem): void {
  const nodes = [...pipeline.nodes.values()];
  const only = (kind: 'start' | 'exit', shape: string): PipelineNode | undefined => {
    const [first, ...others] = nodes.filter((node) => node.kind === kind);
    if (!first) report(line, `There is no ${kind} node. Add: ${kind} [shape=${shape}]`);
    for (const other of others) report(other.line, `"${other.id}" is a second ${kind} node. Keep one.`);
    return first;
  };
  const [start, exit] = [only('start', 'Mdiamond'), only('exit', 'Msquare')];
  for (const node of nodes) checkEdges(pipeline, node, report);
  if (!start || !exit) return;

  const roots = [start.id, pipeline.retryTarget ?? start.id];
  const reached = new Set(roots.flatMap((id) => [...distancesFrom(pipeline, id).keys()]));
  for (const { id, line } of nodes) {
    if (!reached.has(id)) report(line, `"${id}" cannot be reached from the start. Add an edge to it, or remove it.`);
  }
}

function checkEdges(pipeline: Pipeline, node: PipelineNode, report: ReportProblem): void {
  const { id, kind, line, edges } = node;
  for (const edge of edges) {
    if (kind === 'exit') report(edge.line, 'No edge may leave the exit. Remove this one.');
    if (pipeline.nodes.get(edge.to)?.kind === 'start')
      report(edge.line, 'No edge may enter the start. Point it at a step.');
  }
  if (kind === 'exit') return;
  if (edges.length === 0)
    report(line, `"${id}" leads nowhere. Add an edge from it.`, node.retryTarget ? 'warning' : 'error');
  else if (kind === 'fan-out') {
    if (!joinOf(pipeline, node))
      report(line, `The branches of "${id}" never meet. Lead them to one tripleoctagon node.`);
  } else if (kind !== 'human') {
    const chosenByLabel = node.prompt && choicesOf(node).length > 0;
    const taken = new Map<string, string>();
    for (const { to, line, label, condition, weight } of edges) {
      const key = JSON.stringify([condition, weight, chosenByLabel && condition.length === 0 && label]);
      const first = taken.get(key);
      if (first === undefined) taken.set(key, to);
      else
        report(line, `"${id}" goes to "${first}" rather than "${to}". To run both, use a component node.`, 'warning');
    }
  }
}
