/** What tools without a description of their own do. Each pattern is tried on a line that has the verbs first. */

/** Builds a pattern from programs and their verbs, both as alternatives of a regular expression. */
const verbs = (programs: string, list: string): RegExp =>
  new RegExp(`^(${programs}) (${list.replace(/\s*\n\s*/g, '')})( |$)`);

const READS: readonly RegExp[] = [
  // Packages and toolchains
  verbs(
    'npm|pnpm|yarn|bun',
    `ls|list|ll|la|view|v|info|show|why|explain|outdated|root|prefix|bin|search|help|whoami|ping|query|fund|audit(?! fix)|
    (config|c) (get|list|ls)|get|pkg get|dist-tag ls|owner ls|licenses (list|ls)|store (path|status)|cache (dir|ls|list)|
    workspaces (list|info)|npm (info|audit|whoami)|global (list|dir|bin)|pm (ls|bin)|(run|version)(?= --json$|$)`,
  ),
  verbs(
    'pip|uv pip|pipx|poetry|pdm|pipenv|hatch|conda|mamba|micromamba|pixi|gem|bundle|composer|brew|port|apt|apt-cache|dnf|yum|apk|snap|flatpak|winget|choco',
    `list|ls|show|freeze|check|info|search|policy|outdated|tree|graph|inspect|debug|index versions|why|depends|rdepends|
    deps|uses|leaves|madison|validate|licenses|which|contents|environment(?!.* --set)|env (list|info|show)|
    config (list|get|--list|--show)|cache (dir|info|list)|services list|doctor|--prefix|--cellar|--repository|--venv`,
  ),
  verbs('gem', 'env'),
  verbs('uv', 'tree|(python|tool) (list|find|dir)|cache dir|(lock|sync) .*--(check|dry-run)|version$|self version'),
  verbs(
    'nvm|fnm|volta|pyenv|rbenv|nodenv|goenv|jenv|asdf|mise|sdk|rustup|tfenv',
    `ls|list|ls-remote|list-remote|list-all|current|which|where|whence|versions?|version-name|root|prefix|shims|commands|
    show|doctor|(toolchain|target|component|plugin) list|install (-l|-L|--list|--list-all)|(global|local|alias|default)$`,
  ),
  verbs(
    'cargo',
    'tree|metadata|search|info|locate-project|pkgid|verify-project|read-manifest|fmt .*--check|install --list|--list',
  ),
  verbs('go', 'version|list|doc|vet|env(?!.* -[wu])|mod (graph|why|verify|tidy -diff)'),
  verbs(
    'dotnet',
    '--info|--list-sdks|--list-runtimes|list|(tool|sln|workload|nuget) list|format .*--verify-no-changes',
  ),
  verbs('deno', 'info|doc(?!.* --html)|lint|check|fmt .*--check'),
  verbs('mvn', 'dependency:(tree|list)(?!.*utputFile)|help:(evaluate|effective-pom|active-profiles)(?!.*output)'),
  /^(dpkg (-[lLsS]|--(list|listfiles|status|search|print-architecture|get-selections))|dpkg-query|rpm (\S+ )*-q\w*|pacman (\S+ )*-Q\w*|pkg-config)( |$)/,
  /^dpkg (\S+ )*-[lLsS]$|^php -[mil]$|^rustc (\S+ )?--print|^xcode-select (-p|--print-path)$/,

  // Containers, clusters and clouds
  verbs(
    'docker',
    `(compose |container |service |stack )?(ps|ls|images|logs|inspect|version|info|top|port|stats|events|history|diff|search)|
    (image|volume|network|context|node|plugin|secret|config|buildx|manifest|buildx imagetools) (ls|list|inspect|history|show)|
    compose config(?!.* (-o|--output))|system (df|info)|buildx version|stack services`,
  ),
  verbs(
    'kubectl',
    `get|describe|logs|explain|version|top|diff|wait|events|api-resources|api-versions|cluster-info(?! dump)|
    auth (can-i|whoami)|config (view(?!.* --(raw|flatten))|current-context|get-\\w+)|rollout (status|history)|
    kustomize(?!.* (-o|--output))|\\w+ .*--dry-run(=(client|server))?`,
  ),
  verbs(
    'helm',
    'list|ls|status|get|history|show|inspect|search|lint|env|template(?!.* --output-dir)|(repo|dependency|plugin) list|\\w+ .*--dry-run',
  ),
  verbs('kustomize', 'build(?!.* (-o|--output))'),
  verbs(
    'kind|k3d|minikube|eksctl|flux|argocd|istioctl|vagrant|colima|limactl|fly|flyctl|heroku|vercel|netlify|wrangler|supabase|firebase|railway|doctl|hcloud|glab|sam',
    'get|list|ls|status|check|logs|ip|ps|info|whoami|(?!run|exec|ssh|start|deploy|create|delete|destroy)[\\w-]+[ :](list|ls|status|view)',
  ),
  verbs(
    'terraform|tofu|terragrunt',
    `validate|show|output|graph|providers(?! (lock|mirror))|state (list|show)|workspace (list|show)|
    plan(?!.* -(generate-config-)?out)|fmt .*-check`,
  ),
  verbs('pulumi', 'preview|whoami|about|stack (ls|output|history)'),
  verbs(
    'aws',
    `s3 ls|configure list|logs (tail|filter-log-events)|dynamodb (scan|query)|cloudformation validate-template|\\S+ wait|
    \\S+ (describe|list)(-\\S+)?|(?!s3api get-object |\\S+ get-(sdk|export|media|job-output))\\S+ get-(?!\\S*(secret|password|token|credentials))\\S+`,
  ),
  verbs(
    'gcloud|az',
    '((?!create|delete|deploy|update|set|add|remove|ssh|start|stop)[a-z][\\w-]* ){0,3}(list|describe|show|info|get-value|get-iam-policy)|logging read',
  ),
  verbs('gsutil|rclone', 'ls|lsd|lsl|du|stat|size'),
  verbs(
    'gh',
    `[\\w-]+ (view|list|ls|diff|checks|watch)|(pr|issue) status|auth status(?!.* (-t|--show-token))|status|search|
    (config|variable) get|attestation verify`,
  ),

  // This machine
  verbs('systemctl', 'status|show|cat|is-\\w+|list-[\\w-]+'),
  /^(service \S+ status|launchctl (list|print)|defaults read|pm2 (list|ls|status|describe)|nginx -[tT]|crontab -l)( |$)/,
  /^journalctl(?!.* --(vacuum|rotate|flush|sync|setup|update|relinquish))|^sysctl(?!.*(=| -[wpf]| --(load|system)))/,
  /^ip (a|addr|address|r|route|link)( (show|list|get)\b.*| -.*)?$|^ifconfig( \w+| -a)?$|^(mount|dmesg|nvidia-smi)$/,

  // Databases and frameworks
  /^(alembic (current|history|heads|branches|show|check)|flask (routes|db (current|history|heads))|pg_isready)( |$)/,
  verbs('prisma', 'validate|migrate status'),
  verbs('manage\\.py|django-admin', 'check|showmigrations|sqlmigrate|diffsettings|makemigrations .*--(check|dry-run)'),
  verbs('rails|rake|artisan', 'routes|about|db:migrate:status|db:version|route:list|migrate:status|-T|--tasks'),
  verbs('redis-cli|valkey-cli', 'ping|PING|info|INFO|dbsize|DBSIZE'),
  verbs('just|task', '-l|--list|--list-all|--summary'),

  // Linters, and formatters that only compare
  /^(vue-)?tsc .*--(noEmit|showConfig|listFilesOnly)/,
  /^(eslint|oxlint|stylelint|standard|biome (check|lint|ci|format)|ruff check|flake8|pylint|pyflakes|pycodestyle|pydocstyle|mypy|pyright|bandit|shellcheck|hadolint|yamllint|actionlint|markdownlint(-cli2?)?|tflint|staticcheck|golint|golangci-lint run|phpcs|knip|pip-audit|govulncheck|twine check)(?!.* (-o|-f$|--(output(-file)?|init|add-noqa|install-types|\S*report\S*|junit-xml|suppress-\S+))(=| |$))( |$)/,
  /^(codespell|typos|rubocop)(?!.* (-[waAxi]|--(write|auto)\S*)( |$))( |$)/,
  /^(prettier|black|isort|ruff format|rustfmt|mix format|stylua|taplo fmt|dprint) (.* )?(--check(-only)?|--diff|--list-different)( |$)|^prettier (.* )?-[cl]( |$)/,
  /^(gofmt|goimports|gofumpt|shfmt|clang-format)(?!.* -(\w?w\w?|i)( |$)) /,
  /^json\.tool( \S+)?$|^(reckoner|reck) (checkpoints|diff|lessons|metrics|inject|guardrails|doctor|sessions|status|logs|rule list|config$)/,
];

/** Any of these tools only prints when it is asked for its version or its help. */
const ASKS_ABOUT_ITSELF =
  /^(npm|pnpm|yarn|bun|deno|pip|pipx|uv|poetry|conda|cargo|rustc|rustup|go|java|javac|mvn|gradle|dotnet|gem|bundle|composer|brew|docker|kubectl|helm|kind|minikube|kustomize|terraform|tofu|pulumi|aws|gcloud|az|gh|gcc|g\+\+|clang|cmake|tsc|psql|nginx|ffmpeg|swift|flutter|dart|zig|ruff|nvm|pyenv) (-[vVh]|-vV|-version|help( \w[\w-]*)*|([a-z][\w-]* ){1,3}--help|version( --(client|short|json))*)$/;

/** With these, what follows is for a script, which may not know `--help`. */
const RUNS_SCRIPT = /^\S+ (run|exec|x|dlx|test|start)\b|^(pnpm|yarn|bun|java|gradle|mvn) [^-]/;

const WRITES: readonly RegExp[] = [
  verbs(
    'npm|pnpm|yarn|bun|pip|pipx|uv|uv pip|poetry|pdm|cargo|gem|bundle|composer|brew|conda|apt|apt-get',
    'install|i|ci|add|remove|rm|uninstall|update|upgrade|sync|init|new|link|publish|version \\w+|fmt|fix|audit fix',
  ),
  /^yarn$|^go (get|install|fmt|generate|mod)( |$)|^(black|isort|rustfmt|ruff format) /,
  /^gh \S+ (create|edit|merge|close|comment|checkout|delete)|^(reckoner|reck) (undo|redo)|^apply_patch/,
];

/** These make a tool write that otherwise only reads. */
const WRITING_FLAG = / --(write|fix|apply)(-only|-unsafe|=true)?( |$)|^(prettier|gofmt) (.* )?-w( |$)/;

/** The verbs of these are known above, or are names that a project chose, or are what they act on. */
const NO_CONVENTION =
  /^(npm|pnpm|yarn|bun|deno|cargo|go|dotnet|docker|kubectl|helm|terraform|tofu|aws|gcloud|az|gh|cdk|cdktf|sls|serverless|sst|g?make|just|task|rake|mix|gradlew?|mvnw?|sbt|ant|bazel|ninja|tox|nox|invoke|mage|turbo|nx|gulp|grunt|composer|java|virtualenv|venv|code|open|pytest|vitest|jest) |\0/;
const READING_VERB =
  /^(list|ls|status|show|info|describe|inspect|version|help|whoami|search|logs|diff|tree|outdated|lint|verify|validate|report)$/;
const WRITING_VERB =
  /^(run|exec|x|new|init|create|add|install|i|use|set|delete|remove|rm|uninstall|drop|build|generate|start|stop|restart|send|push|publish|deploy|update|upgrade|import|export|load|save|rename|edit|write|apply|sync|test|config)$/;
const KEEPS_OUTPUT =
  / (-[owuf]|--?(out|save|write|update|force|in-?place|auto|cache|dest|report)\S*)(?![ =](json|yaml|wide|table|text)\b)(=| |$)/;

/** Whether a tool that is not known is asked in words that, by convention, only read: `ct lint`, `kubeseal --validate`. */
export function readsByConvention(line: string): boolean {
  const [, ...words] = line.split(' ');
  if (NO_CONVENTION.test(line) || KEEPS_OUTPUT.test(line) || words.includes('--')) return false;
  const [first = '', second = ''] = words;
  if (READING_VERB.test(first)) return !WRITING_VERB.test(second);
  if (WRITING_VERB.test(first) && !/^(run|exec|x)$/.test(first) && words.at(-1) === '--help') return true;
  if (/^[a-z][\w-]*$/.test(first))
    return !WRITING_VERB.test(first) && (READING_VERB.test(second) || words.at(-1) === '--help');
  return words.some((word) => /^--(check|validate|verify|list)$/.test(word));
}

/** What a tool does by its line, if that is known. */
export function judgeLine(line: string): 'reads' | 'writes' | undefined {
  if (WRITING_FLAG.test(line)) return 'writes';
  if (ASKS_ABOUT_ITSELF.test(line) && !RUNS_SCRIPT.test(line)) return 'reads';
  if (READS.some((pattern) => pattern.test(line))) return 'reads';
  return WRITES.some((pattern) => pattern.test(line)) ? 'writes' : undefined;
}
