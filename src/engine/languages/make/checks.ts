import type { Folder } from '../folder.ts';
import type { Call, Detection, Form, Guess } from '../tool.ts';
import { justRecipes, makeTargets } from './runners.ts';

const BUILD_FOLDER = '"$RECKONER_CACHE"';

/** CMake builds outside the project, with the options that the project configures it with. */
function configure(builds: readonly string[]): string {
  const options = builds
    .findLast((build) => /\bcmake (?!--build)/.test(build))
    ?.match(/ -D ?\w+(?::\w+)?=[\w.+-]+(?= |$)/g);
  return `cmake -S . -B ${BUILD_FOLDER}${options?.filter((option) => !option.includes('COMPILER')).join('') ?? ''}`;
}

const BUILD = `cmake --build ${BUILD_FOLDER} --parallel 4`;

function ctest({ builds, line }: Call): Form {
  const filters = line.match(/ -(?:R|E|L|LE) [\w.-]+(?= |$)/g)?.join('') ?? '';
  return {
    command: `ctest --test-dir ${BUILD_FOLDER} --output-on-failure${filters}`,
    prepare: [configure(builds), BUILD],
  };
}

function guess(folder: Folder): Guess[] {
  const because = 'CMakeLists.txt';
  const lists = [folder, ...folder.below(1)].map((each) => each.read(because)).join('\n');
  if (!folder.read(because)) return [];
  return [{ command: /enable_testing|include\s*\(\s*CTest/i.test(lists) ? 'ctest' : 'cmake --build .', because }];
}

export const detection: Detection = {
  tools: [
    { match: /^ctest/, kind: 'test', form: (call) => (call.folder.has(/^CMakeLists\.txt$/) ? ctest(call) : undefined) },
    {
      match: /^cmake --build(?= \.$)/,
      kind: 'typecheck',
      form: ({ builds, folder }) =>
        folder.has(/^CMakeLists\.txt$/) ? { name: 'cmake', command: BUILD, prepare: [configure(builds)] } : undefined,
    },
    { match: /^(?:meson test|bats|prove)/, kind: 'test' },
    { match: /^(?:cc|c\+\+|gcc|g\+\+|clang(?:\+\+)?)(?=.* -fsyntax-only)/, kind: 'typecheck' },
    { match: /^(?:clang-tidy|cppcheck|cpplint|shellcheck)/, kind: 'lint' },
    { match: /^clang-format(?=.* (?:--dry-run|-n)\b)/, kind: 'format' },
    {
      match:
        /^(?:cmake|configure|autoreconf|meson (?:setup|compile)|ninja|ar|cc|c\+\+|gcc|g\+\+|clang(?:\+\+)?|gfortran)/,
      kind: 'build',
    },
  ],
  runners: [makeTargets, justRecipes],
  guess,
};
