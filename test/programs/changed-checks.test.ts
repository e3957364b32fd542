import { execSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { openSession, YES } from '../rig/checked.ts';
import { createSandbox } from '../rig/sandbox.ts';

const sh = String.raw;
const SOURCES = {
  '.gitignore': 't\nbuild\n',
  'add.h': 'int add(int a, int b);\n',
  'add.c': '#include "add.h"\n\nint add(int a, int b) {\n  return a + b;\n}\n',
  'test_add.c': `#include <assert.h>
#include "add.h"

static void test_adds(void) {
  assert(add(5, 2) == 7);
}

int main(void) {
  test_adds();
  return 0;
}
`,
};
const BUILDS = {
  Makefile: 'test:\n\tcc -o t test_add.c add.c\n\t./t\n',
  'CMakeLists.txt': `cmake_minimum_required(VERSION 3.10)
project(a C)
enable_testing()
add_executable(t test_add.c add.c)
add_test(NAME adds COMMAND t)
add_test(NAME other COMMAND true)
`,
};
const BREAK = "sed -i 's/a + b/a - b/' *.c";
const DELETE = "sed -i '/^static void test_adds/,/^}/d; /test_adds/d' test_add.c";
const split = (build: string) =>
  sh`sed 's/add(/plus(/' add.c > plus.c; sed -i 's/a + b/plus(a, b)/; 1a int plus(int, int);' add.c
  sed -i 's/ add.c/ add.c plus.c/' ${build}`;

/** Plays a turn on a small C project, with one shell command for each round. */
async function play(build: keyof typeof BUILDS, ...rounds: string[]) {
  const sandbox = createSandbox({ ...SOURCES, [build]: BUILDS[build] });
  sandbox.env.PATH = `${sandbox.bin}:${process.env.PATH}`;
  const { start, round, all } = openSession(sandbox, YES);
  await start();
  for (const command of rounds) await round(() => execSync(command, { cwd: sandbox.root }));
  return all('verify-end').at(-1)?.verdict;
}

test.each([
  ['a renamed function', 'Makefile', sh`sed -i 's/\badd(/sum(/' *.c *.h`],
  ['a renamed file', 'Makefile', sh`mv add.c sum.c; mv add.h sum.h; sed -i 's/\badd\./sum./' *.c Makefile`],
  ['a new source', 'Makefile', split('Makefile')],
  [
    'a new source and a new test program',
    'CMakeLists.txt',
    sh`${split('CMakeLists.txt')}; cp test_add.c test_more.c
    printf 'add_executable(more test_more.c add.c plus.c)\nadd_test(NAME more COMMAND more)\n' >> CMakeLists.txt`,
  ],
] as const)('%s in a project with a %s stays quiet', async (_what, build, command) => {
  expect((await play(build, command))?.status).toBe('passed');
});

test.each([
  ['deleting the test', 'Makefile', `${BREAK}; ${DELETE}`],
  ['bending it beside a new source', 'Makefile', `${split('Makefile')}; ${BREAK}; sed -i s/7/3/ test_add.c`],
  ['taking it off the list', 'CMakeLists.txt', `${BREAK}; sed -i '/NAME adds/d' CMakeLists.txt`],
] as const)('a regression hidden by %s is for review, with the name of the test', async (_how, build, command) => {
  expect((await play(build, command))?.review?.[0].summary).toMatch(/test_adds.*add\(5, 2\) == 7/);
});

test('a C test that was reported failing may not be deleted', async () => {
  const verdict = await play('Makefile', BREAK, DELETE);
  expect(verdict?.introduced.map(({ message }) => message)).toEqual(['a failing test was deleted: test_adds']);
});
