import { posix } from 'node:path';
import { type Difference, type FileEdit, linesIn } from './difference.ts';
import { testPatternsOf } from './inline-tests.ts';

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

const STRING = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/;
const WORD = /[A-Za-z_$][\w$]*/g;
const STRING_OR_WORD = new RegExp(`${STRING.source}|${WORD.source}`, 'g');
const RELATIVE_PATH = /(?<=['"])\.\.?(?:\/[^'"\n]*)?(?=['"])/g;
const DECLARATIONS = [
  /\b(?:function\*?|def|class|fn|func(?: \([^)]*\))?|const|let|var|type|struct|enum|trait|interface|mod|static|package) +(?:mut )?([\w$]+)/,
  /\b(?:exports|prototype|self|this)\.([\w$]+) *=[^=]/,
  /^\s*(?:(?:async|static|get|set|public|private|protected) )*(?!if|for|while|switch|catch)([\w$]+)\(.*\{/,
  /^(?:\s*pub |\t(?=[A-Z]))?(\w+)(?: *[:=] |\s+[\w*[\].]+$)/,
];

const LOCAL_VARIABLE = /^\s+(?:const|let|var) /;

const wordsOf = (text: string): string[] => text.match(WORD) ?? [];
const withoutExtension = (path: string): string => path.replace(/\.\w+$/, '');
const stemOf = (path: string): string => withoutExtension(posix.basename(path));

export const mentions = (text: string, names: ReadonlySet<string>): boolean =>
  wordsOf(text).some((word) => names.has(word));

function declaredIn(lines: readonly string[]): string[] {
  return lines.flatMap((line) => DECLARATIONS.map((pattern) => pattern.exec(line)?.[1]).find(Boolean) ?? []);
}

/** `code` has the edits to the sources that are not tests. */
export function movesOf({ renames }: Difference, code: readonly FileEdit[]): Moves {
  const went = new Set(declaredIn(linesIn(code, 'removed')));
  const came = new Set(declaredIn(linesIn(code, 'added')));
  const names = new Map<string, string>();
  const relocated = new Set<string>();
  const deleted = new Set<string>();
  for (const edit of code) {
    for (const { removed, added } of edit.blocks) {
      const gone = declaredIn(removed.map(({ text }) => text)).filter((name) => !came.has(name));
      const fresh = declaredIn(added.map(({ text }) => text)).filter((name) => !went.has(name));
      const outer = declaredIn(removed.map(({ text }) => text).filter((text) => !LOCAL_VARIABLE.test(text)));
      for (const [at, name] of gone.entries()) {
        const successor = fresh[at];
        if (successor) names.set(name, successor);
        else if (outer.includes(name)) deleted.add(name);
      }
    }
    const kept = new Set(declaredIn(linesIn([edit], 'added')));
    for (const name of declaredIn(linesIn([edit], 'removed')))
      if (came.has(name) && !kept.has(name)) relocated.add(name);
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
    const successors = twin ? declaredIn(linesIn([twin], 'added')) : [];
    for (const [at, name] of declaredIn(removed).entries()) {
      if (successors[at] && !came.has(name)) names.set(name, successors[at]);
    }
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
  for (const name of names.keys()) deleted.delete(name);
  return { names, files, relocated, deleted };
}

/** A test as it was, and as the turn left it. */
export interface TestVersions {
  readonly oldPath: string;
  /** Where the old test will run. */
  readonly path: string;
  readonly before: string;
  readonly after: string;
}

function withMovedPaths({ oldPath, path, before }: TestVersions, { files }: Moves): string {
  return before.replace(RELATIVE_PATH, (written) => {
    const target = posix.join(posix.dirname(oldPath), written);
    const stem = withoutExtension(target);
    const moved = [...files].find(([from]) => [target, stem, `${target}/index`].includes(withoutExtension(from)))?.[1];
    if (!moved && path === oldPath) return written;
    const extension = posix.extname(written);
    const kept = files.has(target) ? moved : moved && withoutExtension(moved) + extension;
    const relative = posix.relative(`/${posix.dirname(path)}`, `/${kept ?? target}`);
    return relative.startsWith('..') ? relative : `./${relative}`;
  });
}

/** A name is replaced only where the turn's own version of the test bears the rename out. */
export function withNewNames(text: string, after: string, { names }: Moves): string {
  if (names.size === 0) return text;
  const uses = (source: string): Map<string, number> => {
    const counts = new Map<string, number>();
    for (const word of wordsOf(source.replace(RELATIVE_PATH, ''))) counts.set(word, (counts.get(word) ?? 0) + 1);
    return counts;
  };
  const [had, has] = [uses(text), uses(after)];
  const rename = (word: string): string => {
    const name = names.get(word);
    return name && has.has(name) && (has.get(word) ?? 0) < (had.get(word) ?? 0) ? name : word;
  };
  return text.replace(STRING_OR_WORD, (token) => {
    if (!/^['"]/.test(token)) return rename(token);
    // Of strings, only dotted names follow, as in a mock's target. Any other may be an expected value.
    const renamed = /^.\w+(?:[./:]+[\w-]+)+.$/.test(token) ? token.replace(WORD, rename) : token;
    return after.includes(renamed) ? renamed : token;
  });
}

/** The imports of what has moved give way to those of the new test. */
function withNewImports(text: string, { path, after }: TestVersions, { relocated }: Moves): string {
  const imports = testPatternsOf(path)?.imports;
  if (!imports || relocated.size === 0) return text;
  const pattern = new RegExp(imports, 'gm');
  const [had, has]: string[][] = [text.match(pattern) ?? [], after.match(pattern) ?? []];
  const dropped = had?.filter((each) => !has?.includes(each) && mentions(each, relocated)) ?? [];
  const wanted = new Set(
    dropped.flatMap(wordsOf).filter((word) => !/^(?:import|from|use|const|require|as)$/.test(word)),
  );
  const gained = has?.filter((each) => !had?.includes(each) && (mentions(each, relocated) || mentions(each, wanted)));
  if (!gained?.length) return text;
  return text.replace(pattern, (each) => {
    if (!dropped.includes(each)) return each;
    return each === dropped[0] ? gained.join('\n') : '';
  });
}

/** The old test, as it would read had it only followed the renames and moves. */
export function carried(versions: TestVersions, moves: Moves): string {
  const renamed = withNewNames(withMovedPaths(versions, moves), versions.after, moves);
  return withNewImports(renamed, versions, moves);
}
