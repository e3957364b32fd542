import type { Folder } from '../folder.ts';
import { NO_TEST } from '../rerun.ts';
import { type Call, type Detection, type Form, type Guess, type Tool, textOf } from '../tool.ts';

const MAVEN_VALUE = /^(?:-[DPfTs]|-pl|--(?:file|projects|settings|threads|activate-profiles))$/;
const SKIPS_TESTS = /-D ?(?:skipTests|maven\.test\.skip)(?!=false)| (?:-x|--exclude-task) (?:test|check)\b/;

/** Keeps a command's options, and of its goals what `goalOf` gives for each. Without a goal it checks nothing. */
function withGoals(
  { words, line }: Call,
  takesValue: RegExp,
  goalOf: (goal: string) => string | undefined,
): string | undefined {
  const isGoal = (at: number): boolean =>
    at > 0 && !words[at]?.value.startsWith('-') && !takesValue.test(words[at - 1]?.value ?? '');
  const goals = new Set(words.flatMap(({ value }, at) => (isGoal(at) && goalOf(value)) || []));
  if (goals.size === 0 || SKIPS_TESTS.test(line)) return undefined;
  return [textOf(words.filter((_word, at) => !isGoal(at))), ...goals].join(' ');
}

/** `install` and `deploy` stop short of copying anything anywhere, and `clean` would delete what is in use. */
function maven(call: Call): Form | undefined {
  const command = withGoals(call, MAVEN_VALUE, (goal) => {
    if (/^(?:install|deploy|integration-test)$/.test(goal)) return 'verify';
    return /^(?:test|package|verify|[\w-]+:check)$/.test(goal) ? goal : undefined;
  });
  if (!command) return undefined;
  const tests = / (?:test|package|verify)(?: |$)/.test(command);
  const plain = command.replace(/ (?:-q|--quiet)(?= )/, '');
  const some = `${plain} -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false "-Dtest=$(IFS=,; echo "$*")"`;
  return {
    name: 'maven',
    kind: tests ? 'test' : 'lint',
    command: plain,
    // Later phases hold coverage thresholds and integration tests, which only a whole run is fair to.
    rerun: / test$/.test(plain) && !/-D ?test=/.test(plain) ? { command: some, by: 'classes' } : undefined,
    flags: '--batch-mode --fail-at-end',
  };
}

const LOGGING = `allprojects { tasks.withType(Test).configureEach { testLogging { exceptionFormat = "full"; events "passed", "skipped", "failed" } } }`;
/** Left to itself, Gradle prints neither why a test failed nor whether any passed. Only a script can ask for that. */
const TELLING = `--init-script "$(echo '${LOGGING}' >"$RECKONER_CACHE.gradle" && echo "$RECKONER_CACHE.gradle")"`;

function gradle(call: Call): Form | undefined {
  const command = withGoals(call, /^(?:-[xpPD]|--(?:tests|project-dir|exclude-task|console|warning-mode))$/, (task) =>
    /(?:^|:)(?:test\w*|check|build|\w+(?:Test|Check)|detekt|lint\w*)$/.test(task) ? task : undefined,
  );
  if (!command) return undefined;
  const tests = /[ :](?:test\w*|check|build|\w+Test)(?: |$)/.test(command);
  // A build scan is an upload.
  const plain = command.replace(/ --scan| --console[= ]\w+/g, '');
  // In a build of several projects, each that has none of the named tests would fail.
  const isAlone = !/\binclude\b/.test(call.folder.read('settings.gradle') + call.folder.read('settings.gradle.kts'));
  // It fails if no test has the name, so only building takes a task of its own.
  const some = `${plain.replace(/ test$/, '')} $([ "$1" = ${NO_TEST} ] && echo testClasses || { echo test; printf -- '--tests %s ' "$@"; })`;
  return {
    name: 'gradle',
    kind: tests ? 'test' : 'lint',
    command: plain,
    flags: `--continue --console=plain ${TELLING}`,
    rerun: isAlone && plain.endsWith(' test') ? { command: some, by: 'classes' } : undefined,
  };
}

const TOOLS: readonly Tool[] = [
  { match: /^mvnw?/, kind: 'test', form: maven },
  { match: /^gradlew?/, kind: 'test', form: gradle },
];

function guess(folder: Folder): Guess[] {
  if (folder.has(/^pom\.xml$/))
    return [{ command: `${folder.has(/^mvnw$/) ? './mvnw' : 'mvn'} test`, because: 'pom.xml' }];
  return [{ command: `${folder.has(/^gradlew$/) ? './gradlew' : 'gradle'} test`, because: 'build.gradle' }];
}

export const detection: Detection = {
  tools: TOOLS,
  guess,
  built: (folder) => (folder.has(/^pom\.xml$/) ? ['target'] : ['build']),
};
