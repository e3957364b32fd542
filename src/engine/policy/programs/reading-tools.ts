// The commands of well-known tools that only read files. Each pattern is tried on a line that has the verbs first.

/** Builds a pattern from programs and their verbs, both as alternatives of a regular expression. */
export const verbs = (programs: string, list: string): RegExp =>
  new RegExp(`^(${programs}) (${list.replace(/\s*\n\s*/g, '')})( |$)`);

export const READS: readonly RegExp[] = [
  // Packages and toolchains
  verbs(
    'npm|pnpm|yarn|bun',
    `ls|list|ll|la|view|v|info|show|why|explain|outdated|root|prefix|bin|search|help|whoami|ping|query|fund|audit(?! fix)|
    (config|c) (get|list|ls)|get|pkg get|dist-tag ls|owner ls|licenses (list|ls)|store (path|status)|cache (dir|ls|list)|
    workspaces (list|info)|npm (info|audit|whoami)|global (list|dir|bin)|pm (ls|bin)|run(?= --json$|$)`,
  ),
  // Yarn passes over flags that it does not know.
  verbs(
    'npm',
    '(install|i|ci|dedupe|prune|update) .*--dry-run|version(?= --json$|$)|diff|team ls|access list|pack (?=.*--ignore-scripts).*--dry-run',
  ),
  verbs(
    'pip|uv pip|pipx|poetry|pdm|pipenv|hatch|conda|mamba|micromamba|pixi|gem|bundle|composer|brew|port|apt|apt-cache|dnf|yum|apk|snap|flatpak|winget|choco',
    `list|ls|show|freeze|check|info|search|policy|outdated|tree|graph|inspect|debug|index versions|why|depends|rdepends|
    deps|uses|leaves|madison|validate|licenses|which|contents|environment(?!.* --set)|env (list|info|show)|
    config (list|get|--list|--show)|cache (dir|info|list)|services list|doctor|--prefix|--cellar|--repository|--venv`,
  ),
  verbs('gem', 'env|dependency|specification|owner(?= \\S+$)|sources(?= -l$| --list$|$)'),
  verbs('bundle', 'platform|config(?= [\\w.]+$|$)'),
  verbs('composer', 'audit|diagnose|status|prohibits|why-not|suggests|fund|check-platform-reqs|normalize .*--dry-run'),
  verbs('brew', 'config|desc|cat|options|audit|style|livecheck|tap-info|tap$|bundle (check|list)|--cache'),
  verbs('pip|uv pip|poetry|composer|conda|apt|apt-get', '(install|update|upgrade|sync) (?!.*--report).*--dry-run|hash'),
  verbs('poetry', 'version(?= -s$| --short$|$)|lock --check|about|config(?= [\\w.-]+$)|(self|source) show'),
  verbs('pipenv', '--where|--py|requirements|verify'),
  verbs(
    'apt-cache|apt-mark|zypper|xbps-query',
    'showpkg|pkgnames|stats|show(hold|manual|auto)|se|search|info|repos|lr',
  ),
  /^(pipdeptree|pip-licenses|pip-check|depcheck|license-checker|envinfo|publint|attw|madge|ncu|npm-check-updates|cargo-(audit|outdated|machete)|deptry|kubeconform|kubeval|kube-score|pluto|popeye|stern)(?!.* (-[uio]|--(upgrade|interactive|doctor|image|pack|save|out|output-file|files|fix)\S*)( |=|$))( |$)/,
  verbs('uv', 'tree|(python|tool) (list|find|dir)|cache dir|(lock|sync) .*--(check|dry-run)|version$|self version'),
  verbs(
    'cargo',
    `tree|metadata|search|info|locate-project|pkgid|verify-project|read-manifest|(fmt|sort|rdme|readme) .*--check|install --list|--list|
    outdated|audit(?! fix)|deny (check|list)|machete|license|owner --list|config get|--explain|(update|add|remove) .*--dry-run`,
  ),
  verbs('go', 'version|list|doc|vet|env(?!.* -[wu])|mod (graph|why|verify|tidy -diff)'),
  verbs(
    'dotnet',
    '--info|--list-sdks|--list-runtimes|list|(tool|sln|workload|nuget) list|format .*--verify-no-changes',
  ),
  verbs('mix', 'deps(\\.tree)?$|hex\\.(info|outdated|audit|search)|deps\\.unlock --check-unused'),
  verbs('dart|flutter', 'analyze|doctor$|devices|pub (deps|outdated)|format .*(-o|--output)[ =]none'),
  verbs('swift', 'package (describe|dump-package|show-dependencies)'),
  /^(gcc|g\+\+|cc|clang(\+\+)?|ld|as) (-dump\w+|--?print-\S+|-v)$|^rustc --explain |^(ruby -c|php -l|node (-c|--check)) \S+$|^php --(ini|ri \w+)$/,
  /^(cmake (-E capabilities|--list-presets\S*)|ctest (.* )?(-N|--show-only\S*)|ninja -t (targets|list|deps)|xcodebuild -(list|showsdks)|xcrun (--show-sdk-\w+|--find \S+|-f \S+)|simctl list)( |$)/,
  verbs('deno', 'info|doc(?!.* --html)|lint|check|fmt .*--check'),
  verbs('mvn', 'dependency:(tree|list)(?!.*utputFile)|help:(evaluate|effective-pom|active-profiles)(?!.*output)'),
  /^(dpkg (-[lLsS]|--(list|listfiles|status|search|print-architecture|get-selections))|dpkg-query|rpm (\S+ )*-q\w*|pacman (\S+ )*-Q\w*|pkg-config)( |$)/,
  /^dpkg (\S+ )*-[lLsS]$|^php -[mil]$|^rustc (\S+ )?--print|^xcode-select (-p|--print-path)$/,

  // Infrastructure as code, and scanners
  verbs('kustomize', 'build(?!.* (-o|--output))'),
  verbs(
    'terraform|tofu|terragrunt',
    `validate|show|output|graph|providers(?! (lock|mirror))|state (list|show)|workspace (list|show)|
    plan(?!.* -(generate-config-)?out)|fmt .*-check`,
  ),
  verbs(
    'packer|nomad|consul|circleci|goreleaser|caddy|vector',
    '(config )?validate|check|members|adapt|list-modules|build-info|fmt .*-check',
  ),
  verbs(
    'promtool|amtool',
    'check(-config)?|query|test rules|(alert|silence)( query|(?=( -\\S+( [a-z]+)?)?$))|config (show|routes)',
  ),
  verbs(
    'ct|ah|buf|spectral|redocly|kube-linter|vacuum|swiftlint|sqlfluff|taplo|dotenv-linter|protolint',
    'lint(?!.* (-o|--(output|autocorrect|cache)))',
  ),
  verbs('buf', 'breaking|ls-files|format (?!.* -w).*(-d|--diff|--exit-code)'),
  /^(trivy (image|fs|config|repo|k8s)|grype|syft|osv-scanner|tfsec|checkov|dockle|gitleaks (detect|git|dir|stdin)|trufflehog|zizmor|gosec|safety check|snyk test)(?!.* (-[or]|--?(out|report|file|save)\S*)(=| |$))( |$)/,

  // Files of other kinds
  /^(xmllint|iconv|pandoc|ffprobe|jsonlint|ajv validate|check-jsonschema|svn (log|diff|blame|cat)|hg (log|diff|id|summary|blame|cat))(?!.* (-[oi]|--(output|in-place|shell|extract-media|log|report)\S*)( |=|$))( |$)/,

  // Databases and frameworks
  /^(alembic (current|history|heads|branches|show|check)|flask (routes|db (current|history|heads))|pg_isready)( |$)/,
  verbs('prisma', 'validate|migrate status'),
  verbs('manage\\.py|django-admin', 'check|showmigrations|sqlmigrate|diffsettings|makemigrations .*--(check|dry-run)'),
  verbs('rails|rake|artisan', 'routes|about|db:migrate:status|db:version|route:list|migrate:status|-T|--tasks'),
  verbs(
    'console',
    'about|list|debug:(router|container|autowiring|config|twig)|lint:(yaml|twig|container)|doctrine:(schema:validate|migrations:(status|list))',
  ),
  verbs('occ', 'status|check|(app|user|group|config):list'),
  verbs(
    'flyway|liquibase|goose|dbmate|sqlx|diesel|knex|atlas',
    '(migrate |migration |migrate:)?(info|status|list|validate)',
  ),
  verbs('just|task', '-l|--list|--list-all|--summary|--dump|--groups|--variables|--fmt .*--check'),
  /^(tox (-[la]v?|list|--listenvs\S*)|nox (-l|--list\S*)|act (\S+ )*(-l|--list)|coverage report|playwright (test )?--list|pre-commit validate-(config|manifest))( |$)/,

  // Linters, and formatters that only compare
  /^(vue-)?tsc .*--(noEmit|showConfig|listFilesOnly)/,
  /^(eslint|oxlint|stylelint|standard|biome (check|lint|ci|format)|ruff check|flake8|pylint|pyflakes|pycodestyle|pydocstyle|mypy|pyright|bandit|shellcheck|hadolint|yamllint|actionlint|markdownlint(-cli2?)?|tflint|staticcheck|golint|golangci-lint run|phpcs|knip|pip-audit|govulncheck|twine check|commitlint|cspell|vale|alex|proselint|write-good|lychee|markdown-link-check|editorconfig-checker|eclint check|htmlhint|jshint|tslint|xo|revive|errcheck|ineffassign|gocyclo|misspell|cppcheck|cpplint|luacheck|vulture|radon|pyrefly check|ty check|basedpyright|interrogate|doc8|rstcheck|ansible-lint|cfn-lint|phpstan( analy[sz]e)?|psalm(?!.* --(alter|set-baseline))|phpmd|brakeman|reek|standardrb|ktlint|reuse lint|validate-pyproject|svelte-check|tsd|checkbashisms|mdl)(?!.* (-[oFwu]|-f$|--(output(-file)?|format$|update\S*|create|todo|generate-\S+|init|add-noqa|install-types|\S*report\S*|junit-xml|suppress-\S+))(=| |$))( |$)/,
  /^(codespell|typos|rubocop)(?!.* (-[waAxi]|--(write|auto)\S*)( |$))( |$)/,
  /^(prettier|black|isort|ruff format|rustfmt|mix format|stylua|taplo (fmt|format)|dprint|zig fmt|yapf|autopep8|autoflake|mdformat|nixfmt|alejandra|cargo-sort|sort-package-json|scalafmt|csharpier|oxfmt|toml-sort|docformatter|gleam format|crystal tool format|forge fmt) (.* )?(--check(-only)?|--diff|--list-different)( |$)(?!.*-i( |$))|^(dprint check|php-cs-fixer (check|fix .*--dry-run)|pint --test|rector (process )?--dry-run)( |$)|^prettier (.* )?-[cl]( |$)|^isort (.* )?-c( |$)/,
  /^(gofmt|goimports|gofumpt|shfmt|clang-format)(?!.* -(\w?w\w?|i)( |$)) /,
  /^json\.tool( \S+)?$/,
];
