import type { Attribute, Attributes, DotNode } from './dot.ts';
import type { ReportProblem } from './graph.ts';

export interface Rule {
  readonly selector: string;
  readonly attributes: Attributes;
}

/** `*`, then a shape, then `.class`, then `#id`. */
function specificity({ selector }: Rule): number {
  return selector === '*' ? 0 : selector.startsWith('#') ? 3 : selector.startsWith('.') ? 2 : 1;
}

/** Reads `selector { key: value; ... }` rules, weakest first. */
export function parseStylesheet(sheet: Attribute | undefined, report: ReportProblem): Rule[] {
  if (!sheet) return [];
  const rules: Rule[] = [];
  let { line } = sheet;
  const blocks = sheet.value.replace(/\/\*[\s\S]*?(?:\*\/|$)/g, (comment) => comment.replace(/[^\n]/g, '')).split('}');
  for (const [index, block] of blocks.entries()) {
    const start = line + block.slice(0, block.length - block.trimStart().length).split('\n').length - 1;
    line += block.split('\n').length - 1;
    const last = index === blocks.length - 1;
    if (last && !block.trim()) break;
    const [head = '', body, extra] = block.split('{');
    const selectors = head.split(',').map((selector) => selector.trim());
    const pairs = (body ?? '')
      .split(';')
      .filter((text) => text.trim())
      .map((text) => /^([\w.-]+)\s*:\s*(\S.*)$/.exec(text.trim()));
    const sound = selectors.every((selector) => /^(?:\*|[.#]?[\w-]+)$/.test(selector)) && pairs.every(Boolean);
    if (last || body === undefined || extra !== undefined || !sound) {
      report(start, 'Cannot read this stylesheet rule. Write it as: .class { llm_model: name; }');
      continue;
    }
    const attributes: Attributes = new Map(
      pairs.map((pair) => [pair?.[1] ?? '', { value: pair?.[2]?.replace(/^(["'])(.*)\1$/, '$2') ?? '', line: start }]),
    );
    rules.push(...selectors.map((selector) => ({ selector, attributes })));
  }
  return rules.sort((a, b) => specificity(a) - specificity(b));
}

/** A node's attributes: the stylesheet's, under those that the graph gives it. */
export function styled(node: DotNode, rules: readonly Rule[]): Attributes {
  const given = new Map([...node.defaults, ...node.own]);
  // A subgraph's label is a class of the nodes in it: "Loop A" is `.loop-a`.
  const groups = [...node.groups].map((group) =>
    (group.get('label')?.value ?? '')
      .toLowerCase()
      .replace(/\s+/g, '-')
      .replace(/[^\w-]/g, ''),
  );
  const classes = [...(given.get('class')?.value.split(/[\s,]+/) ?? []), ...groups].map((name) => `.${name}`);
  const selectors = new Set(['*', given.get('shape')?.value ?? 'box', ...classes, `#${node.id}`]);
  const matching = rules.filter(({ selector }) => selectors.has(selector));
  return new Map([...matching.flatMap(({ attributes }) => [...attributes]), ...given]);
}
