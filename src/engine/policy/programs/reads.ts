import { QUERIES } from './asking-tools.ts';
import { READS, verbs } from './reading-tools.ts';

// What tools without a description of their own do, by a line that has the verbs first.

/** Any of these tools only prints when it is asked for its version or its help. */
const ASKS_ABOUT_ITSELF =
  /^(npm|bun|deno|pip|pipx|uv|poetry|conda|cargo|rustc|rustup|go|java|javac|mvn|gradle|dotnet|gem|bundle|composer|brew|docker|kubectl|helm|kind|minikube|kustomize|terraform|tofu|pulumi|aws|gcloud|az|gh|gcc|g\+\+|clang|cmake|tsc|psql|nginx|ffmpeg|swift|flutter|dart|zig|ruff|nvm|pyenv|bazel) (-[vVh]|-vV|-version|help( \w[\w-]*)*|([a-z][\w-]* ){1,3}(--help|-h)|version( --?[a-z-]+(=\w+| json| yaml)?)*)$|^(pnpm|yarn|make|ninja) -v$|^docker \w+ version$/;

/** These print shell code that only sets up the shell which evaluates it. */
const SETS_UP_SHELL =
  /^((starship|zoxide|mcfly|atuin|pyenv|rbenv|nodenv|goenv|jenv) init (bash|zsh|fish|-|--path)|(direnv hook|mise activate|brew shellenv|minikube docker-env|docker-machine env|opam env|thefuck (\S+ )?--alias)|(gh|helm|kubectl|docker|kind|minikube|flux|npm|pnpm|rustup|poetry|fnm|mise|k9s|deno) completions?)( |$)/;

export const setsUpShell = (line: string): boolean => SETS_UP_SHELL.test(line);

/** With these, what follows is for a script, which may not know `--help`. */
const RUNS_SCRIPT = /^\S+ (run|exec|x|dlx|test|start)\b|^(bun|java|gradle|mvn) [^-]|^(uv|poetry) version -/;

const WRITES: readonly RegExp[] = [
  verbs(
    'npm|pnpm|yarn|bun|pip|pipx|uv|uv pip|poetry|pdm|cargo|gem|bundle|composer|brew|conda|apt|apt-get',
    'install|i|ci|add|remove|rm|uninstall|update|upgrade|sync|init|new|link|publish|version \\w+|fmt|fix|audit fix',
  ),
  /^(pnpm|yarn|lerna|changeset) version( |$)/,
  /^yarn$|^go (get|install|fmt|generate|mod)( |$)|^(black|isort|rustfmt|ruff format) /,
  /^gh \S+ (create|edit|merge|close|comment|checkout|delete)|^(reckoner|reck) (undo|redo)|^apply_patch/,
];

/** These make a tool write that otherwise only reads. */
const WRITING_FLAG = / --(write|fix|apply)(-only|-unsafe|=true)?( |$)|^(prettier|gofmt) (.* )?-w( |$)/;

/** With these a writer may only show what it would do, which the sandbox settles. */
const PREVIEWS = / (--(help|version|dry-run|diff|check)|-(n|json|print))( |$)/;

/** The flags that a line may hide in a bundle, as in `-du`, or before a file's name, as in `-oout.txt`. */
function hiddenFlags(line: string): string {
  const found = [...line.matchAll(/ -(?:([a-z]{2,3})(?= |$)|([a-z])(?=[\w-]*[./]))/gi)];
  return found.flatMap(([, bundle, first]) => [...(bundle ?? first ?? '')].map((letter) => ` -${letter}`)).join('');
}

/** A pattern that takes any further flags but the writing ones must also take those that are hidden. */
function matchesRead(pattern: RegExp, line: string): boolean {
  return pattern.test(line) && (!pattern.test(`${line} --any`) || pattern.test(line + hiddenFlags(line)));
}

/** What a tool does by its line, if that is known. One that `asks` has no business with the project's files. */
export function judgeLine(line: string): 'reads' | 'asks' | 'writes' | undefined {
  const previews = PREVIEWS.test(line);
  if (WRITING_FLAG.test(line)) return previews ? undefined : 'writes';
  if (ASKS_ABOUT_ITSELF.test(line) && !RUNS_SCRIPT.test(line)) return 'asks';
  if (QUERIES.some((pattern) => matchesRead(pattern, line))) return 'asks';
  if (READS.some((pattern) => matchesRead(pattern, line))) return 'reads';
  return !previews && WRITES.some((pattern) => pattern.test(line)) ? 'writes' : undefined;
}

export const isReadingLine = (line: string): boolean => /^(reads|asks)$/.test(judgeLine(line) ?? '');
