import { hash } from 'node:crypto';
import { readFileSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { grammarOf, syntaxOf } from '../../languages/grammars.ts';
import { directoryKey } from '../../platform/project.ts';
import { readTop } from './definitions.ts';
import type { ToolScope } from './files.ts';
import { emptyCache, readCache, writeCache } from './map-cache.ts';
import { isManifest } from './modules.ts';
import { MINIFIED, type Outline, pack } from './outline.ts';
import { parseEach, type Source } from './parser.ts';
import { countUsage, type Usage } from './usage.ts';

/** Both by path. */
export interface Survey {
  readonly outlines: ReadonlyMap<string, Outline>;
  readonly usage: ReadonlyMap<string, Usage>;
}

const MAX_FILE_BYTES = 2_000_000;
/** A file this fresh could change again without its times moving. */
const SETTLED_MS = 2000;

const stampOf = ({ size, mtimeMs, ctimeMs, ino }: Stats): string =>
  `${size} ${Math.floor(mtimeMs)} ${Math.floor(ctimeMs)} ${ino}`;
const isMinified = (text: string): boolean => text.length > 5000 && text.length / text.split('\n').length > 300;

/** Outlines the source files among `paths`. Only content that the cache of `owner` has not seen is parsed. */
export async function survey(
  { workspace, deadline }: ToolScope,
  owner: string,
  paths: readonly string[],
  omit: (path: string, reason: string) => void,
): Promise<Survey> {
  const { root } = workspace.project;
  const cachePath = join(workspace.home, 'cache', 'maps', directoryKey(owner));
  const [old, next] = [readCache(cachePath), emptyCache()];
  const manifests: string[] = [];
  const settled = Date.now() - SETTLED_MS;
  let changed = false;

  function look(path: string): (Source & { digest: string }) | undefined {
    const [file, grammar] = [`${root}/${path}`, grammarOf(path)];
    if (!grammar) return void (isManifest(path) && manifests.push(`${path} ${stampOf(statSync(file))}`));
    const stats = statSync(file);
    if (stats.size > MAX_FILE_BYTES) return void omit(path, 'over 2 MB');
    const stamp = stats.ctimeMs < settled ? stampOf(stats) : '';
    const [knownStamp, knownDigest = ''] = old.files.get(path) ?? [];
    const bytes = stamp && stamp === knownStamp ? undefined : readFileSync(file);
    const digest = bytes ? `${grammar} ${hash('sha1', bytes, 'base64')}` : knownDigest;
    const outline = next.outlines.get(digest) ?? old.outlines.get(digest);
    if (!outline && Date.now() > deadline) return void omit(path, 'not parsed yet; ask again to go on');
    changed ||= stamp !== knownStamp || digest !== knownDigest;
    next.files.set(path, [stamp, digest]);
    // Taking the place at once keeps a copy of this file from being parsed too.
    next.outlines.set(digest, outline ?? MINIFIED);
    const text = outline ? undefined : bytes?.toString();
    return text === undefined || isMinified(text) ? undefined : { grammar, text, digest };
  }

  function* unseen(): Generator<Source & { digest: string }> {
    for (const path of paths) {
      try {
        const source = look(path);
        if (source) yield source;
      } catch {
        omit(path, 'unreadable');
      }
    }
  }

  for await (const [{ grammar, text, digest }, tree] of parseEach(unseen())) {
    const { definitions, imports } = readTop(grammar, text, tree);
    next.outlines.set(digest, await pack(definitions, syntaxOf(grammar).references(imports, text)));
  }
  const outlines = new Map<string, Outline>();
  for (const [path, [, digest]] of next.files) {
    const outline = next.outlines.get(digest);
    if (outline?.references.length) outlines.set(path, outline);
    else omit(path, 'minified');
  }

  next.manifests = manifests.sort().join('\n');
  if (!changed && next.files.size === old.files.size && next.manifests === old.manifests) {
    return { outlines, usage: old.usage };
  }
  next.usage = countUsage(root, paths.toSorted(), outlines);
  await writeCache(cachePath, next);
  return { outlines, usage: next.usage };
}
