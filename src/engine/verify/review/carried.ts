import { posix } from 'node:path';
import { testPatternsOf } from './inline-tests.ts';
import { type Moves, mentions, WORD, withoutExtension, wordsOf } from './moves.ts';

const STRING = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/;
const STRING_OR_NAME = new RegExp(`${STRING.source}|${WORD.source}`, 'g');
const BEFORE_TITLE = /^\s*(?:RSpec\.)?(?:describe|context|suite|it|test)(?:\.\w+)*[( ]$/;
const QUALIFIER = /[\w$]+(?:\.|->|::)$/;
const QUALIFIED = /(?<![\w$.:])(?:[\w$]+(?:\.|::))*([A-Za-z_$][\w$]*)/g;
const RELATIVE_PATH = /(?<=['"])\.\.?(?:\/[^'"\n]*)?(?=['"])/g;
const PACKAGE = /^(?:package|namespace) [\w.\\]+/m;
const IMPORT_WORD = /^(?:import|from|use|const|require|as)$/;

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
  const kept = new Set(after.split('\n').map((line) => line.trim()));
  const follow = (token: string, at: number, line: string): string => {
    if (/^['"]/.test(token)) {
      // Snapshots are filed under a test's title.
      if (BEFORE_TITLE.test(line.slice(0, at))) return token;
      // Of strings, only names follow, as in a mock's target. Any other may be an expected value.
      const renamed = /^.\w+(?:[./:]+[\w-]+)*.$/.test(token) ? token.replace(WORD, rename) : token;
      return after.includes(renamed) ? renamed : token;
    }
    const name = rename(token);
    // `JSON.parse` does not follow the project's own `parse`.
    const owner = name === token ? undefined : QUALIFIER.exec(line.slice(0, at))?.[0];
    return owner && after.includes(owner + token) && !after.includes(owner + name) ? token : name;
  };
  return text.replace(/^.+/gm, (line) => (kept.has(line.trim()) ? line : line.replace(STRING_OR_NAME, follow)));
}

/** `shop.total` becomes `sums.total`, if `total` has moved and the new test calls it so. */
function withNewQualifiers(text: string, { after }: TestVersions, { relocated }: Moves): string {
  const bare = (line: string): string =>
    line.trim().replace(QUALIFIED, (whole, name) => (relocated.has(name) ? name : whole));
  const lines = after.split('\n').filter((line) => mentions(line, relocated));
  const byBare = new Map(lines.map((line) => [bare(line), line.trim()]));
  return text.replace(/\S.*/g, (line) => (mentions(line, relocated) && byBare.get(bare(line))) || line);
}

/** The imports of what has moved give way to those of the new test. */
function withNewImports(text: string, { path, before, after }: TestVersions, { relocated }: Moves): string {
  const imports = testPatternsOf(path)?.imports;
  if (!imports) return text;
  const pattern = new RegExp(imports, 'gm');
  const had: string[] = text.match(pattern) ?? [];
  const has: string[] = after.match(pattern) ?? [];
  const dropped = had.filter((each) => !has.includes(each) && mentions(each, relocated));
  const old = new Set(wordsOf(before));
  const qualifiers = wordsOf(text).filter((word) => !old.has(word) && text.includes(`${word}.`));
  const wanted = new Set([...dropped.flatMap(wordsOf).filter((word) => !IMPORT_WORD.test(word)), ...qualifiers]);
  const gained = has.filter((each) => !had.includes(each) && (mentions(each, relocated) || mentions(each, wanted)));
  if (gained.length === 0) return text;
  const anchor = dropped[0] ?? had.at(-1);
  // Go writes an import in one way inside brackets, and in another on its own.
  const inItsForm = (each: string): string =>
    /^(?:\t|import )(?:[\w.]+ )?"[^"]+"$/.test(each)
      ? each.replace(/^(?:\t|import )/, anchor?.startsWith('\t') ? '\t' : 'import ')
      : each;
  const added = gained.map(inItsForm).join('\n');
  if (!anchor) return text.replace(new RegExp(`${PACKAGE.source}.*|(?![^])`, 'm'), (line) => `${line}\n${added}\n`);
  return text.replace(pattern, (each) => {
    const own = dropped.includes(each) ? [] : [each];
    return [...own, ...(each === anchor ? [added] : [])].join('\n');
  });
}

/** The old test, as it would read had it only followed the renames and moves. */
export function carried(versions: TestVersions, moves: Moves): string {
  const { oldPath, path, after } = versions;
  const renamed = withNewNames(withMovedPaths(versions, moves), after, moves);
  if (moves.relocated.size === 0) return renamed;
  const placed = path === oldPath ? renamed : renamed.replace(PACKAGE, (old) => PACKAGE.exec(after)?.[0] ?? old);
  return withNewImports(withNewQualifiers(placed, versions, moves), versions, moves);
}
