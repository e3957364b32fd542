import type { Check } from '../../languages/check.ts';

/** Words that change what a command prints or measures, and not what it checks. */
const INCIDENTAL =
  /^(?:-v+|-q|--verbose|--quiet|--colou?r\S*|--coverage\S*|--locked|--tb=\w+|--force-exclude|--noEmit|\.|\.\/)$/;

/** What a check does, whatever launches it. */
function essence({ directory, name, command, write }: Check): string {
  const words = (command || write || '').split(/\s+/);
  const start = Math.max(words.indexOf(name.replace(/[ :].*/, '')), 0);
  return JSON.stringify([
    directory,
    name,
    words
      .slice(start)
      .filter((word) => !INCIDENTAL.test(word))
      .sort(),
  ]);
}

/**
 * Joins the checks of several scripts or jobs, and keeps the first of those that do the same. Other variables make
 * another check only within one group, as where a script runs its suite in two time zones.
 */
export function merged(groups: readonly (readonly Check[])[]): Check[] {
  const kept: { check: Check; key: string; group: number }[] = [];
  for (const [group, checks] of groups.entries()) {
    for (const check of checks) {
      const key = essence(check);
      const sameVariables = (other: Check): boolean => JSON.stringify(other.env) === JSON.stringify(check.env);
      const first = kept.find((each) => each.key === key && (each.group !== group || sameVariables(each.check)));
      if (!first) kept.push({ check, key, group });
      else if (first.check.command === check.command && sameVariables(first.check)) {
        first.check = {
          ...first.check,
          declaredAs: [...new Set([first.check, check].flatMap((each) => each.declaredAs ?? []))],
        };
      }
    }
  }
  return kept.map(({ check }) => check);
}

/** Names checks after their folder, and numbers those that would share a name. */
export function uniquelyNamed(checks: readonly Check[]): Check[] {
  const counts = new Map<string, number>();
  return checks.map((check) => {
    const name = [check.directory, check.name].filter(Boolean).join(' ');
    const number = (counts.get(name) ?? 0) + 1;
    counts.set(name, number);
    return { ...check, name: number > 1 ? `${name} ${number}` : name };
  });
}
