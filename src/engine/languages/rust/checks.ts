import type { Check } from '../check.ts';
import { inFolder } from '../definition.ts';
import type { Folder } from '../folder.ts';

export function rustChecks(folder: Folder): Check[] {
  if (!folder.installed('cargo')) return [];
  const reads = String.raw`\.(?:rs|toml|lock)$`;
  const flags = '--message-format=json';
  const format = { command: 'cargo fmt --all -- --check -l', prints: 'files', write: 'cargo fmt --all' } as const;
  // Clippy compiles all that `cargo check` does, and reports the same errors.
  const compile: Check = folder.installed('cargo-clippy')
    ? { name: 'clippy', kind: 'lint', command: 'cargo clippy --workspace --all-targets', lenient: true }
    : { name: 'cargo check', kind: 'typecheck', command: 'cargo check --workspace --all-targets' };
  const checks: Check[] = [
    { ...compile, flags, reads },
    ...(folder.installed('cargo-fmt') ? [{ name: 'cargo fmt', kind: 'format', ...format, reads } as const] : []),
    { name: 'cargo test', kind: 'test', command: 'cargo test --workspace', flags: `--no-fail-fast ${flags}` },
  ];
  return inFolder(checks, folder);
}
