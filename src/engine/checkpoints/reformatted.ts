/** The names, numbers and operators of a text, without the marks that formatters add and drop. */
const WORD = /\w+|[^\s\w'"`,;(){}\\]/g;

/** The fixes of linters add imports, and swap these keywords. */
const FIXED = /^\s*(import|from|use|using)\b.*|^\s*"[\w./-]+"\s*$|\b(const|let|var)\b/gm;

const wordsOf = (data: Buffer): string[] => data.toString().replace(FIXED, '').toLowerCase().match(WORD) ?? [];

/** Whether a formatter could have made `to` out of `from`: it moves and drops words, and writes none of its own. */
export function isReformatted(from: Buffer, to: Buffer): boolean {
  const left = new Map<string, number>();
  for (const word of wordsOf(from)) left.set(word, (left.get(word) ?? 0) + 1);
  for (const word of wordsOf(to)) {
    const count = left.get(word);
    if (!count) return false;
    left.set(word, count - 1);
  }
  return true;
}
