import type { Language } from '../language.ts';
import { detection } from './checks.ts';
import { parseCargo } from './report.ts';
import { syntax } from './syntax.ts';
import { lendDependencies, targetForCopies } from './target.ts';
import { unbuiltByCargo } from './unbuilt.ts';

export const rust: Language = {
  name: 'rust',
  folders: { byProducts: ['target'], output: ['target'] },
  setup: { 'Cargo.lock': 'cargo fetch --locked' },
  homeCaches: [
    ['.cargo/registry', 'Cargo.toml'],
    ['.cargo/git', 'Cargo.toml'],
  ],
  checking: {
    source: /\.rs$/,
    manifest: /^Cargo\.toml$/,
    settingsFile: /\.?clippy\.toml|Cargo\.toml/,
    byProductFile: /Cargo\.lock$/,
    detection,
    environment: (run) => ({
      ...(run.check.command.startsWith('cargo ') &&
        !run.mayDownload && { CARGO_NET_OFFLINE: 'true', RUSTUP_AUTO_INSTALL: '0' }),
      ...(run.copy && { CARGO_TARGET_DIR: targetForCopies(run) }),
    }),
    lendBuilt: lendDependencies,
    unbuilt: unbuiltByCargo,
    readReport: parseCargo,
    // rustup has a stand-in for each component, installed or not.
    missingTool: /^error: '(cargo-\w+)' is not installed for the toolchain/,
    tests: {
      file: /(?:^|\/)tests?\/.*\.rs$/,
      support: /(?:^|\/)(?:tests|\w+_tests?|test_?(?:utils?|helpers?))\.rs$|\.(?:stderr|stdout|trycmd)$/,
      block:
        /^#\[(?:cfg\((?:all\()?test\b.*|(?:\w+::)?test(?:\(.*)?\]).*\n(?:(?:#\[|\/\/).*\n)*(?:.*[;}]\r?$|[\s\S]*?^\};?\r?$)/,
      example: /^\/\/[/!]/,
      imports: /^[ \t]*use [^;]+;/,
      detection: /cfg!\((?:not\()?test\)|"CARGO_MANIFEST_DIR"/,
      declaration: /^(?:pub )?(?:async )?fn /,
      marker: /^#\[(?:\w+::)?test/,
      skip: /^#\[ignore\b/,
      title: ({ name, suite }) => (suite === 'cargo' ? name.split('::').at(-1) : undefined),
    },
    suppression: {
      line: /^#!?\[(?:cfg_attr\(.*)?(?:allow|expect)\(/,
      settings: /(?:^|\/)(?:\.cargo\/config(?:\.toml)?|\.config\/nextest\.toml)$/,
      manifest: {
        name: 'Cargo.toml',
        keys: [
          'lints',
          'workspace.lints',
          'test',
          'lib.test',
          'lib.doctest',
          'lib.harness',
          'package.autotests',
          'profile.test',
          'profile.dev',
          'workspace.exclude',
        ],
      },
    },
  },
  syntax,
};
