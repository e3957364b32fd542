import { existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { KEYCHAINS } from '../../agents/registry.ts';
import { openHomeCaches } from '../../languages/home-caches.ts';
import { type Boundary, present } from '../../platform/confine/enclosure.ts';
import { readHeadRef } from '../../platform/head.ts';
import { expandHome } from '../../platform/home.ts';
import type { Env } from '../../platform/process.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { placesOf } from '../places.ts';
import { keysPath } from '../schedule/store.ts';

const CREDENTIALS = [
  ...['.ssh', '.gnupg', '.netrc', '.git-credentials', '.config/git/credentials', '.git-credential-cache'],
  ...['.cache/git/credential', '.config/gh', '.config/hub', '.config/glab-cli', '.local/share/keyrings'],
  KEYCHAINS,
  ...['.aws', '.azure', '.config/gcloud', '.oci', '.config/doctl', '.kube', '.docker', '.terraform.d', '.vault-token'],
  ...['.pypirc', '.gem/credentials', '.pgpass', '.my.cnf', '.password-store', '.config/op', '.config/sops'],
  // Browsers hold the cookies of every login, and a shell's history the keys that were typed.
  ...['.mozilla', '.config/google-chrome', '.config/chromium', '.config/BraveSoftware', '.config/microsoft-edge'],
  ...['Google/Chrome', 'Firefox'].map((name) => `Library/Application Support/${name}`),
  ...['.bash_history', '.zsh_history', '.local/share/fish/fish_history'],
];

/** Sockets through which a process could ask a service to act for it, outside the sandbox. */
const SERVICES = ['user', 'dbus', 'systemd/private', 'docker.sock', 'podman', 'containerd'].map(
  (name) => `/run/${name}`,
);

/** Variables that move credentials away from their usual place. */
const CREDENTIAL_PLACES = [
  ...['GH_CONFIG_DIR', 'SSH_AUTH_SOCK', 'KUBECONFIG', 'AZURE_CONFIG_DIR', 'CLOUDSDK_CONFIG'],
  ...['AWS_SHARED_CREDENTIALS_FILE', 'AWS_WEB_IDENTITY_TOKEN_FILE', 'GOOGLE_APPLICATION_CREDENTIALS'],
];

const CREDENTIAL_VARIABLE =
  /^((GH|GITHUB|GITLAB|VAULT|ACTIONS)_\w*TOKEN|AWS_(ACCESS|SECRET|SESSION|CONTAINER)_\w+|(AZURE|ARM)_CLIENT_\w+|CLOUDSDK_AUTH_\w+|GIT_CONFIG_(COUNT|PARAMETERS|KEY_\d+|VALUE_\d+)|TMUX|DBUS_SESSION_BUS_ADDRESS)$/;

/** The variables in `env` that a task must not see. A model's API key is not among them. */
export function withheldVariables(env: Env, { settings }: Workspace): string[] {
  return Object.keys(env).filter(
    (name) =>
      (CREDENTIAL_VARIABLE.test(name) || CREDENTIAL_PLACES.includes(name)) &&
      !settings.confinement.allow_env.includes(name),
  );
}

/** The boundary of a task whose workspace is a linked worktree. It creates the folders that the task could not. */
export function boundaryOf(workspace: Workspace, agentState: readonly string[]): Boundary {
  const { project, home, userHome, env, settings } = workspace;
  const { root, gitDir, commonDir } = project;
  if (!gitDir || !commonDir || gitDir === commonDir) throw new Error(`${root} is not a task's worktree.`);
  const inHome = (path: string): string => resolve(userHome, expandHome(path, userHome));

  const branch = readHeadRef(gitDir);
  const refs = branch ? [dirname(join(commonDir, branch)), dirname(join(commonDir, 'logs', branch))] : [];
  const scratch = join(gitDir, 'scratch');
  const stateFolders = agentState.map(inHome).filter((path) => !path.endsWith('.json') && !existsSync(path));
  for (const directory of [scratch, ...refs, ...stateFolders]) mkdirSync(directory, { recursive: true });
  writeFileSync(join(gitDir, 'config.worktree'), '', { flag: 'a' });

  const { allow_read, allow_write, allow_env } = settings.confinement;
  const moved = CREDENTIAL_PLACES.filter((name) => !allow_env.includes(name)).flatMap((name) => env[name] || []);
  const xdg = env.XDG_CONFIG_HOME ? [join(env.XDG_CONFIG_HOME, 'gh')] : [];
  const allowed = present(allow_read.map(inHome));
  const inGitDir = ['commondir', 'gitdir', 'config.worktree'].map((name) => join(gitDir, name));
  return {
    writable: present([
      ...[root, gitDir, scratch, join(commonDir, 'objects'), join(commonDir, 'lfs'), ...refs],
      ...openHomeCaches(workspace),
      ...[...agentState, ...allow_write].map(inHome),
    ]),
    protected: present([join(root, '.git'), ...inGitDir, join(commonDir, 'objects', 'info')]),
    hidden: present([
      ...[...CREDENTIALS, ...moved].map(inHome),
      ...xdg,
      ...SERVICES,
      keysPath(home),
      placesOf(workspace).stack,
      // It holds the prompts of other tasks as they were typed.
      ...['', '-wal'].map((suffix) => placesOf(workspace).database + suffix),
    ]).filter((path) => !allowed.includes(path)),
    agentState: present(agentState.map(inHome)),
    scratch: realpathSync(scratch),
  };
}
