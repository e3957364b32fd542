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

/** Many projects build their tests only when asked, by an option that they declare, test for, or give in CI. */
const TEST_SWITCH = /(?:\b(?:option|if)\s*\(\s*(?:\$\{)?| AND | -D ?(?=\w+(?::BOOL)?=(?:ON|1|TRUE)\b))(\w+)/gi;
const TURNS_TESTS_ON = /^(?!.*(?:NO|SKIP|DISABLE|FUZZ|BENCH|SLOW|LONG)_)(?:\w+_)?(?:UNIT)?TEST(?:S|ING)?$/i;

/** What any CI service of the project is told, whether or not its jobs can be followed. */
function ciText(root: Folder): string {
  const workflows = root.at('.github/workflows').names.map((name) => `.github/workflows/${name}`);
  const others = ['.gitlab-ci.yml', '.circleci/config.yml', '.travis.yml', '.cirrus.yml', 'azure-pipelines.yml'];
  return [...workflows, ...others].map((file) => root.read(file)).join('\n');
}

function guess(folder: Folder): Guess[] {
  const because = 'CMakeLists.txt';
  if (!folder.read(because)) return [];
  const lists = [folder, ...folder.below(1)].map((each) => each.read(because)).join('\n');
  if (!/enable_testing|include\s*\(\s*CTest/i.test(lists)) return [{ command: 'cmake --build .', because }];
  const ci = ciText(folder.at(''));
  const names = [...`${folder.read(because)}\n${ci}`.matchAll(TEST_SWITCH)].map(([, name = '']) => name);
  const switches = [...new Set(names)].filter((name) => TURNS_TESTS_ON.test(name)).map((name) => ` -D${name}=ON`);
  return [{ command: `cmake .${switches.join('')} && ctest`, because, inCi: /\bcmake\b/.test(ci) }];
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
