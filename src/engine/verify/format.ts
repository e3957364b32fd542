import { lstatSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Check } from '../languages/check.ts';
import { ifMissing } from '../platform/errors.ts';
import type { VerifyTools } from './baseline.ts';
import { acceptedBy, affects } from './select.ts';
import type { CheckResult } from './types.ts';

const FILES_PER_RUN = 200;

function writingForm({ name, language, directory, write = '' }: Check): Check {
  const narrow = { command: write, takes: 'files', accepts: '' } as const;
  return { name, language, directory, kind: 'format', command: write, narrow };
}

const takesPaths = ({ command }: Check): boolean => command.includes('"$@"');

async function contentsOf(root: string, files: readonly string[]): Promise<Map<string, Buffer | undefined>> {
  const contents = new Map<string, Buffer | undefined>();
  for (const file of files) contents.set(file, await readFile(join(root, file)).catch(ifMissing));
  return contents;
}

/** Runs a formatter in the project or in a `copy` of it, and gives which of `files` it rewrote, as they were and are. */
async function rewrite({ runner }: VerifyTools, writer: Check, files: string[], signal: AbortSignal, copy?: string) {
  const root = copy ?? runner.workspace.project.root;
  const before = await contentsOf(root, files);
  const results: CheckResult[] = [];
  if (!takesPaths(writer)) results.push(await runner.run(writer, { copy, signal }));
  for (let at = 0; takesPaths(writer) && at < files.length; at += FILES_PER_RUN)
    results.push(await runner.run(writer, { paths: files.slice(at, at + FILES_PER_RUN), copy, signal }));
  const rewritten = [...(await contentsOf(root, files))].flatMap(([file, after]) => {
    const was = before.get(file);
    return was && after && !was.equals(after) ? { file, was, after } : [];
  });
  return { results, rewritten };
}

async function rewriteCopy(parts: VerifyTools, tree: string, writer: Check, files: string[], signal: AbortSignal) {
  const copy = await parts.runner.scratch.copy(parts.trees, tree);
  return rewrite(parts, writer, files, signal, copy).finally(() => parts.runner.scratch.discard(copy));
}

/**
 * Rewrites the files that changed since `base`, where the project formats them. Only tasks do this. A file that was not
 * formatted at `base` is left alone, since a small change would drown in the rewrite.
 */
export async function formatChanges(
  parts: VerifyTools,
  checks: readonly Check[],
  base: string,
  signal: AbortSignal,
): Promise<CheckResult[]> {
  const { runner, trees } = parts;
  const { root } = runner.workspace.project;
  const changes = await trees.changes(base, await trees.current());
  const existed = new Set(changes.flatMap(({ path, before }) => (before ? path : [])));
  const changed = changes
    .map(({ path }) => path)
    .filter((path) => lstatSync(join(root, path), { throwIfNoEntry: false })?.isFile());
  const all: CheckResult[] = [];
  // One after another, since two formatters may claim one file.
  for (const check of checks.filter((each) => each.write && affects(changed, each))) {
    const [writer, scope] = [writingForm(check), new RegExp(check.scope ?? '')];
    const files = acceptedBy(check, changed).filter((path) => scope.test(path));
    if (files.length === 0) continue;
    // A formatter that takes no paths rewrites a copy of the project, from which only `files` are taken.
    const { results, rewritten } = await (takesPaths(writer)
      ? rewrite(parts, writer, files, signal)
      : rewriteCopy(parts, await trees.current(), writer, files, signal));
    all.push(...results);
    const old = rewritten.flatMap(({ file }) => (existed.has(file) ? file : []));
    const neglected = old.length > 0 ? (await rewriteCopy(parts, base, writer, old, signal)).rewritten : [];
    const broke = results.some(({ status }) => status === 'broken');
    for (const { file, was, after } of rewritten)
      await writeFile(join(root, file), broke || neglected.some((each) => each.file === file) ? was : after);
  }
  return all;
}
