import { basename, dirname, join, relative, resolve } from 'node:path';
import { statOf } from '../platform/files.ts';
import { isWithin, realPath } from '../platform/real-path.ts';
import type { Workspace } from '../platform/workspace.ts';
import type { Objection } from './rules.ts';
import { Secrets } from './secrets.ts';

/** What decides the checks and the guardrails, relative to the project. */
const PROJECT_SETTINGS = /^(\.reckoner(\/(config\.toml|toolchain\.toml|linters(\/.*)?))?|\.lintignore)$/i;

/** Writing to these changes no file. */
const STREAMS = /^\/dev\/(null|zero|stdin|stdout|stderr|tty|fd\/.*|pts\/\d+)$/s;

export const isStream = (path: string): boolean => STREAMS.test(path);

/** What kind of place a path is, as written and where its links lead. */
export class PathRules {
  readonly secrets: Secrets;
  readonly root: string;
  private readonly home: string;
  private readonly userHome: string;
  private readonly temporary: readonly string[];

  /** `since` is when the session began. */
  constructor(
    private readonly workspace: Workspace,
    private readonly since = Date.now(),
  ) {
    this.secrets = new Secrets(workspace);
    this.root = workspace.project.root;
    this.home = realPath(workspace.home);
    this.userHome = realPath(workspace.userHome);
    const caches = ['.cache', '.npm', 'Library/Caches'].map((path) => join(this.userHome, path));
    this.temporary = ['/tmp', '/var/tmp', workspace.env.TMPDIR || '/tmp', ...caches].map((path) =>
      realPath(resolve(path)),
    );
  }

  /** Where an absolute path leads. Deleting a link leaves its target alone, so that does not `follow` the last step. */
  real(path: string, follow = true): string {
    return follow || /\/\.{0,2}$/.test(path) ? realPath(path) : join(realPath(dirname(path)), basename(path));
  }

  /** A path as the user would write it. */
  name(path: string): string {
    if (isWithin(path, this.root)) return relative(this.root, path) || '.';
    return isWithin(path, this.userHome) ? `~${path.slice(this.userHome.length)}` : path;
  }

  reading(path: string): Objection[] {
    const secret = this.bothWays(path, true).find((each) => !this.secrets.mayRead(each) && !this.holdsNone(each));
    return secret ? [{ rule: 'read-secret', subject: secret, reason: `${this.name(secret)} may hold secrets` }] : [];
  }

  writing(path: string, follow = true): Objection[] {
    const paths = this.bothWays(path, follow);
    const secret = paths.find((each) => this.secrets.includes(each) && !this.holdsNone(each));
    if (secret)
      return [
        {
          rule: 'write-secret',
          subject: secret,
          reason: `${this.name(secret)} is for secrets, and only the user writes it`,
        },
      ];
    const own = paths.find((each) => this.isSetting(each));
    return own
      ? [
          {
            rule: 'settings',
            subject: own,
            reason: `${this.name(own)} is part of how Reckoner checks and guards the agent`,
          },
        ]
      : [];
  }

  /** Whether a real path is scratch space or a cache. What surrounds a project or a home that lives there is not. */
  isTemporary(path: string): boolean {
    return this.temporary.some((base) => {
      if (path === base || !isWithin(path, base)) return false;
      const top = join(base, relative(base, path).split('/')[0] as string);
      return ![this.root, this.userHome, this.home].some((kept) => isWithin(kept, top));
    });
  }

  /** Whether it is a `.env` file that does not exist yet, and that the user has not protected by name. */
  isNewEnvFile(path: string): boolean {
    return !statOf(path) && this.secrets.isOnlyEnvFile(this.real(path));
  }

  /** Some people keep a Python environment in a directory named `.env`. One in scratch space may be the agent's own. */
  private holdsNone(path: string): boolean {
    const stats = statOf(path);
    if (stats?.isDirectory()) return basename(path) === '.env';
    const isNew = !stats || stats.birthtimeMs >= this.since;
    return isNew && this.secrets.isOnlyEnvFile(path) && this.isTemporary(this.real(path));
  }

  private isSetting(path: string): boolean {
    // A task's project is a worktree inside Reckoner's home.
    if (isWithin(path, this.root) && !isWithin(this.home, this.root))
      return PROJECT_SETTINGS.test(relative(this.root, path));
    return (
      PROJECT_SETTINGS.test(relative(this.workspace.project.mainRoot, path)) ||
      (isWithin(path, this.home) && !isWithin(path, join(this.home, 'memory')))
    );
  }

  private bothWays(path: string, follow: boolean): string[] {
    return [this.real(path, follow), resolve(path)];
  }
}
