import { type ASTNode, type ClusterStatementASTNode, type GraphASTNode, parse } from '@ts-graphviz/ast';
import { messageOf } from '../../platform/errors.ts';
import type { ReportProblem } from './graph.ts';
import { COMMENT, STRING, unescaped } from './quote.ts';

export interface Attribute {
  readonly value: string;
  readonly line: number;
}

export type Attributes = Map<string, Attribute>;

export interface DotNode {
  readonly id: string;
  /** Where it is declared, or else first named. */
  line: number;
  declared: boolean;
  /** From the `node [...]` statements in force where it first appeared. */
  defaults: Attributes;
  readonly own: Attributes;
  /** The attributes of the subgraphs that it is in. */
  readonly groups: Set<Attributes>;
}

export interface DotGraph {
  readonly name: string;
  readonly line: number;
  readonly attributes: Attributes;
  readonly nodes: Map<string, DotNode>;
  readonly edges: { from: string; to: string; line: number; attributes: Attributes }[];
}

interface Scope {
  readonly graph: Attributes;
  readonly groups: readonly Attributes[];
  node: Attributes;
  edge: Attributes;
}

const MAX_EDGES = 20_000;
const TOKEN = new RegExp(
  String.raw`${STRING}|(${COMMENT})|(\]\s*\[|[^\S\n ]|[\u200b\u2060])|(=\s*)((?!/[/*])[\w./:@+-]+)(?=[\s\u200b\u2060,;\]}]|$)|(?<![\w.])(\w+\.[\w.]+)(?=\s*=)`,
  'g',
);

/**
 * Pipelines are looser than Graphviz: keys may have dots, and bare values dots and dashes. This quotes those, and
 * blanks what the parser takes in few places or none: comments, `][` and pasted spaces. Every line keeps its number.
 */
function strict(source: string): string {
  return source.replace(/\r\n?/g, '\n').replace(TOKEN, (whole, comment, blank, equals, value, key) => {
    if (comment || blank) return whole.replace(/[^\n]/g, ' ');
    if (value) return `${equals}"${value}"`;
    return key ? `"${key}"` : whole;
  });
}

const lineOf = (node: ASTNode): number => node.location?.start.line ?? 1;

function attributesOf(statements: readonly ASTNode[]): [string, Attribute][] {
  return statements.flatMap((child) =>
    child.type === 'Attribute' ? [[child.key.value, { value: unescaped(child.value.value), line: lineOf(child) }]] : [],
  );
}

function parseGraph(source: string, report: ReportProblem): GraphASTNode | undefined {
  try {
    const graph = parse(strict(source)).children.find((child) => child.type === 'Graph');
    if (graph?.directed) return graph;
    report(graph ? lineOf(graph) : 1, 'A pipeline is a digraph. Start it with: digraph Name {');
  } catch (error) {
    const { cause } = error as { cause?: ASTNode };
    const message = messageOf(error).replace(/^Expected .* but (.+) found\.$/, '$1 is not expected.');
    report(cause ? lineOf(cause) : 1, `Syntax: ${message} Look for a missing quote or bracket here or just above.`);
  }
  return undefined;
}

/** Reads DOT into plain nodes and edges, with defaults and subgraphs applied as Graphviz does. */
export function readDot(source: string, report: ReportProblem): DotGraph | undefined {
  const root = parseGraph(source, report);
  if (!root) return undefined;
  const name = root.id?.value ?? 'pipeline';
  const graph: DotGraph = { name, line: lineOf(root), attributes: new Map(), nodes: new Map(), edges: [] };

  function mention(id: string, line: number, scope: Scope): DotNode {
    const fresh = { id, line, declared: false, defaults: scope.node, own: new Map(), groups: new Set<Attributes>() };
    const node = graph.nodes.get(id) ?? fresh;
    graph.nodes.set(id, node);
    for (const group of scope.groups) node.groups.add(group);
    return node;
  }

  function walk(statements: readonly ClusterStatementASTNode[], scope: Scope): void {
    for (const statement of statements) {
      const line = lineOf(statement);
      const typed = attributesOf(statement.type === 'Attribute' ? [statement] : statement.children);
      // A key is read in any letter case. A graph's also keeps its own, since it names a variable.
      const given = typed.map(([key, value]) => [key.toLowerCase(), value] as const);
      if (statement.type === 'Subgraph') {
        const group: Attributes = new Map();
        walk(statement.children, { ...scope, graph: group, groups: [...scope.groups, group] });
      } else if (statement.type === 'Node') {
        const node = mention(statement.id.value, line, scope);
        if (!node.declared) Object.assign(node, { declared: true, line, defaults: scope.node });
        for (const [key, value] of given) node.own.set(key, value);
      } else if (statement.type === 'Edge') {
        const ends = statement.targets.map((target) =>
          (target.type === 'NodeRef' ? [target] : target.children).map(({ id }) => mention(id.value, line, scope).id),
        );
        const attributes = new Map([...scope.edge, ...given]);
        for (const [index, targets] of ends.slice(1).entries()) {
          for (const from of ends[index] ?? []) {
            if (graph.edges.length <= MAX_EDGES)
              for (const to of targets) graph.edges.push({ from, to, line, attributes });
          }
        }
      } else if (statement.type === 'AttributeList' && statement.kind !== 'Graph') {
        const kind = statement.kind === 'Node' ? 'node' : 'edge';
        scope[kind] = new Map([...scope[kind], ...given]);
      } else {
        const aliases = given.filter(([key]) => !scope.graph.has(key));
        for (const [key, value] of [...aliases, ...typed]) scope.graph.set(key, value);
      }
    }
  }

  walk(root.children, { graph: graph.attributes, groups: [], node: new Map(), edge: new Map() });
  if (graph.edges.length <= MAX_EDGES) return graph;
  report(graph.line, `A pipeline may have ${MAX_EDGES} edges at most. Split it.`);
  return undefined;
}
