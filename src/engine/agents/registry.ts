import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { SetupError } from '../platform/errors.ts';
import type { Argv, Env } from '../platform/process.ts';
import type { Workspace } from '../platform/workspace.ts';
import type { AgentAdapter } from './adapter.ts';
import { recognise, screenProfileOf } from './command-line.ts';
import { AGENT_PROFILES, profileOf } from './known.ts';
import type { AgentProfile } from './profile.ts';
import { routeCommand } from './routing.ts';

/** The adapter for a command, or `undefined` for any other CLI. `name` overrides recognition. */
export async function findAdapter(command: Argv, name?: string): Promise<AgentAdapter | undefined> {
  const wanted = name ?? recognise(command)?.name;
  if (!wanted) return undefined;
  if (wanted === 'demo') return loadAdapter(wanted);
  if (profileOf(wanted)) return configured(await loadAdapter(wanted));
  const known = AGENT_PROFILES.map((profile) => profile.name).join(', ');
  throw new SetupError(`Unknown agent "${wanted}". Choose from ${known}, or leave out --agent for any other CLI.`);
}

/** The build makes a chunk of each file that fits this pattern. */
async function loadAdapter(name: string): Promise<AgentAdapter> {
  return (await import(`./${name}/adapter.ts`)).adapter;
}

/** Applies the settings that concern every agent's interactive launch. */
function configured(adapter: AgentAdapter): AgentAdapter {
  return {
    ...adapter,
    async launch(context) {
      const { settings } = context.workspace;
      // An agent that can switch models is told of plan mode through its hooks.
      const role = context.plan && !(adapter.complete && settings.agent_hooks) ? 'plan' : 'build';
      const command = routeCommand(context.command, settings, adapter.name, role);
      return settings.agent_hooks ? adapter.launch({ ...context, command }) : { command, env: {} };
    },
  };
}

/** Relative to HOME. A program that cannot read these files finds no login in the Keychain. */
export const KEYCHAINS = 'Library/Keychains';

/** Whether a confined agent must be able to read and write the Keychain, to use and refresh its own login. */
export function needsKeychain(profile: AgentProfile | undefined, env: Env, platform = process.platform): boolean {
  return platform === 'darwin' && profile?.keychainUnless?.every((variable) => !env[variable]) === true;
}

/** The files and folders of its own that an agent must be able to write. Some may not exist yet. */
export function agentStatePaths(command: Argv, { userHome, env, cwd }: Workspace, name?: string): string[] {
  const profile = profileOf(name ?? recognise(command)?.name);
  const bases: Record<string, string | undefined> = {
    '.config': env.XDG_CONFIG_HOME,
    '.cache': env.XDG_CACHE_HOME,
    '.local/share': env.XDG_DATA_HOME,
    '.local/state': env.XDG_STATE_HOME,
  };
  const locate = (path: string): string => {
    const [, folder = '', leaf = ''] = /^(.*)\/(.*)$/.exec(path) ?? [];
    return bases[folder] ? join(bases[folder], leaf) : join(userHome, path);
  };
  const moved = profile?.stateVariables.flatMap((variable) => (env[variable] ? resolve(cwd, env[variable]) : []));
  const keychains = needsKeychain(profile, env) ? [join(userHome, KEYCHAINS)] : [];
  return [...((profile ?? screenProfileOf(command))?.statePaths.map(locate) ?? []), ...(moved ?? []), ...keychains];
}

/** A socket's path is cut off at about 104 bytes, which would put it outside its private directory. */
const MAX_TEMPORARY_PATH = 70;

/** A directory that only this user can enter, with a path short enough for a socket. The caller removes it. */
export function createRuntimeDir(): string {
  // A sandbox knows a folder by its real path, and on macOS both of these are behind a link.
  const usual = realpathSync(tmpdir());
  return mkdtempSync(join(Buffer.byteLength(usual) > MAX_TEMPORARY_PATH ? realpathSync('/tmp') : usual, 'reckoner-'));
}
