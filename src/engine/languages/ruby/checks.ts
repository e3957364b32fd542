import type { Folder } from '../folder.ts';
import { type Call, type Detection, type Form, type Guess, type Tool, withoutPaths } from '../tool.ts';

function rspec(call: Call): Form {
  const plain = (command: string): string => command.replace(/ --fail-fast\S*/, '');
  return {
    command: plain(call.text),
    flags: '--format progress --format json --out "$RECKONER_REPORT"',
    rerun: { command: `${plain(withoutPaths(call, /^--(?:color|warnings|backtrace)$/))} "$@"`, by: 'files' },
  };
}

/** A Rakefile is a program, so only the names of its tasks tell what they do. */
function rake({ words, text }: Call): Form | undefined {
  const tasks = words.slice(1).flatMap(({ value }) => (/^-|=/.test(value) ? [] : value));
  if (tasks.length > 0 && tasks.every((task) => /^(?:rubocop|standard|lint)$/.test(task))) return { kind: 'lint' };
  const known = /^(?:default|ci|compile|rubocop|standard|(?:test|spec)(?::(?!prepare)\w+)?)$/;
  if (!tasks.every((task) => known.test(task))) return undefined;
  // The test tasks of Rake and RSpec each take a glob.
  const files = '"{$(IFS=,; echo "$*")}"';
  return { rerun: { command: `${text} TEST=${files} SPEC=${files}`, by: 'files' } };
}

const TOOLS: readonly Tool[] = [
  { match: /^rspec/, kind: 'test', form: rspec },
  {
    match: /^rails test/,
    kind: 'test',
    form: ({ line, text }) => (line === 'rails test' ? { rerun: { command: `${text} "$@"`, by: 'files' } } : {}),
  },
  { match: /^rake(?!.* (?:db:|release|deploy|publish))/, kind: 'test', form: rake },
  {
    match: /^(?:rubocop|standardrb)/,
    kind: 'lint',
    form: ({ text }) => ({
      command: text.replace(/ (?:-[aAx]|--fix\S*|--auto-?correct\S*|(?:-f|--format)[= ]\S+)(?= |$)/g, ''),
      flags: '--format emacs',
    }),
  },
  { match: /^(?:srb tc|steep check)/, kind: 'typecheck' },
  { match: /^(?:gem install|bundle(?:$| install| config))/, kind: 'chore' },
];

function guess(folder: Folder): Guess[] {
  const bundled = (command: string): string => (folder.has(/^Gemfile$/) ? `bundle exec ${command}` : command);
  if (folder.has(/^(?:\.rspec|spec)$/)) return [{ command: bundled('rspec'), because: 'spec' }];
  if (!folder.has(/^test$/)) return [];
  if (folder.read('bin/rails')) return [{ command: 'bin/rails test', because: 'bin/rails' }];
  return folder.has(/^Rakefile$/) ? [{ command: bundled('rake test'), because: 'Rakefile' }] : [];
}

export const detection: Detection = {
  tools: TOOLS,
  launchers: [{ match: /^bundle exec / }, { match: /^ruby(?: -\S+)* (?=\S*\b(?:rake|rspec)(?: |$))/ }],
  reads: String.raw`\.(?:rbi?|rbs|rake|gemspec|ru|ya?ml|lock)$|(?:Gem|Rake)file$`,
  wrapped: { rubocop: 'rubocop %' },
  guess,
  missing: (what) => ({ what, install: /^(?:ruby|bundle)$/.test(what) ? undefined : 'bundle install' }),
};
