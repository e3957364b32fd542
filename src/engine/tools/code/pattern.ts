import type { NapiConfig } from '@ast-grep/napi';
import type { Grammar } from '../../languages/grammars.ts';
import { syntaxOf } from '../../languages/grammars.ts';
import { clip, oneLine } from '../../platform/text.ts';
import { type Node, parse, span } from './parser.ts';

/** A pattern as one grammar reads it. */
export interface Reading {
  /** Absent when ast-grep refuses the pattern. */
  readonly matcher?: NapiConfig;
  /** The pattern's own syntax tree, with `µ` for `$`. */
  readonly goal?: Node;
  /** Why it is not valid code. ast-grep may find matches all the same. */
  readonly problem?: string;
}

export const METAVARIABLE = /\$\$\$[A-Z_\d]*|\$\$?[A-Z_][A-Z_\d]*/g;
export const PLACEHOLDER = /^µ+[A-Z_\d]*$/;

export function readPattern(grammar: Grammar, pattern: string): Reading {
  // Not every language allows `$` in a name, and all allow `µ`.
  const code = pattern.replace(METAVARIABLE, (name) => name.replaceAll('$', 'µ'));
  for (const context of syntaxOf(grammar).contexts(pattern)) {
    const [before = '', after = ''] = context.split('%');
    const root = parse({ grammar, text: before + code + after });
    const goal = flaw(root) ? undefined : nodeAt(root, before.length, before.length + code.length);
    if (!goal) continue;
    const selector = String(goal.kind());
    if (context !== '%' && root.find({ rule: { kind: selector } })?.id() !== goal.id()) continue;
    const matcher = accepted(root, context === '%' ? pattern : { context: before + pattern + after, selector });
    if (matcher) return { matcher, goal };
  }
  const root = parse({ grammar, text: code });
  const problem = flaw(root) ?? 'it is more than one statement';
  return { matcher: accepted(root, pattern), goal: nodeAt(root, 0, code.length), problem };
}

/** What the text of a file must show to have a match. Most files fail this, and need not be parsed. */
export function cluesOf(pattern: string): RegExp[] {
  const literal = pattern.replace(METAVARIABLE, ' µ ');
  // Only punctuation and comments can stand between the two names of `a.b`.
  const pairs = [...literal.matchAll(/\b(?=(\w+)(?:\.|::)(\w+))/g)].map(([, a, b]) => `${a}\\W*(?:${b}|[/#])`);
  const words = (literal.match(/\w+/g) ?? []).sort((a, b) => b.length - a.length);
  return [...new Set([...pairs, ...words])].map((source) => new RegExp(source));
}

/** What to try next, for a pattern that found nothing. */
export function adviceFor(pattern: string): string {
  const lower = /\$[a-z]\w*/.exec(pattern)?.[0];
  if (lower) return `Metavariables are upper case: write ${lower.toUpperCase()} for ${lower}.`;
  if (/\.[*+]|\\[wsdb(.]/.test(pattern)) return 'A pattern is code, not a regular expression: use $X or $$$.';
  if (/\.\.\.\s*[)}]/.test(pattern)) return 'Write $$$ for "anything here".';
  if (/\)\s*(\{|:)/.test(pattern)) return 'A definition matches only with its modifiers and return type spelled out.';
  return 'A pattern is one whole expression, statement or definition; $X matches one node and $$$ any number.';
}

function accepted(root: Node, pattern: NapiConfig['rule']['pattern']): NapiConfig | undefined {
  try {
    root.matches({ rule: { pattern } });
    return { rule: { pattern } };
  } catch {
    return undefined;
  }
}

/** The innermost named node that covers just this range, unless that is a mere list of statements. */
function nodeAt(parent: Node, start: number, end: number): Node | undefined {
  const child = parent.namedChildren().find((node) => span(node).start <= start && span(node).end >= end);
  if (!child) return undefined;
  const exact = span(child).start === start && span(child).end === end && child.kind() !== 'statement_list';
  return nodeAt(child, start, end) ?? (exact ? child : undefined);
}

/** The first syntax error. A metavariable may stand where the grammar allows no name, and a last `;` may be left off. */
function flaw(node: Node): string | undefined {
  const text = node.text();
  if (PLACEHOLDER.test(text)) return undefined;
  if (node.kind() === 'ERROR') return `cannot parse \`${clip(oneLine(text.replaceAll('µ', '$')), 60)}\``;
  if (text === '') return node.kind() === ';' ? undefined : `\`${node.kind()}\` is missing`;
  return node.children().map(flaw).find(Boolean);
}
