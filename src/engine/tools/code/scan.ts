import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import type { Grammar } from '../../languages/grammars.ts';
import type { Omissions, ToolScope } from './files.ts';
import { collectAfter, findInFiles, type Node, parse } from './parser.ts';
import type { Reading } from './pattern.ts';

export interface Candidate {
  readonly path: string;
  readonly grammar: Grammar;
}

interface Loaded extends Candidate {
  readonly bytes: Buffer;
}

interface Hit extends Candidate {
  readonly text: string;
  readonly nodes: readonly Node[];
}

const MAX_FILE_BYTES = 10_000_000;
/** Bounds the trees in memory, and how far past its deadline a search runs. */
const BATCH_BYTES = 500_000 * Math.min(availableParallelism(), 12);
/** With fewer, the threads would idle while one large file ends a batch. */
const BATCHES_AT_ONCE = 4;

/** The files that have matches, in the order given. Each batch is read while those before it are parsed. */
export async function* scan(
  { workspace, deadline }: ToolScope,
  files: readonly Candidate[],
  readings: ReadonlyMap<Grammar, Reading>,
  clues: readonly RegExp[],
  omissions: Omissions,
): AsyncGenerator<Hit> {
  const { root } = workspace.project;
  const running: Promise<Hit[]>[] = [];
  let [batch, size] = [[] as Loaded[], 0];
  for (const file of files) {
    const loaded = Date.now() > deadline ? 'time ran out; narrow the path' : read(`${root}/${file.path}`);
    if (typeof loaded === 'string') omissions.add(loaded);
    else if (shows(loaded, clues)) {
      batch.push({ ...file, bytes: loaded });
      size += loaded.length;
    }
    if (size < BATCH_BYTES) continue;
    running.push(search(root, batch, readings));
    [batch, size] = [[], 0];
    if (running.length === BATCHES_AT_ONCE) yield* (await running.shift()) ?? [];
  }
  for (const hits of await Promise.all([...running, search(root, batch, readings)])) yield* hits;
}

/** The bytes, or why there are none. */
function read(path: string): Buffer | string {
  try {
    return statSync(path).size > MAX_FILE_BYTES ? 'over 10 MB' : readFileSync(path);
  } catch {
    return 'unreadable';
  }
}

function shows(bytes: Buffer, clues: readonly RegExp[]): boolean {
  // Clues are ASCII, so the quickest decoding will do.
  const text = clues.length > 0 ? bytes.toString('latin1') : '';
  return clues.every((clue) => clue.test(text));
}

async function search(root: string, batch: readonly Loaded[], readings: ReadonlyMap<Grammar, Reading>): Promise<Hit[]> {
  const found = new Map<string, Node[]>();
  const searches = [...readings].map(async ([grammar, { matcher }]) => {
    if (!matcher) return;
    const paths: string[] = [];
    for (const { path, bytes } of batch.filter((file) => file.grammar === grammar)) {
      if (isUtf8(bytes)) paths.push(`${root}/${path}`);
      // ast-grep would pass over this file in silence.
      else found.set(`${root}/${path}`, parse({ grammar, text: bytes.toString() }).findAll(matcher));
    }
    if (paths.length > 0) for (const entry of await findInFiles(grammar, paths, matcher)) found.set(...entry);
  });
  await Promise.all(searches);
  return batch.flatMap(({ path, grammar, bytes }) => {
    const nodes = found.get(`${root}/${path}`) ?? [];
    if (nodes.length === 0) return [];
    collectAfter(bytes.length);
    return { path, grammar, nodes, text: bytes.toString() };
  });
}
