import type { Language } from '../language.ts';
import { detection } from './checks.ts';
import { sourcesLeftOut } from './recipes.ts';
import { parseNativeText } from './report.ts';
import { unbuiltByMake } from './unbuilt.ts';

/** C and C++, and with them whatever make, just and CMake run. */
export const c: Language = {
  name: 'c',
  aliases: ['cpp', 'make'],
  fixedBuild: 'CMakeCache.txt',
  checking: {
    source: /\.(?:c|cc|cpp|cxx|h|hh|hpp)$/,
    manifest: /^(?:CMakeLists\.txt|(?:GNUm|[Mm])akefile|\.?[Jj]ustfile)$/,
    settingsFile: /\.clang-tidy/,
    detection,
    testsAnything: true,
    leavesOut: sourcesLeftOut,
    unbuilt: unbuiltByMake,
    readText: parseNativeText,
    missingTool: /^make(?:\[\d+\])?: ([\w+-]+): (?:No such file or directory|Command not found)$/,
    tests: {
      file: /(?:_(?:unit)?test|(?:^|\/)test[^/]*|(?:^|\/)tests?\/.*)\.(?:c|cc|cpp|cxx)$/,
      declaration: /^(?:TEST\w*\(|(?:static )?(?:int|void) test)/,
      marker: /^TEST(?:_[FP]|_CASE)?\(|^(?:static )?(?:int|void) test(?:_\w+\((?:void)?|\w*\(void)\)(?!;)/,
      skip: /^GTEST_SKIP\(|^TEST(?:_[FP])?\(.*DISABLED_/,
      imports: /^#include .*/,
    },
    suppression: { line: /(?:\/\/|\/\*) ?NOLINT|^#pragma (?:GCC|clang) diagnostic ignored/ },
  },
};
