import { expect, test } from 'vitest';
import { carried } from '../../../src/engine/verify/review/carried.ts';
import { movesOf } from '../../../src/engine/verify/review/moves.ts';

/** An old test once it has followed an edit to the code. `files` has each source's text before and after. */
async function followed(files: Record<string, string[]>, path: string, before: string, after: string) {
  const only = (text = '', other = '') =>
    text.split('\n').flatMap((line) => (other.split('\n').includes(line) ? [] : [{ text: line }]));
  const edits = Object.entries(files).map(([file, [old, now]]) => ({
    path: file,
    oldPath: old ? file : undefined,
    newPath: file,
    blocks: [{ removed: only(old, now), added: only(now, old), above: '' }],
  }));
  const difference = { renames: new Map(), before: (file) => files[file][0], after: (file) => files[file][1] };
  return carried({ oldPath: path, path, before, after }, await movesOf(difference as never, edits as never));
}

const [old, now] = ['Old', 'New'].map((name) => (text: string) => text.replaceAll('NAME', name));
const afterRename = (extension: string, code: string, uses: string) =>
  followed({ [`a.${extension}`]: [old(code), now(code)] }, `test/a.${extension}`, old(uses), now(uses));

test.each([
  ['c', 'int NAME(int a, int b) {', 'assert(NAME(5, 2) == 7);'],
  ['c', 'static inline const char *NAME(void)', 'assert(NAME());'],
  ['c', 'API(item *) NAME(const char *text);', 'assert(NAME("a"));'],
  ['c', 'NAME(int a)', 'assert(NAME(1));'],
  ['c', '#define NAME 8', 'assert(NAME == 8);'],
  ['c', '} NAME;', 'NAME box;'],
  ['c', '  unsigned int NAME;', 'assert(box.NAME == 1);'],
  ['cpp', 'std::vector<int> Box::NAME(int a) const {', 'EXPECT_TRUE(box.NAME(1));'],
  ['java', '  public static int NAME(int a, int b) {', 'assertEquals(7, Calc.NAME(5, 2));'],
  ['java', '  public static final int NAME = 8;', 'assertEquals(8, Calc.NAME);'],
  ['cs', '    public int NAME { get; set; }', 'Assert.Equal(1, box.NAME);'],
  ['rb', '  def self.NAME(a, b)', 'assert_equal 7, Calc.NAME(5, 2)'],
  ['php', '    public static function NAME($a) {', '$this->assertTrue(Calc::NAME(1));'],
  ['go', '\tNAME int', 'if box.NAME != 1 {'],
  ['rs', 'pub enum Sign {\n    NAME,\n}', 'assert_eq!(sign(1), Sign::NAME);'],
  ['rs', 'pub const fn NAME() -> u8 {', 'assert_eq!(NAME(), 1);'],
  ['py', 'def get(key, NAME=0):', 'assert get("a", NAME=3) == 3'],
  ['py', 'def NAME(key):', 'monkeypatch.setattr(shop, "NAME", len)'],
  ['ts', '  readonly NAME?: number;', 'expect(box({ NAME: 1 }).NAME).toBe(1);'],
  ['js', 'function NAME(text) {', 'equal(NAME(a), JSON.Old(a));\nJSON.Old(b);'],
])('an old %s test follows a rename in %j', async (extension, code, uses) => {
  expect(await afterRename(extension, code, uses)).toBe(now(uses));
});

test.each([
  ['js', '  throw new NAME(text);', 'throws(parse, NAME);'],
  ['py', 'def log(text, level=logging.NAME):', 'assert level() == logging.NAME'],
  ['go', '\treturn http.NAME', 'if status() != http.NAME {'],
  ['rs', 'fn sign() -> Sign {\n    pick(\n        NAME,\n    )\n}', 'assert_eq!(sign(), NAME);'],
  ['js', '  const NAME = Math.NAME(a, b);', 'equal(pick(1, 2), Math.NAME(1, 2));'],
  ['c', '  return NAME(a);', 'assert(round(1) == NAME(1));'],
])('in %s, another value in %j is no rename', async (extension, code, uses) => {
  expect(await afterRename(extension, code, uses)).toBe(old(uses));
});

test('a new function beside a renamed one is not taken for it', async () => {
  const files = { 'a.js': ['function add(a, b) {', 'function check(a) {\nfunction sum(a, b) {'] };
  expect(await followed(files, 'a.test.js', 'add(1, 2);', 'check(1);\nsum(1, 2);')).toBe('sum(1, 2);');
});

test('a call follows its function to another module, and keeps what it expected', async () => {
  const files = { 'shop.py': ['x = 1\ndef total():', 'x = 1'], 'sums.py': ['', 'def total():'] };
  const before = 'import shop\nassert shop.total() == 2\nassert shop.x == 1';
  const after = 'import shop\nimport sums\nassert sums.total() == 2\nassert shop.x == 1';
  expect(await followed(files, 'test_shop.py', before, after)).toBe(after);
  expect(await followed(files, 'test_shop.py', before, after.replace('2', '3'))).toContain('total() == 2');
});
