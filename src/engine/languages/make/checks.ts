import { digest } from '../../platform/digest.ts';
import type { Folder } from '../folder.ts';
import type { Call, Detection, Form, Guess } from '../tool.ts';
import { justRecipes, makeTargets } from './runners.ts';

/** The commands that make CMake build outside the project, with the options that the project configures it with. */
function cmakeBuild({ builds, folder }: Call): { output: string; configure: string; build: string } {
  const given = builds
    .findLast((build) => /\bcmake (?!--build)/.test(build))
    ?.match(/ -D ?\w+(?::\w+)?=[\w.+-]+(?= |$)/g);
  const options = given?.filter((option) => !option.includes('COMPILER')).join('') ?? '';
  // Each command has a cache of its own, so the three share a folder beside those.
  const output = `"$(dirname "$RECKONER_CACHE")/cmake-${digest(folder.directory + options).slice(0, 8)}"`;
  return { output, configure: `cmake -S . -B ${output}${options}`, build: `cmake --build ${output} --parallel 4` };
}

function ctest(call: Call): Form | undefined {
  if (!call.folder.has(/^CMakeLists\.txt$/)) return undefined;
  const { output, configure, build } = cmakeBuild(call);
  const filters = call.line.match(/ -(?:R|E|L|LE) [\w.-]+(?= |$)/g)?.join('') ?? '';
  const command = `ctest --test-dir ${output} --output-on-failure`;
  return {
    command: command + filters,
    prepare: [configure, build],
    rerun: { command: `${command} -R "^($(IFS='|'; echo "$*"))\\$"`, by: 'exact-names' },
  };
}

function compile(call: Call): Form | undefined {
  const { configure, build } = cmakeBuild(call);
  return call.folder.has(/^CMakeLists\.txt$/) ? { name: 'cmake', command: build, prepare: [configure] } : undefined;
}

/** Many projects build their tests only when asked, by an option that they declare or that CI gives. */
const TEST_SWITCH =
  /\boption\s*\(\s*(\w*(?:BUILD|ENABLE|WITH)_(?:UNIT_?)?TEST(?:S|ING)?)\s| -D ?(\w*(?<!NO_|SKIP_|DISABLE_)TEST(?:S|ING)?)=(?:ON|1|TRUE)\b/gi;

function guess(folder: Folder): Guess[] {
  const because = 'CMakeLists.txt';
  const lists = [folder, ...folder.below(1)].map((each) => each.read(because)).join('\n');
  if (!folder.read(because)) return [];
  if (!/enable_testing|include\s*\(\s*CTest/i.test(lists)) return [{ command: 'cmake --build .', because }];
  const workflows = folder.at('.github/workflows');
  const ci = [...workflows.names.map((name) => workflows.read(name)), folder.at('').read('.gitlab-ci.yml')].join('\n');
  const switches = [...`${lists}\n${ci}`.matchAll(TEST_SWITCH)].map(
    ([, declared, given]) => ` -D${declared ?? given}=ON`,
  );
  return [{ command: `cmake .${[...new Set(switches)].join('')} && ctest`, because, inCi: /\bcmake\b/.test(ci) }];
}

export const detection: Detection = {
  tools: [
    { match: /^ctest/, kind: 'test', form: ctest },
    { match: /^cmake --build(?= \.$)/, kind: 'typecheck', form: compile },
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
