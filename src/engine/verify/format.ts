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

/** A formatter that takes no paths rewrites a copy of the project, from which only `files` are taken. */
async function formatCopy(
  { runner, trees }: VerifyTools,
  check: Check,
  files: string[],
  signal: AbortSignal,
): Promise<CheckResult> {
  const copy = await runner.scratch.copy(trees, await trees.current());
  try {
    const result = await runner.run(check, { copy, signal });
    for (const file of result.status === 'broken' ? [] : files) {
      const path = join(runner.workspace.project.root, file);
      const formatted = await readFile(join(copy, file)).catch(ifMissing);
      if (formatted && !formatted.equals(await readFile(path))) await writeFile(path, formatted);
    }
    return result;
  } finally {
    runner.scratch.discard(copy);
  }
}

/** Rewrites the files that changed since `base`, and no others. Only tasks do this. */
export async function formatChanges(
  parts: VerifyTools,
  checks: readonly Check[],
  base: string,
  signal: AbortSignal,
): Promise<CheckResult[]> {
  const { runner, trees } = parts;
  const changes = await trees.changes(base, await trees.current());
  const changed = changes
    .map(({ path }) => path)
    .filter((path) => lstatSync(join(runner.workspace.project.root, path), { throwIfNoEntry: false })?.isFile());
  const results: CheckResult[] = [];
  // One after another, since two formatters may claim one file.
  for (const check of checks.filter((each) => each.write && affects(changed, each))) {
    const [writer, files] = [writingForm(check), acceptedBy(check, changed)];
    if (!writer.command.includes('"$@"')) results.push(await formatCopy(parts, writer, files, signal));
    else {
      for (let at = 0; at < files.length; at += FILES_PER_RUN) {
        results.push(await runner.run(writer, { paths: files.slice(at, at + FILES_PER_RUN), signal }));
      }
    }
  }
  return results;
}
