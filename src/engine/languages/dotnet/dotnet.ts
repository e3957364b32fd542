import type { Language } from '../language.ts';
import { detection, PROJECT_FILE } from './checks.ts';
import { parseDotnetText } from './report.ts';

export const dotnet: Language = {
  name: 'dotnet',
  aliases: ['csharp'],
  setup: { 'packages.lock.json': 'dotnet restore --locked-mode' },
  homeCaches: [['.nuget/packages']],
  checking: {
    source: /\.(?:cs|fs|vb)$/,
    handWritten: /(?<!\.Designer|\.g)\.(?:cs|fs|vb)$/,
    manifest: PROJECT_FILE,
    settingsFile: /[^/]*\.(?:runsettings|ruleset)|\.globalconfig/,
    detection,
    // The build servers would outlive the check, and its output is read in English.
    environment: ({ check }) =>
      check.command.startsWith('dotnet ') ? { MSBUILDDISABLENODEREUSE: '1', DOTNET_CLI_UI_LANGUAGE: 'en' } : {},
    readText: parseDotnetText,
    tests: {
      file: /(?:Tests?|[tT]ests?\/.*)\.(?:cs|fs|vb)$/,
      declaration: /^public (?:void|async Task) /,
      marker: /^\[(?:Fact|Theory|Test|TestMethod)\b/,
      skip: /^\[(?:Ignore\b|(?:Fact|Theory)\(Skip)/,
      imports: /^using [^;(]+;/,
    },
    suppression: {
      line: /^#pragma warning disable|^#nullable disable|^\[SuppressMessage/,
    },
  },
};
