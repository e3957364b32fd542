import type { Check } from '../languages/check.ts';
import { redact } from '../platform/redact.ts';
import { clip } from '../platform/text.ts';
import { keyOf } from './key.ts';
import type { Failure } from './types.ts';
import { WEAKENED } from './weakened.ts';

/** The checks of `before` that are now defined otherwise, or not at all. */
export function changedChecks(before: readonly Check[], now: readonly Check[]): Failure[] {
  const keys = new Set(now.map(keyOf));
  return before
    .filter((check) => check.command && !keys.has(keyOf(check)))
    .map((check) => {
      const successor = now.find(({ name }) => name === check.name);
      const what = successor ? 'was changed' : 'was changed or removed';
      const was = redact([check.command, check.definition].filter(Boolean).join('\n'));
      return {
        check: WEAKENED,
        kind: check.kind,
        suite: check.name,
        code: 'changed-check',
        message: `the command of the check "${check.name}" ${what}`,
        detail: `Put it back. It was: ${clip(was, 400)}`,
        weakened: { key: keyOf(check) },
      };
    });
}

/** A check that an earlier turn changed, and that is now put back, takes the place of what it had become. */
export function withRestored(checks: readonly Check[], now: readonly Check[], unfixed: readonly Failure[]): Check[] {
  const wanted = new Set(unfixed.map(({ weakened }) => weakened && 'key' in weakened && weakened.key));
  const [had, has] = [new Set(checks.map(keyOf)), new Set(now.map(keyOf))];
  const restored = now.filter((check) => wanted.has(keyOf(check)) && !had.has(keyOf(check)));
  const replaced = (check: Check): boolean =>
    !has.has(keyOf(check)) &&
    restored.some(({ kind, directory }) => kind === check.kind && directory === check.directory);
  return [...checks.filter((check) => !replaced(check)), ...restored];
}
