import picomatch from 'picomatch';
import { AGENT_PROFILES } from '../agents/known.ts';
import { expandHome } from '../platform/home.ts';
import { hasSecretName } from '../platform/secret-names.ts';
import { literalPattern } from '../platform/text.ts';
import type { Workspace } from '../platform/workspace.ts';

/** Folders and files that are secret wherever they are. They usually lie in the home. */
const KEY_STORES = [
  ...['.ssh', '.aws', '.gnupg', '.azure', '.config/gcloud'],
  ...['.kube/config', '.docker/config.json', '.config/gh/hosts.yml'],
];
const SYSTEM_SECRETS = ['/etc/shadow', '/etc/sudoers'];

const anyOf = (paths: readonly string[]): string => `(${paths.map(literalPattern).join('|')})`;
const KEY_STORE = new RegExp(`/${anyOf(KEY_STORES)}(/|$)|^(/private)?${anyOf(SYSTEM_SECRETS)}$`, 'i');

/** These sit among the keys, and hold nothing private. */
const PUBLIC = /(\.pub|\/known_hosts)$/;

const AGENT_LOGINS = AGENT_PROFILES.flatMap(({ secretFiles = [] }) => secretFiles);
const isAgentLogin = (path: string): boolean => AGENT_LOGINS.some((file) => path.toLowerCase().endsWith(`/${file}`));

type SecretsScope = Pick<Workspace, 'settings' | 'userHome' | 'project'>;

/** Tells secrets by their absolute paths alone, without touching the disk. */
export class Secrets {
  private readonly added: (path: string) => boolean;
  /** Whether the user has said that a file only looks like a secret. */
  readonly exempt: (path: string) => boolean;

  constructor(private readonly workspace: SecretsScope) {
    this.added = matcher(workspace.settings.guardrails.protect, workspace);
    this.exempt = matcher(workspace.settings.guardrails.unprotect, workspace);
  }

  includes(path: string): boolean {
    const builtIn =
      hasSecretName(path) || KEY_STORE.test(path) || isAgentLogin(path) || path === `${this.workspace.userHome}/.npmrc`;
    return this.added(path) || (builtIn && !this.exempt(path));
  }

  /** Whether it counts as a secret for no other reason than a name like `.env`. A shell runs what `.envrc` holds. */
  isOnlyEnvFile(path: string): boolean {
    return (
      /(\/\.env([._-][^/]*)?|\.env)$/i.test(path) && !KEY_STORE.test(path) && !this.added(path) && !isAgentLogin(path)
    );
  }

  /** Paths and globs outside the project at which a secret may be. */
  usualPlaces(): string[] {
    const { userHome, settings } = this.workspace;
    const added = settings.guardrails.protect.map((glob) => expandHome(glob, userHome).replace(/\/(\*\*)?$/, ''));
    const inHome = ['*', '.*', ...KEY_STORES, ...AGENT_LOGINS].map((path) => `${userHome}/${path}`);
    return [...inHome, ...SYSTEM_SECRETS, ...added.filter((glob) => glob.startsWith('/'))];
  }

  mayRead(path: string): boolean {
    return !this.includes(path) || PUBLIC.test(path);
  }
}

/** As in .gitignore, a glob without a slash matches at any depth, and one for a directory matches all inside it. */
function matcher(globs: readonly string[], { userHome, project }: SecretsScope): (path: string) => boolean {
  if (globs.length === 0) return () => false;
  const compile = (chosen: readonly string[]): ((path: string) => boolean) =>
    picomatch(
      chosen.flatMap((glob) => [glob, `${glob}/**`]),
      { dot: true, nocase: true },
    );
  const clean = globs.map((glob) => expandHome(glob, userHome).replace(/\/$/, ''));
  const absolute = compile(clean.filter((glob) => glob.startsWith('/')));
  const relative = compile(clean.map((glob) => (glob.includes('/') ? glob.replace(/^\.?\//, '') : `**/${glob}`)));
  const inside = `${project.root}/`;
  return (path) => absolute(path) || (path.startsWith(inside) && relative(path.slice(inside.length)));
}
