import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { Check } from '../languages/check.ts';
import { anyLanguage } from '../languages/registry.ts';
import { readText } from '../platform/files.ts';
import type { Workspace } from '../platform/workspace.ts';
import { lintIgnored } from './lintignore.ts';
import { isByProduct } from './paths.ts';
import type { CheckResult, LintFinding } from './types.ts';

export const FILE_SIZE: Check = { name: 'file-size', kind: 'lint', command: '' };

const COVERED = anyLanguage(({ source, handWritten = source }) => handWritten);
const GENERATED = /@generated|auto-?generated|do not edit/i;
/** Nobody writes this much by hand. */
const MAX_BYTES = 4 * 1024 * 1024;

export function lineCount(text: string): number {
  return text.replace(/\n$/, '').split('\n').length;
}

/** Past this, a file gets a warning in a project that has set no limit. */
const USUAL_LIMIT = 500;

export const limitOf = ({ settings }: Pick<Workspace, 'settings'>): number =>
  settings.linters.max_file_lines ?? USUAL_LIMIT;

/** The built-in rule that source files stay short. It fails only under a limit that somebody set. `undefined` when it is off. */
export function checkFileSizes({ project, settings }: Workspace, files: readonly string[]): CheckResult | undefined {
  const [limit, isSet] = [limitOf({ settings }), settings.linters.max_file_lines !== undefined];
  if (!settings.linters.enabled || limit === 0) return undefined;
  const started = performance.now();
  const ignored = lintIgnored(project.root);
  const covered = [...new Set(files)].filter((file) => COVERED.test(file) && !isByProduct(file) && !ignored(file));
  const findings = covered.flatMap((file): LintFinding[] => {
    const stats = lstatSync(join(project.root, file), { throwIfNoEntry: false });
    const text = stats?.isFile() && stats.size < MAX_BYTES ? (readText(join(project.root, file)) ?? '') : '';
    const lines = lineCount(text);
    if (lines <= limit || GENERATED.test(text.slice(0, 500))) return [];
    const message = `is longer than ${limit} lines`;
    const remediation = `It has ${lines}. Split it into files that have one job each.`;
    return [
      {
        rule: FILE_SIZE.name,
        status: isSet ? 'fail' : 'warn',
        level: isSet ? 'error' : 'warning',
        file,
        message,
        remediation,
      },
    ];
  });
  const failing = isSet ? findings : [];
  return {
    check: FILE_SIZE,
    status: failing.length > 0 ? 'failed' : 'passed',
    failures: failing.map(({ rule, file, message, remediation }) => ({
      check: rule,
      kind: 'lint',
      file,
      code: rule,
      message,
      detail: remediation,
    })),
    findings,
    durationMs: Math.round(performance.now() - started),
  };
}
