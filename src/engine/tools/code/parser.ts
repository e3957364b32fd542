import { createRequire } from 'node:module';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import type * as AstGrep from '@ast-grep/napi';
import type { Grammar } from '../../languages/grammars.ts';
import { GRAMMARS } from '../../languages/grammars.ts';

export type Node = AstGrep.SgNode;

export interface Source {
  readonly grammar: Grammar;
  readonly text: string;
}

/** Files being parsed ahead of the one that is visited, so that a large one does not leave the threads idle. */
const LOOKAHEAD = 48;
/** A tree takes some 30 times its source, in memory that V8 does not count and so would not free in time. */
const COLLECT_EVERY = 3_000_000;

// Native code loads on first use: a map that comes from the cache needs none.
const require = createRequire(import.meta.url);
const astGrep = (): typeof AstGrep => require('@ast-grep/napi');
let packsLoaded = false;
let uncollected = 0;

function load(grammar: Grammar): string {
  const { builtIn } = GRAMMARS.get(grammar) ?? {};
  if (builtIn) return builtIn;
  // Only the first registration counts, so it names every pack.
  if (!packsLoaded) {
    const packs = [...GRAMMARS].flatMap(([name, { pack }]) => (pack ? [[name, require(pack)]] : []));
    astGrep().registerDynamicLanguage(Object.fromEntries(packs));
    packsLoaded = true;
  }
  return grammar;
}

export function parse({ grammar, text }: Source): Node {
  return astGrep().parse(load(grammar), text).root();
}

/** Parses on the thread pool, and yields the trees in the order of `sources`. */
export async function* parseEach<T extends Source>(sources: Iterable<T>): AsyncGenerator<[T, Node]> {
  const pending: Promise<[T, Node]>[] = [];
  for (const source of sources) {
    const tree = astGrep().parseAsync(load(source.grammar), source.text);
    pending.push(tree.then((parsed) => [source, parsed.root()]));
    if (pending.length >= LOOKAHEAD) yield pending.shift() as Promise<[T, Node]>;
    collectAfter(source.text.length);
  }
  yield* pending;
}

/**
 * The matches in each of some UTF-8 files, by path. ast-grep reads, parses and matches on threads of its own, and hands
 * over only the trees that have a match.
 */
export async function findInFiles(
  grammar: Grammar,
  paths: string[],
  matcher: AstGrep.NapiConfig,
): Promise<Map<string, Node[]>> {
  const found = new Map<string, Node[]>();
  let [calls, onCall] = [0, (): void => {}];
  const expected = await astGrep().findInFiles(load(grammar), { paths, matcher }, (_error, nodes) => {
    if (nodes?.[0]) found.set(nodes[0].getRoot().filename(), nodes);
    calls++;
    onCall();
  });
  // Its promise may settle before the last callbacks have run.
  while (calls < expected) await new Promise<void>((resolve) => (onCall = resolve));
  return found;
}

/** Call it with the length of each source whose tree reached JavaScript. */
export function collectAfter(length: number): void {
  uncollected += length;
  if (uncollected < COLLECT_EVERY) return;
  uncollected = 0;
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
}

/** Offsets into the source, as JavaScript counts them. */
export function span(node: Node): { start: number; end: number } {
  const { start, end } = node.range();
  return { start: start.index, end: end.index };
}
