import { posix } from 'node:path';
import type { HLJSApi } from 'highlight.js';
import type { DiffLine } from '../platform/diff.ts';
import { GRAMMARS } from './grammars.ts';
import { type Patch, sideOf, withoutReturn } from './patch.ts';

/** What a theme has a colour for. */
export type TokenKind = 'keyword' | 'string' | 'comment' | 'literal' | 'name';

/** A run of a line's text. */
export interface Token {
  readonly length: number;
  readonly kind?: TokenKind;
}

const SCOPES: Readonly<Record<TokenKind, string>> = {
  keyword: 'keyword name selector-tag template-tag bullet',
  string: 'string regexp code link',
  comment: 'comment quote',
  literal: 'number literal symbol meta template-variable',
  name: 'title type built_in attr attribute section selector-class selector-id',
};
const KINDS = new Map(
  Object.entries(SCOPES).flatMap(([kind, scopes]) => scopes.split(' ').map((scope) => [scope, kind as TokenKind])),
);

/** A file is coloured in pieces of about this many lines, so that its length costs no frame anything. */
const PIECE_LINES = 60;
/** A piece ends before a line that starts a new definition, if one comes this soon. */
const MAX_PIECE_LINES = 600;
/** Longer lines are data, and a grammar can take seconds over them. */
const MAX_LINE = 500;

/** What opens and closes a string of several lines, inside which no piece may end. */
const FENCES = /"""|'''|`+/g;

/** It has what most grammars have a rule of their own for. */
const SAMPLE = 'import a from \'b\';\n/** c */ class D { function e(f) { return g("h", `1`); } } // i\n# j\n';

/** Colours text of one language. */
type Highlighter = (text: string) => string;

/** `undefined` for a file in no language that is known. */
async function loadHighlighter(path: string, firstLine = ''): Promise<Highlighter | undefined> {
  const name = posix.basename(path).toLowerCase();
  const program = /^#!.*?\b(sh|bash|zsh|python|node|ruby|perl)[\d.]*\b/.exec(firstLine)?.[1] ?? '';
  const words = [name, name.split('.').at(-1), name.startsWith('.env') ? 'env' : name.replace(/(?<=file)\..*/, '')];
  const known = (word?: string): string | undefined =>
    Object.keys(GRAMMARS).find((each) => GRAMMARS[each]?.[0].split(' ').includes(word ?? ''));
  const language = words.map(known).find(Boolean) ?? known(program) ?? (program === 'node' ? 'javascript' : program);
  const load = GRAMMARS[language]?.[1];
  if (!load) return undefined;
  const [core, grammar] = await Promise.all([import('highlight.js/lib/core'), load()]);
  const hljs: HLJSApi = core.default;
  if (!hljs.getLanguage(language)) hljs.registerLanguage(language, grammar.default);
  return (text) => hljs.highlight(text, { language, ignoreIllegals: true }).value;
}

/** The tokens of each line, from highlight.js's markup. */
function readMarkup(html: string): Token[][] {
  const lines: Token[][] = [[]];
  const open: (TokenKind | undefined)[] = [];
  for (const [part, scope] of html.matchAll(/<span class="(?:hljs-)?([\w-]+)[^>]*>|<\/span>|\n|[^<\n]+/g)) {
    if (scope) open.push(scope === 'subst' ? undefined : (KINDS.get(scope) ?? open.at(-1)));
    else if (part === '</span>') open.pop();
    else if (part === '\n') lines.push([]);
    else lines.at(-1)?.push({ length: part.replace(/&[^;]+;/g, '&').length, kind: open.at(-1) });
  }
  return lines;
}

/** Cuts a side of a patch where a grammar can start afresh: after a blank line, outside any string, least indented. */
function cutIntoPieces(side: readonly DiffLine[]): DiffLine[][] {
  const pieces: DiffLine[][] = [];
  let piece: DiffLine[] = [];
  let fence: string | undefined;
  let inComment = false;
  for (const [at, line] of side.entries()) {
    const isStart = !fence && !inComment && side[at - 1]?.text.trim() === '' && /^(?: {0,4}|\t)\S/.test(line.text);
    if (piece.length >= (isStart ? PIECE_LINES : MAX_PIECE_LINES)) {
      pieces.push(piece);
      piece = [];
      fence = undefined;
    }
    piece.push(line);
    for (const [mark] of line.text.length > MAX_LINE ? [] : line.text.matchAll(FENCES)) {
      if (!fence) fence = mark;
      else if (fence === mark) fence = undefined;
    }
    inComment = (inComment || /^\s*\/\*/.test(line.text)) && !line.text.includes('*/');
  }
  return [...pieces, piece];
}

/** The syntax of a patch's lines. Each side is read as the file that it is, one piece at a time as it comes into sight. */
export class Syntax {
  private readonly tokens = new Map<DiffLine, readonly Token[]>();
  private readonly pieces: Partial<Record<'old' | 'new', DiffLine[][]>> = {};

  constructor(
    private readonly lines: readonly DiffLine[],
    private readonly highlight: Highlighter,
  ) {}

  of(line: DiffLine): readonly Token[] {
    if (this.tokens.has(line)) return this.tokens.get(line) ?? [];
    const side = line.kind === 'removed' ? 'old' : 'new';
    const number = side === 'old' ? 'oldLine' : 'newLine';
    this.pieces[side] ??= cutIntoPieces(sideOf(this.lines, side));
    const piece = this.pieces[side].findLast(([first]) => first && first[number] <= line[number]) ?? [];
    const texts = piece.map(({ text }) => (text.length > MAX_LINE ? '' : withoutReturn(text)));
    const tokens = readMarkup(this.highlight(texts.join('\n')));
    for (const [at, each] of piece.entries()) {
      if (side === 'new' || each.kind === 'removed') this.tokens.set(each, tokens[at] ?? []);
    }
    return this.tokens.get(line) ?? [];
  }
}

export type LoadSyntax = (path: string, patch: Promise<Patch>) => Promise<Syntax | undefined>;

/** The grammar is loaded while git is still reading the file, unless only its first line can name one. */
export const loadSyntax: LoadSyntax = async (path, patch) => {
  const highlight = (await loadHighlighter(path)) ?? (await loadHighlighter(path, (await patch).lines[0]?.text));
  return highlight && new Syntax((await patch).lines, highlight);
};

/** A grammar's first use takes several frames' time, so it is made while the user waits for something else. */
export async function warmUp(path: string): Promise<void> {
  (await loadHighlighter(path))?.(SAMPLE);
}
