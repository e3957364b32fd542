import type { Guardrail } from '../rules.ts';
import type { Call } from '../shell/effect.ts';
import { lineOf, verbsFirst } from '../shell/verbs.ts';

type Hazard = readonly [rule: Guardrail, does: string, ...patterns: RegExp[]];

/** Each pattern is tried on a command's words, joined by spaces: as they were written, and with the verbs first. */
const HAZARDS: readonly Hazard[] = [
  [
    'destroy',
    'erases a disk',
    /^(mkfs\S*|mke2fs|mkswap|wipefs|blkdiscard|[sc]?fdisk|parted)(?! (-l|--list)\b)( |$)/,
    /^diskutil (erase|zero|partition)|^(zfs|zpool) destroy |^lvremove /,
  ],
  [
    'destroy',
    'deletes container data',
    /^(docker|podman)\S* (.* )?(volume (rm|remove|prune)|system (prune|reset)|down (.* )?(-v|--volumes))( |$)/,
    /^(docker|podman)\S* (container |compose )?rm (.* )?(-[a-z]*v[a-z]*|--volumes)( |$)/,
  ],
  [
    'destroy',
    'deletes cluster resources',
    /^kubectl delete |^helm (uninstall|delete|del|un) |^(kind|k3d|minikube) (cluster )?delete( |$)/,
  ],
  [
    'destroy',
    'destroys infrastructure',
    /^(terraform|tofu|terragrunt|pulumi|cdk|vagrant) (?!(-\S+ )*plan )(.* )?-?destroy( |$)/,
  ],
  [
    'destroy',
    'deletes cloud resources',
    /^aws (.* )?(s3 (rm|rb)|delete-\S+|terminate-instances|--delete)( |$)|^gsutil (.* )?r[mb] /,
    /^(gcloud|az|doctl|hcloud|eksctl|heroku|fly|flyctl|vercel|netlify|wrangler|firebase|railway|serverless|sls) (.*[ :])?(delete|destroy|remove|rm)( |$)/,
    /^rclone (delete|deletefile|purge|sync) /,
  ],
  [
    'destroy',
    'deletes something published',
    /^gh (repo|release|issue|gist|secret) delete|^(npm|pnpm|yarn) unpublish|^gh api (.* )?(-X|--method)[ =]?DELETE( |$)/,
  ],
  [
    'destroy',
    'deletes a database',
    /^dropdb |^mysqladmin (.* )?drop |^(redis|valkey)-cli (.* )?flush(all|db)|^heroku pg:reset/i,
    /^supabase (db reset|stop .*--no-backup)|^(pg_restore .*(-c|--clean)|mongorestore .*--drop)( |$)|^turso db destroy/,
    /^prisma (migrate reset|.*--(force-reset|accept-data-loss))|^drizzle-kit (drop|push (.* )?--force)/,
    /^(rails|rake|sequelize(-cli)?) (.* )?db:(drop|reset|purge|setup|truncate_all|(schema|structure):load|migrate:(reset|undo:all)|seed:replant)/,
    /^mix (.* )?ecto\.(drop|reset|rollback .*--all)|^(typeorm\S*|mikro-orm) (.* )?(schema:(drop|fresh)|migration:fresh)/,
    /^dotnet ef database (drop|update 0)( |$)|^knex migrate:rollback .*--all|^(flyway clean|liquibase drop-?[aA]ll)/,
    /^(diesel|sqlx|cargo sqlx) (database|db) (drop|reset)|^(dbmate|migrate) drop|^goose (.* )?reset( |$)|^atlas schema clean/,
    /^(ace (migration:(fresh|reset|refresh)|db:wipe)|console doctrine:(database|schema):drop|wp db (reset|drop|clean))/,
    /^(manage\.py|django-admin) (flush|reset_db|reset_schema|migrate \S+ zero)|^artisan (migrate:(fresh|refresh|reset)|db:wipe)|^(alembic|flask db) downgrade base/,
  ],
  [
    'destroy',
    'deletes stored data',
    /^(psql|mysql|mariadb|sqlite3|duckdb|mongosh) .*(\bdrop (database|schema|table)|\btruncate \w|\bdelete from [\w."]+ ?(;|$)|dropDatabase\(|\.drop\(\)|deleteMany\(\{\}\))/i,
  ],
  ['destroy', 'deletes every scheduled job', /^crontab (.* )?-r( |$)/],
  ['destroy', 'stops this machine', /^(shutdown|reboot|halt|poweroff)( |$)/],
  [
    'infrastructure',
    'changes live infrastructure',
    /^(terraform|tofu|terragrunt) (run-all |run )?(apply|import|taint|force-unlock|state (rm|mv|push)|workspace delete)( |$)/,
    /^(pulumi (up|update|import)|(cdk|cdktf|sam|serverless|sls|sst) deploy|ansible-playbook|helmfile (apply|sync))( |$)/,
    /^kubectl (apply|create|replace|patch|scale|drain|cordon|taint|set|rollout (undo|restart))( |$)/,
    /^helm (install|upgrade|rollback) |^(argocd app sync|eksctl (create|upgrade|scale)|az deployment \S+ create)( |$)/,
    /^aws cloudformation (deploy|(create|update)-stack|execute-change-set)( |$)/,
  ],
  ['kill', 'ends every process of that name', /^taskkill(\.exe)? (.* )?\/+im /i],
  ['history', 'rewrites every commit', /^(git-filter-repo|bfg) /],
  ['history', "overwrites the remote's history", /^gh repo sync (.* )?--force/],
  [
    'root',
    'gives a container this whole machine',
    /^docker (container )?run (.* )?(--privileged|(-v|--volume)[ =]\/:)/,
  ],
  ['world-writable', 'lets every user of this machine write', /^setfacl (.*[ ,])?o(ther)?::?r?w/],
  ['run-download', 'runs a download that nobody has read', /^deno (run )?(-\S+ )*https?:\/\//],
  ['settings', "approves the project's commands for Reckoner to run", /^(reckoner|reck) (.* )?trust( |$)/],
  ['settings', "takes failures as expected, which is the user's decision", /^(reckoner|reck) verify (accept|baseline)/],
  [
    'settings',
    "acts as the user in one of Reckoner's sessions",
    /^(reckoner|reck) (new|send|stop|attach|handover)( |$)/,
  ],
];

/** These only show what the command would do. */
const REHEARSES =
  / (--dry-?run(?!=(none|false))|--help|--preview-only|--sql|--pretend)\b|^ansible-playbook .* (-C|--(check|syntax-check|list-\w+))( |$)/;

/** Notes what a command is known to do that no path shows. True if there is any such thing. */
export function judgeHazards(call: Call, command: readonly string[]): boolean {
  const input = /sql|^(mariadb|duckdb|mongosh)$/.test(command[0] ?? '') ? (call.input ?? '') : '';
  const written = lineOf([...command, input]);
  if (REHEARSES.test(written)) return false;
  const lines = [written, ...verbsFirst(command)];
  const found = HAZARDS.find(([, , ...patterns]) =>
    patterns.some((pattern) => lines.some((each) => pattern.test(each))),
  );
  if (found) call.risk(found[0], found[1]);
  return found !== undefined;
}
