import type { Clause } from './condition.ts';

export type NodeKind = 'start' | 'exit' | 'agent' | 'conditional' | 'tool' | 'human' | 'fan-out' | 'fan-in';

export interface PipelineNode {
  readonly id: string;
  readonly kind: NodeKind;
  readonly label: string;
  readonly line: number;
  /** What an agent is asked, or a human is shown. A node with neither this nor `command` only routes. */
  readonly prompt?: string;
  readonly command?: string;
  readonly model?: string;
  readonly provider?: string;
  readonly timeoutMs?: number;
  readonly maxBudgetUsd?: number;
  readonly maxRetries: number;
  /** Whether running out of retries counts as a partial success. */
  readonly allowPartial: boolean;
  readonly goalGate: boolean;
  /** Where a failure goes when no edge takes it. */
  readonly retryTarget?: string;
  /** For a fan-out: one branch that succeeds is enough. */
  readonly anySuccess: boolean;
  /** Outgoing, in the order that ties are broken: by weight, then by target. */
  readonly edges: readonly Edge[];
}

export interface Edge {
  readonly to: string;
  readonly line: number;
  /** Its place among the edges of the file. */
  readonly order: number;
  readonly label?: string;
  /** All must hold. Empty for an unconditional edge. */
  readonly condition: readonly Clause[];
  readonly weight: number;
  readonly restart: boolean;
}

export interface Pipeline {
  readonly name: string;
  /** The graph's own, such as `goal`. They are also its variables. */
  readonly attributes: ReadonlyMap<string, string>;
  /** In the order of the file. */
  readonly nodes: ReadonlyMap<string, PipelineNode>;
  /** Where an unmet goal gate with no target of its own goes. */
  readonly retryTarget?: string;
}

export interface Diagnostic {
  readonly line: number;
  /** A pipeline with an error does not run. `unsupported` names something that is read and has no effect. */
  readonly severity: 'error' | 'warning' | 'unsupported';
  readonly message: string;
}

export type ReportProblem = (line: number, message: string, severity?: Diagnostic['severity']) => void;

/** The nodes that can follow `from`, each with its distance in edges. The walk does not pass through `barrier`. */
export function distancesFrom({ nodes }: Pipeline, from: string, barrier?: string): Map<string, number> {
  const distances = new Map([[from, 0]]);
  for (const [id, distance] of distances) {
    const node = nodes.get(id);
    for (const next of [...(node?.edges.map(({ to }) => to) ?? []), node?.retryTarget]) {
      if (next !== undefined && next !== barrier && !distances.has(next)) distances.set(next, distance + 1);
    }
  }
  return distances;
}

/** Where the branches of a fan-out meet: the nearest fan-in that all reach, or else the nearest node that all do. */
export function joinOf(pipeline: Pipeline, fanOut: PipelineNode): string | undefined {
  const reach = fanOut.edges.map(({ to }) => distancesFrom(pipeline, to, fanOut.id));
  const shared = [...(reach[0]?.keys() ?? [])]
    .map((id) => ({ id, far: Math.max(...reach.map((distances) => distances.get(id) ?? Number.POSITIVE_INFINITY)) }))
    .filter(({ far }) => Number.isFinite(far))
    .sort((a, b) => a.far - b.far);
  // A fan-in past the next fan-out is that one's.
  const fan = shared.find(({ id }) => pipeline.nodes.get(id)?.kind.startsWith('fan-'));
  return (fan && pipeline.nodes.get(fan.id)?.kind === 'fan-in' ? fan : shared[0])?.id;
}
