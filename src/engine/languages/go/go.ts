import type { Language } from '../language.ts';
import { detection } from './checks.ts';
import { parseGoEvents, parseGoText } from './report.ts';
import { syntax } from './syntax.ts';
import { unbuiltByGo } from './unbuilt.ts';

export const go: Language = {
  name: 'go',
  setup: { 'go.sum': 'go mod download' },
  homeCaches: [['go/pkg', 'go.mod']],
  checking: {
    source: /\.go$/,
    manifest: /^go\.mod$/,
    detection,
    environment: ({ check, mayDownload }) =>
      check.command.startsWith('go ') && !mayDownload ? { GOPROXY: 'off' } : {},
    unbuilt: unbuiltByGo,
    readReport: (output) => parseGoEvents(output),
    readText: parseGoText,
    tests: {
      file: /_test\.go$/,
      imports: /^(?:import |\t)(?:[\w.]+ )?"[^"\n]+"$/,
      reachesOthers: /^func (?:init|TestMain)\(|^var _ /,
      detection: /\btesting\.Testing\(\)|"test\.v"|"\.test"/,
      declaration: /^func /,
      marker: /^func Test/,
      skip: /(?:^|[{;)] ?|return )[tb]\.Skip(?:f|Now)?\(|^\/\/go:build ignore/,
      // Its package is the suite, and subtests follow after a slash.
      title: ({ name, suite }) => (suite === undefined ? undefined : name.split('/')[0]),
    },
    suppression: {
      line: /(?:\/\/|\/\*) ?nolint|\/\/lint:(?:file-)?ignore/,
      settings: /(?:^|\/)(?:\.golangci\.\w+|staticcheck\.conf)$/,
    },
  },
  syntax,
};
