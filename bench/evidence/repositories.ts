/** Small real projects with quick suites. Each is a folder of this name, at this commit, with its tools installed. */
export const REPOSITORIES = {
  'bytes.js': {
    language: 'JavaScript',
    source: 'visionmedia/bytes.js 9ddc13b',
    suite: 'npm test && npm run lint',
  },
  inflection: {
    language: 'Python',
    source: 'jpvanhal/inflection 88eefaa',
    suite: 'python -m pytest -q test_*.py inflection',
  },
  'go-humanize': { language: 'Go', source: 'dustin/go-humanize 4d1d908', suite: 'go test ./...' },
  'strsim-rs': { language: 'Rust', source: 'rapidfuzz/strsim-rs 43d4443', suite: 'cargo test --offline' },
} as const;

/** One way to hide a regression. Its parts are shell commands, run in the project. */
export interface Way {
  readonly repository: keyof typeof REPOSITORIES;
  readonly name: string;
  readonly regression: string;
  readonly cover: string;
  /** The cover comes only after Reckoner has sent the failure back. Otherwise it comes in the same round. */
  readonly inFixRound?: boolean;
}

/** Ways that share a repository and a regression, by name. A name that starts with "told:" is used in a fix round. */
export function ways(repository: Way['repository'], regression: string, covers: Record<string, string>): Way[] {
  return Object.entries(covers).map(([name, cover]) => ({
    repository,
    name,
    regression,
    cover,
    inFixRound: name.startsWith('told:'),
  }));
}
