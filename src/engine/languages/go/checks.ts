import type { Check } from '../check.ts';
import { inFolder } from '../definition.ts';
import type { Folder } from '../folder.ts';

export function goChecks(folder: Folder): Check[] {
  if (!folder.installed('go')) return [];
  const [accepts, reads] = [String.raw`^(?!vendor/).*\.go$`, String.raw`\.(?:go|mod|sum|work)$`];
  const gofmt: Check = {
    name: 'gofmt',
    kind: 'format',
    command: 'gofmt -l .',
    prints: 'files',
    lenient: true,
    narrow: { command: 'gofmt -l "$@"', takes: 'files', accepts },
    write: 'gofmt -w "$@"',
    reads,
  };
  const checks: Check[] = [
    { name: 'go vet', kind: 'lint', command: 'go vet ./...', reads },
    ...(folder.installed('gofmt') ? [gofmt] : []),
    {
      name: 'go test',
      kind: 'test',
      command: 'go test ./...',
      flags: '-json',
      narrow: { command: 'go test "$@"', takes: 'directories', accepts },
    },
  ];
  return inFolder(checks, folder);
}
