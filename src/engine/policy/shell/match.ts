import { basename } from 'node:path';

/**
 * Whether a command is one that the user listed by its first words: the same program, then those words in order. Flags,
 * with or without a value, may come between them.
 */
export function startsLike(listed: string, [program = '', ...args]: readonly string[]): boolean {
  const [name = '', ...words] = listed.trim().split(/\s+/);
  let from = 0;
  const follows = (word: string): boolean => {
    if (word.startsWith('-')) return args.some((arg) => arg === word || arg.startsWith(`${word}=`));
    const at = args.indexOf(word, from);
    const onlyFlags = args
      .slice(from, at)
      .every((arg, index, skipped) => arg.startsWith('-') || skipped[index - 1]?.startsWith('-'));
    from = at + 1;
    return at >= 0 && onlyFlags;
  };
  return basename(program) === basename(name) && words.every(follows);
}
