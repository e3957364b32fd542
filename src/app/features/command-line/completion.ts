import type { Command } from '../types.ts';

export interface Completion {
  /** The line that it makes. */
  readonly line: string;
  readonly label: string;
  readonly summary: string;
}

export type Completable = Pick<Command, 'name' | 'aliases' | 'summary' | 'args' | 'options' | 'examples'>;

/** The words that a command is known to take first: those of `[run|last]`, and those of its examples. */
function firstWords({ args = '', examples = [] }: Completable): string[] {
  const listed = /^[[<]([\w-]+(?:\|[\w-]+)+)/.exec(args)?.[1]?.split('|');
  return listed ?? [...new Set(examples.flatMap((example) => /^\S+ ([a-z]+)(?: |$)/.exec(example)?.[1] ?? []))];
}

/** What `typed` can become. `values` gives the first words that only the running cockpit knows, with their summaries. */
export function complete(
  typed: string,
  commands: readonly Completable[],
  values: (command: string) => readonly (readonly [string, string])[] | undefined,
): Completion[] {
  const [name = '', ...words] = typed.trimStart().split(/ +/);
  const last = words.at(-1);
  if (last === undefined) {
    const offers = commands.flatMap((command) => {
      const label = [command.name, ...(command.aliases ?? [])].find((each) => each.startsWith(name));
      return label ? { line: `${label} `, label, summary: command.summary } : [];
    });
    return offers.sort((a, b) => a.label.localeCompare(b.label));
  }
  const command = commands.find((each) => each.name === name || each.aliases?.includes(name));
  if (!command) return [];
  const flags = Object.entries(command.options ?? {}).map(
    ([flag, summary]) => [/--[\w-]+/.exec(flag)?.[0] ?? flag, summary] as const,
  );
  const first =
    words.length > 1 ? [] : (values(command.name) ?? firstWords(command).map((word) => [word, ''] as const));
  return [...first, ...flags]
    .filter(([word]) => word.startsWith(last) || word.includes(`-${last}`))
    .map(([label, summary]) => ({ line: `${typed.slice(0, typed.length - last.length)}${label} `, label, summary }));
}
