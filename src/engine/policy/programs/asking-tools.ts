import { verbs } from './reading-tools.ts';

/**
 * The commands of well-known tools that ask a service, this machine or the shell itself. A read-only sandbox would not
 * protect what they talk to, and would hide it or their logins from them.
 */
export const QUERIES: readonly RegExp[] = [
  // Managers of versions, many of which are shell functions
  verbs(
    'nvm|fnm|volta|pyenv|rbenv|nodenv|goenv|jenv|asdf|mise|sdk|rustup|tfenv',
    `ls|list|ls-remote|list-remote|list-all|current|which|where|whence|versions?|version-name|root|prefix|shims|commands|
    show|doctor|(toolchain|target|component|plugin) list|install (-l|-L|--list|--list-all)|(global|local|alias|default)$`,
  ),
  /^(rbenv|pyenv|nodenv|fnm|asdf|mise|rustup|nvm|kubectx|kubens)$|^(kubectx|kubens) (-c|--current)$|^n (ls|ls-remote|lsr|which|bin|--latest|--lts)( |$)/,
  /^(mise env|zoxide query|direnv status|(conda|mamba|micromamba) (de)?activate|deactivate|(nvm|fnm|sdk) use|(pyenv|rbenv) shell)( |$)/,

  // To find its store, pnpm tries a link from the project.
  verbs('pnpm', 'store path|licenses (list|ls)'),

  // Containers, clusters and clouds
  verbs(
    'docker',
    `(compose |container |service |stack )?(ps|ls|images|logs|inspect|version|info|top|port|stats|events|history|diff|search)|
    (image|volume|network|context|node|plugin|secret|config|buildx|manifest|buildx imagetools) (ls|list|inspect(?!.* --bootstrap)|history|show)|
    compose (convert|config)(?!.* (-o|--output))|system (df|info)|buildx (version|du)|stack services|
    buildx bake .*--print|build .*--check|scout (cves|quickview)(?!.* (-o|--output))|(model|trust) (ls|list|inspect)`,
  ),
  verbs(
    'kubectl',
    `get|describe|logs|explain|version|top|diff|wait|events|api-resources|api-versions|cluster-info(?! dump)|
    auth (can-i|whoami)|config (view(?!.* --(raw|flatten))|current-context|get-\\w+)|rollout (status|history)|
    (krew|plugin) (list|search|info)|options|kustomize(?!.* (-o|--output))|\\w+ .*--dry-run(=(client|server))?`,
  ),
  verbs(
    'helm',
    'list|ls|status|get|history|show|inspect|search|lint|env|template(?!.* --output-dir)|(repo|dependency|dep|plugin) (list|ls)|verify|diff|\\w+ .*--dry-run',
  ),
  verbs(
    'kind|k3d|minikube|eksctl|flux|argocd|istioctl|vagrant|colima|limactl|fly|flyctl|heroku|vercel|netlify|wrangler|supabase|firebase|railway|doctl|hcloud|glab|sam',
    'get|list|ls|status|check|logs|ip|ps|info|whoami|tree|trace|events|stats|analyze|validate|(?!run|exec|ssh|start|deploy|create|delete|destroy)[\\w-]+[ :](list|ls|status|view)',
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
  verbs('gsutil|rclone|mc|s3cmd', 'ls|lsd|lsl|lsf|lsjson|du|stat|size|tree|cat|listremotes|about'),
  verbs('crane|skopeo|oras', 'ls|manifest(?! (push|delete|index))|digest|config|catalog|inspect|list-tags|discover'),
  verbs('cosign|slsa-verifier|minisign|notation', 'verify(-[a-z]+)*(?!.* --output-file)|tree|triangulate'),
  verbs('restic|borg|kopia', 'snapshots|ls|find|stats|diff|list|info'),
  verbs('ollama', 'ps'),
  verbs('crictl', 'ps|pods|images|logs|inspect[ip]?|statsp?|info|version'),
  verbs(
    'argo|tkn|velero|linkerd|cilium|hubble|calicoctl|talosctl|kn|cmctl',
    '((backup|restore|schedule|pipeline(run)?|task(run)?|service|viz) )?(get|list|describe|logs|status|stat|check|observe)',
  ),
  verbs('vault', 'status|(secrets|auth|policy|kv) list|policy read'),
  verbs('consul', 'catalog (services|nodes|datacenters)|operator raft list-peers'),
  verbs('virsh', 'list|dominfo|domstate|domifaddr|dumpxml|nodeinfo|(net|pool|vol|snapshot)-(list|info|dumpxml)'),
  /^(k9s (.* )?--readonly|timoni (build|mod (lint|vet)))( |$)/,
  verbs(
    'gh',
    `[\\w-]+ (view|list|ls|diff|checks|watch)|(pr|issue) status|auth status(?!.* (-t|--show-token))|status|search|
    (config|variable) get|(attestation|release) verify(-asset)?|ruleset check|extension search`,
  ),

  // This machine
  verbs('systemctl', 'status|show|cat|is-\\w+|list-[\\w-]+'),
  /^(service \S+ status|launchctl (list|print)|defaults read|pm2 (list|ls|l|status|describe|show|logs|jlist|prettylist|env|pid|monit)|supervisorctl (status|tail)|apachectl (-[tSM]|configtest)|sshd -[tT]|ufw status|iptables (-t \w+ )?-[nv]*[LS][nv]*|nginx -[tT]|crontab -l)( |$)/,
  /^journalctl(?!.* --(vacuum|rotate|flush|sync|setup|update|relinquish))|^sysctl(?!.*(=| -[wpf]| --(load|system)))/,
  /^ip (a|addr|address|r|route|link)( (show|list|get)\b.*| -.*)?$|^ifconfig( \w+| -a)?$|^(mount|dmesg|nvidia-smi|hostnamectl|timedatectl|arp -an?|route -n|swapon (-s|--show)|ldconfig -p)$/,
  /^nvidia-smi (-L|-q|--query-\S+|--format\S+| )+$|^(nc|ncat) (\S+ )*-[vnuw]*z[vnuw]*( |$)|^(update-alternatives --(list|display|query)|diskutil (list|info)|codesign (--verify|-d?v+|--display)|lipo -(info|archs))( |$)/,
  verbs('gum', 'choose|confirm|filter|format|input|join|pager|style|table|write|log(?!.* (-o|--file))'),
  /^(gpg2? (\S+ )*(--(verify|list-(public-|secret-)?keys|list-sigs|fingerprint|show-keys)|-[kK])|keytool (\S+ )*-(list|printcert)|jar (-?tv?f|--list)|7za? [lt]|ar t|dpkg(-deb)? (\S+ )*(-[cI]|--(info|contents))|mkcert -CAROOT)( |$)/,
  /^gpg2? (?!.*(-o|--output|--use-embedded-filename))(\S+ )*(-d|--decrypt)( |$)/,

  // Databases and queues
  verbs(
    'redis-cli|valkey-cli',
    'ping|PING|info|INFO|dbsize|DBSIZE|get|GET|keys|KEYS|ttl|TTL|exists|EXISTS|hgetall|HGETALL|--scan',
  ),
  verbs(
    'etcdctl',
    'get|watch(?!.* -- )|(member|lease|user|role|alarm) list|endpoint (health|status|hash(kv)?)|(user|role) get',
  ),
  verbs('rabbitmqctl|rabbitmq-diagnostics', 'list_\\w+|status|cluster_status|ping|check_\\w+'),
  /^kafka-(topics|consumer-groups|configs|acls)(\.sh)? (.* )?--(list|describe)( |$)/,
  verbs('celery', 'status|inspect|report'),
  /^(psql (\S+ )*(-l|--list)|pg_config|pg_lsclusters|mysqladmin (ping|status|version)|grpcurl \S+ (list|describe))( |$)/,

  /^(reckoner|reck) (checkpoints|diff|lessons|metrics|inject|guardrails|doctor|sessions|status|logs|rule list|config$)/,
];
