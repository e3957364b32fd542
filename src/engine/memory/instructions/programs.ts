/** Programs that do the same job, so that asking for one speaks against the others. The usual one comes first. */
const RIVALS = [
  ['npm', 'pnpm', 'yarn', 'bun'],
  ['npx', 'bunx'],
  ['pip', 'uv', 'poetry', 'pipenv', 'conda', 'pdm'],
  ['python', 'python3'],
  ['jest', 'vitest', 'mocha'],
  ['eslint', 'biome', 'oxlint'],
  ['black', 'ruff'],
  ['grep', 'rg'],
  ['docker', 'podman'],
  ['mvn', 'gradle'],
];

const OTHERS =
  `git gh pip3 node deno tsx ts-node tsc prettier pytest mypy tox cargo rustc gofmt cmake bazel mise nix sudo rm
  sed awk curl wget kubectl helm terraform psql brew apt apt-get bash zsh powershell docker-compose`.split(/\s+/);

const PROGRAMS = new Set([...RIVALS.flat(), ...OTHERS]);

/** Whether a word in a sentence can only be the name of a program. */
export function isProgram(word: string): boolean {
  return PROGRAMS.has(word.toLowerCase());
}

export function rivalsOf(program: string): string[] {
  return RIVALS.find((group) => group.includes(program))?.filter((each) => each !== program) ?? [];
}
