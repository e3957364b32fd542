import type { Folder } from '../folder.ts';
import { type Call, type Detection, type Form, formatter, type Guess, type Tool, withoutPaths } from '../tool.ts';

const SOURCES = String.raw`^(?!vendor/).*\.go$`;
const SWITCHES = /^--?(?:v|race|short|cover|json|failfast)$/;

function goTest(call: Call): Form | undefined {
  if (/ --?(?:fuzz|bench|c)\b/.test(call.line)) return undefined;
  // Profiles would be written into the project, and coverage decides nothing.
  const plain = (command: string): string =>
    command.replace(
      / --?(?:(?:cover(?:profile|mode|pkg)|cpuprofile|memprofile)[= ]\S+|v|json|cover|failfast)(?= |$)/g,
      '',
    );
  const [command, some] = [plain(call.text), `${plain(withoutPaths(call, SWITCHES, 2))} "$@"`];
  return {
    command,
    flags: '-json',
    narrow: / \.\/\.\.\.(?: |$)/.test(command) ? { command: some, takes: 'directories', accepts: SOURCES } : undefined,
    rerun: { command: some, by: 'go-names' },
  };
}

function gofmt({ words, text }: Call): Form {
  const start = [words[0]?.text, text.includes(' -s') && '-s'].filter(Boolean).join(' ');
  const paths = words.slice(1).flatMap((word) => (/^[\w.]/.test(word.text) ? word.text : []));
  const whole = paths.length === 0 || paths[0] === '.';
  return {
    ...formatter(`${start} -l ${whole ? '.' : paths.join(' ')}`, `${start} -w ${whole ? '"$@"' : paths.join(' ')}`),
    lenient: true,
    narrow: whole ? { command: `${start} -l "$@"`, takes: 'files', accepts: SOURCES } : undefined,
  };
}

/** By default it prints only some of its findings, and other ones each time, so that old ones would seem new. */
const golangciLint = (): Form => ({ flags: '--max-issues-per-linter=0 --max-same-issues=0 --fix=false' });

const TOOLS: readonly Tool[] = [
  { match: /^go test/, kind: 'test', form: goTest },
  { match: /^(?:gotestsum|ginkgo|richgo test)/, kind: 'test' },
  { match: /^go vet/, kind: 'lint', form: () => ({ compiles: true }) },
  {
    match: /^go build/,
    kind: 'typecheck',
    form: ({ text }) => ({
      command: text.replace(/ -o[= ]\S+| -v(?= |$)/g, '').replace(' build', ' build -o /dev/null'),
    }),
  },
  { match: /^(?:gofmt|gofumpt|goimports)/, kind: 'format', form: gofmt },
  {
    match: /^go fmt/,
    kind: 'format',
    form: () => ({ ...formatter('gofmt -l .', 'gofmt -w .'), name: 'gofmt', lenient: true }),
  },
  { match: /^golangci-lint(?= run)/, kind: 'lint', form: golangciLint },
  { match: /^(?:staticcheck|revive|golint|errcheck)/, kind: 'lint' },
  { match: /^go (?:mod|get|install|env|version|tool cover|clean)/, kind: 'chore' },
];

const PACKAGES: Readonly<Record<string, string>> = {
  'golangci-lint': 'github.com/golangci/golangci-lint/v2/cmd/golangci-lint',
  staticcheck: 'honnef.co/go/tools/cmd/staticcheck',
  goimports: 'golang.org/x/tools/cmd/goimports',
  gofumpt: 'mvdan.cc/gofumpt',
  gotestsum: 'gotest.tools/gotestsum',
};

/** `go test` compiles every package, but is no evidence where it finds no test. */
function guess(folder: Folder): Guess[] {
  const hasTests = [folder, ...folder.below(3)].some((each) => each.has(/_test\.go$/));
  return [...(hasTests ? [] : ['go vet ./...']), 'go test ./...'].map((command) => ({ command, because: 'go.mod' }));
}

export const detection: Detection = {
  tools: TOOLS,
  reads: String.raw`\.(?:go|mod|sum|work)$|\.golangci\.\w+$`,
  wrapped: {
    'golangci/golangci-lint-action': 'golangci-lint run %',
    'dominikh/staticcheck-action': 'staticcheck ./...',
    'golangci-lint': 'golangci-lint run',
    'go-fmt': 'gofmt -l .',
    'go-vet': 'go vet ./...',
  },
  guess,
  missing: (what) => ({ what, install: PACKAGES[what] && `go install ${PACKAGES[what]}@latest` }),
};
