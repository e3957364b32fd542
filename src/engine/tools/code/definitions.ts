import type { Grammar } from '../../languages/grammars.ts';
import { syntaxOf } from '../../languages/grammars.ts';
import type { Role } from '../../languages/language.ts';
import { clip } from '../../platform/text.ts';
import { type Node, span } from './parser.ts';

export interface Definition {
  readonly name: string;
  /** Its text up to the body or value, on one line. */
  readonly signature: string;
  readonly line: number;
  /** 0 at the top of a file, 1 for a member, and so on. */
  readonly depth: number;
}

const FUNCTION_VALUE = /^(arrow_function|function_expression|generator_function|class)$/;
/** Data that is part of a definition, or an assignment that defines nothing. */
const ONLY_IF_CODE = /^(public_field_definition|field_definition|assignment_expression)$/;
const MAX_SIGNATURE = 160;
const MAX_NESTING = 12;

const tables = new Map<Grammar, Map<string, Role>>();

/** The role of each kind of node. */
function rolesOf(grammar: Grammar): Map<string, Role> {
  let table = tables.get(grammar);
  if (!table) {
    const roles = Object.entries(syntaxOf(grammar).roles) as [Role, string][];
    table = new Map(roles.flatMap(([role, kinds]) => kinds.split(/\s+/).map((kind) => [kind, role] as const)));
    tables.set(grammar, table);
  }
  return table;
}

/** Walks the top of a syntax tree, and no function bodies. `imports` has the text of each import statement. */
export function readTop(
  grammar: Grammar,
  source: string,
  root: Node,
): { definitions: Definition[]; imports: string[] } {
  const table = rolesOf(grammar);
  const [definitions, imports] = [[] as Definition[], [] as string[]];

  /** `prefix` has the keywords of the wrappers, such as `export const `. */
  function visit(node: Node, depth: number, prefix: string, nesting: number): void {
    const kind = String(node.kind());
    const role = table.get(kind);
    if (!role || nesting > MAX_NESTING) return;
    if (role === 'import' || (kind === 'export_statement' && node.field('source'))) imports.push(node.text());
    else if (role === 'wrapper') {
      const { start } = span(node);
      const keywords = /^(?:export(?: default)?|declare|const|let|var|type) /.exec(source.slice(start, start + 15));
      const inner = prefix + (keywords?.[0] ?? '');
      for (const child of node.namedChildren()) visit(child, depth, inner, nesting + 1);
    } else {
      const { definition, body } = describe(source, node, kind, depth, prefix) ?? {};
      if (definition) definitions.push(definition);
      if (!body || (role !== 'container' && kind !== 'assignment_expression')) return;
      for (const member of body.namedChildren()) visit(member, depth + 1, '', nesting + 1);
    }
  }

  for (const node of root.namedChildren()) visit(node, 0, '', 0);
  return { definitions, imports };
}

function describe(
  source: string,
  node: Node,
  kind: string,
  depth: number,
  prefix: string,
): { definition: Definition; body?: Node } | undefined {
  const named = node.field('name') ?? node.field('left') ?? node.field('property') ?? node.field('type');
  const name = named?.text() ?? (prefix.includes('default') ? 'default' : undefined);
  if (!name || !/^[^\s{[(]/.test(name) || name.length > MAX_SIGNATURE) return undefined;
  const value = node.field('value') ?? node.field('right');
  const code = value && FUNCTION_VALUE.test(String(value.kind())) ? value : undefined;
  const exported = /^(module\.)?exports\b/.test(name) && (name.endsWith('exports') || value?.kind() === 'identifier');
  if (ONLY_IF_CODE.test(kind) && !code && !exported) return undefined;
  if (kind === 'assignment' && (depth > 0 || !/^[A-Za-z]\w*$/.test(name))) return undefined;
  if (value && !code && /^(\w+\()?require\(/.test(source.slice(span(value).start, span(value).start + 40))) {
    return undefined;
  }

  const body = (code ?? node).field('body') ?? (kind === 'type_spec' ? node.field('type') : null);
  if (kind === 'mod_item' && (!body || /^tests?$/.test(name))) return undefined;
  const whole = span(node);
  // A comment may stand between a Python signature and its body.
  const stop = body?.prev()?.kind() === 'comment' ? node.children().find((child) => child.kind() === ':') : body;
  const cut = kind === 'type_spec' ? null : (stop ?? value);
  const end = cut ? span(cut).start : whole.end;
  let text = source.slice(whole.start, Math.min(end, whole.start + 8 * MAX_SIGNATURE));
  if (!cut && /^(type_spec|macro_definition)$/.test(kind)) text = text.replace(/\s*\{[\s\S]*/, '');
  const signature = (prefix + text.replace(/^(?:@[\w.]+(?:\([^)]*\))?\s+(?=\S))+(?<!@interface\s)/, ''))
    .replace(/\s+/g, ' ')
    .replace(/\( /g, '(')
    .replace(/,? \)/g, ')')
    .replace(/ ?(=>|[=:;,])? ?$/, '');
  const line = (named ?? node).range().start.line + 1;
  const short = kind === 'impl_item' ? `impl ${name}` : name.slice(name.lastIndexOf('.') + 1);
  return {
    definition: { name: short, signature: clip(signature, MAX_SIGNATURE), line, depth },
    body: body ?? undefined,
  };
}
