import type { Language } from '../language.ts';
import { detection } from './checks.ts';
import { loading } from './loading.ts';
import { parseRubyText } from './report.ts';

export const ruby: Language = {
  name: 'ruby',
  setup: { 'Gemfile.lock': 'BUNDLE_FROZEN=true bundle install' },
  checking: {
    source: /\.(?:rb|rake)$/,
    manifest: /^(?:Gemfile|.*\.gemspec)$/,
    settingsFile: /\.rubocop(?:_todo)?\.yml|\.standard\.yml|\.rspec/,
    detection,
    loading,
    readText: parseRubyText,
    missingTool: /(?:bundler: command not found: |Could not find (?:gem ')?(?=.* in (?:locally|any of)))([\w-]+)/,
    tests: {
      file: /(?:_(?:test|spec)|(?:^|\/)(?:test|spec)\/.*)\.rb$/,
      support: /(?:^|\/)features\/(?:support\/|step_definitions).*\.rb$/,
      declaration: /^(?:def test|x?(?:it|test|specify) )/,
      marker: /^(?:def test|(?:it|test|specify) ['"])/,
      skip: /^(?:x(?:it|describe|context) |(?:skip|pending|omit)(?:$|[ (]['"]))/,
      imports: /^require(?:_relative)? .*/,
    },
    suppression: { line: /# ?(?:rubocop|standard):(?:disable|todo)/ },
  },
};
