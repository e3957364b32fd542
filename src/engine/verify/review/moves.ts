import { posix } from 'node:path';
import { type Declaration, declarationsIn, variantsIn } from './declarations.ts';
import { type Difference, type FileEdit, linesIn } from './difference.ts';

/** What a turn renamed or moved in the code. It is read from the code alone, so that no edit to a test can pass for one. */
export interface Moves {
  /** New names by old. */
  readonly names: ReadonlyMap<string, string>;
  /** New paths by old. */
  readonly files: ReadonlyMap<string, string>;
  /** The names, files and folders that have a new place, which an import may follow. */
  readonly relocated: ReadonlySet<string>;
  /** The names and files that are no more. */
  readonly deleted: ReadonlySet<string>;
}

export const WORD = /[A-Za-z_$][\w$]*/g;

export const wordsOf = (text: string): string[] => text.match(WORD) ?? [];
export const withoutExtension = (path: string): string => path.replace(/\.\w+$/, '');
export const stemOf = (path: string): string => withoutExtension(posix.basename(path));

export const mentions = (text: string, names: ReadonlySet<string>): boolean =>
  wordsOf(text).some((word) => names.has(word));

const namesOf = (declarations: readonly Declaration[]): Set<string> => new Set(declarations.map(({ name }) => name));

/** The variants of the enums in these sources, on either side. Only a source with a line like one is read. */
async function variantsOf({ before, after }: Difference, code: readonly FileEdit[]): Promise<Set<string>> {
  const variants = new Set<string>();
  for (const edit of code) {
    const { path, oldPath } = edit;
    if (!oldPath || !linesIn([edit], 'removed').some((line) => /^\s+[A-Z]\w*(?:[,(]| \{|\s*$)/.test(line))) continue;
    for (const name of variantsIn(`${await before(oldPath)}\n${await after(path)}`)) variants.add(name);
  }
  return variants;
}

/** `code` has the edits to the sources that are not tests. */
export async function movesOf(difference: Difference, code: readonly FileEdit[]): Promise<Moves> {
  const { renames } = difference;
  const variants = await variantsOf(difference, code);
  const declaredIn = (edits: readonly FileEdit[], side: 'added' | 'removed'): Declaration[] =>
    linesIn(edits, side).flatMap((line) => declarationsIn(line, (name) => variants.has(name)));
  const [went, came] = [declaredIn(code, 'removed'), declaredIn(code, 'added')];
  const [had, has] = [namesOf(went), namesOf(came)];
  const gone = went.filter(({ name }) => !has.has(name));
  const fresh = came.filter(({ name }) => !had.has(name));
  const names = new Map<string, string>();
  const taken = new Set<string>();
  const relocated = new Set<string>();
  const deleted = new Set<string>();

  /** Takes each name that went for the first new one of the same key. */
  function pairBy(
    keyOf: (each: Declaration) => string,
    old: readonly Declaration[],
    now: readonly Declaration[],
  ): void {
    const free = new Map<string, string[]>();
    for (const each of now.filter(({ name }) => !had.has(name))) {
      const key = keyOf(each);
      (free.get(key) ?? free.set(key, []).get(key))?.push(each.name);
    }
    for (const each of old) {
      if (has.has(each.name) || names.has(each.name)) continue;
      const successor = free.get(keyOf(each))?.find((name) => !taken.has(name));
      if (!successor) continue;
      names.set(each.name, successor);
      taken.add(successor);
    }
  }
  const restOfLine = ({ name, line }: Declaration): string =>
    line.replace(WORD, (word) => (word === name ? '\0' : word)).replace(/\s/g, '');
  const pairInOrder = (old: readonly Declaration[], now: readonly Declaration[]): void =>
    pairBy(({ kind }) => kind, old, now);

  const blocks = code.flatMap((edit) =>
    edit.blocks.map((block) => {
      const alone = [{ ...edit, blocks: [block] }];
      return { old: declaredIn(alone, 'removed'), now: declaredIn(alone, 'added') };
    }),
  );
  // From the surest sign to the least: the same line in the same place, the same place, the same line elsewhere.
  for (const { old, now } of blocks) pairBy(restOfLine, old, now);
  for (const { old, now } of blocks) pairInOrder(old, now);
  pairBy(restOfLine, gone, fresh);

  for (const edit of code) {
    const kept = namesOf(declaredIn([edit], 'added'));
    for (const { name, kind } of declaredIn([edit], 'removed')) {
      const now = names.get(name) ?? name;
      if (kind === 'definition' && has.has(now) && !kept.has(now)) relocated.add(name).add(now);
    }
  }

  const files = new Map([...renames].map(([to, from]) => [from, to]));
  // Git sees no rename in a small file whose one name changed too.
  const [lost, born] = [code.filter(({ newPath }) => !newPath), code.filter(({ oldPath }) => !oldPath)];
  const shapeOf = (lines: string[]): string => lines.join().replace(WORD, 'w').replace(/\s/g, '');
  for (const edit of lost) {
    const removed = linesIn([edit], 'removed');
    const twin = born.find((each) => shapeOf(linesIn([each], 'added')) === shapeOf(removed));
    if (twin) files.set(edit.path, twin.path);
    else for (const word of wordsOf(stemOf(edit.path))) deleted.add(word);
    if (twin) pairInOrder(declaredIn([edit], 'removed'), declaredIn([twin], 'added'));
  }
  for (const { oldPath } of code) {
    const to = oldPath && files.get(oldPath);
    if (!oldPath || !to) continue;
    const [before, after] = [wordsOf(withoutExtension(oldPath)), wordsOf(withoutExtension(to))];
    const changed = [
      ...before.filter((word) => !after.includes(word)),
      ...after.filter((word) => !before.includes(word)),
    ];
    for (const word of [...changed, ...wordsOf(stemOf(oldPath))]) relocated.add(word);
    if (stemOf(oldPath) !== stemOf(to) && !names.has(stemOf(oldPath))) names.set(stemOf(oldPath), stemOf(to));
  }
  for (const { name, kind } of gone) if (kind === 'definition') deleted.add(name);
  for (const name of names.keys()) deleted.delete(name);
  return { names, files, relocated, deleted };
}
