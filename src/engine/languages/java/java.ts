import type { Language } from '../language.ts';
import { detection } from './checks.ts';
import { parseJvmText } from './report.ts';
import { syntax } from './syntax.ts';

export const java: Language = {
  name: 'java',
  aliases: ['kotlin'],
  folders: { byProducts: ['target'], output: ['target'], rebuilt: ['.gradle'] },
  homeCaches: [
    ['.m2/repository', 'pom.xml'],
    ['.gradle/caches', 'gradlew'],
  ],
  checking: {
    source: /\.(?:java|kt|groovy|scala)$/,
    manifest: /^(?:pom\.xml|(?:build|settings)\.gradle(?:\.kts)?)$/,
    settingsFile: /(?:checkstyle|spotbugs|pmd|detekt)[^/]*\.(?:xml|yml)|junit-platform\.properties/,
    detection,
    readText: parseJvmText,
    tests: {
      file: /(?:^|\/)src\/\w*[tT]est\/.*\.(?:java|kt|groovy|scala)$/,
      declaration: /^(?:public )?(?:void|fun) /,
      marker: /^@(?:Parameterized|Repeated)?Test\b/,
      skip: /^@(?:Disabled|Ignore)\b|^(?:Assum\w+\.)?assumeTrue\(false/,
      imports: /^import [\w.* ]+;$/,
    },
    suppression: { line: /^@Suppress(?:Warnings|FBWarnings)?\(|\/\/ ?(?:NOPMD|CHECKSTYLE:OFF)/ },
  },
  syntax,
};
