import { existsSync } from 'node:fs';
import { defaultAgent, installedAgents } from '../agents/default-agent.ts';
import { profileOf } from '../agents/known.ts';
import { needsKeychain } from '../agents/registry.ts';
import { messageOf } from '../platform/errors.ts';
import { type Argv, runProcess } from '../platform/process.ts';
import { findProgram, requireProgram } from '../platform/programs.ts';
import { redact } from '../platform/redact.ts';
import { clip, count, oneLine } from '../platform/text.ts';
import { isAtLeast, versionIn } from '../platform/version.ts';
import type { Workspace } from '../platform/workspace.ts';
import { probeConfinement } from './confine/probe.ts';
import { withDatabase } from './state/database.ts';
import { isActive } from './state/records.ts';

export interface HealthResult {
  readonly name: string;
  /** `fail`: a task could not run. `note`: worth knowing, and no fault. */
  readonly status: 'ok' | 'note' | 'fail';
  readonly detail: string;
}

type Result = Omit<HealthResult, 'name'>;

const TIMEOUT_MS = 30_000;
/** Parallel checkout and settings passed by environment came with this version. */
const OLDEST_GIT = '2.32';

const ok = (detail: string): Result => ({ status: 'ok', detail });
const note = (detail: string): Result => ({ status: 'note', detail });

/** What a command prints. Throws with its complaint and `advice` if it fails. */
async function output(command: Argv, { home, env }: Workspace, advice: string): Promise<string> {
  const { code, stdout, stderr } = await runProcess(command, { cwd: home, env, timeoutMs: TIMEOUT_MS });
  const text = oneLine(`${stdout} ${stderr}`);
  if (code !== 0) throw new Error(`${clip(text, 200) || 'It did not answer.'} ${advice}`);
  return text;
}

async function versionOf(program: string, workspace: Workspace): Promise<string> {
  return versionIn(await output([program, '--version'], workspace, 'Install it again.')) ?? 'installed';
}

async function checkGit(workspace: Workspace): Promise<Result> {
  const version = await versionOf('git', workspace);
  if (isAtLeast(version, OLDEST_GIT)) return ok(version);
  throw new Error(`${version} is too old. Install ${OLDEST_GIT} or later.`);
}

async function checkGh(workspace: Workspace): Promise<Result> {
  if (!workspace.settings.git.auto_pr) return note('not needed, since auto_pr is off');
  const version = await versionOf('gh', workspace);
  const host = workspace.env.GH_HOST ? ['--hostname', workspace.env.GH_HOST] : [];
  await output(['gh', 'auth', 'status', ...host], workspace, 'Log in: gh auth login');
  return ok(`${version}, logged in`);
}

async function checkAgent(name: string, workspace: Workspace): Promise<Result> {
  const version = await versionOf(name, workspace);
  const profile = profileOf(name);
  const { tested = [], enforced = [], observed = [], keychainUnless: [variable] = [] } = profile ?? {};
  const tried = tested.includes(version) ? ', as tested' : ` (Reckoner is tested with ${tested.join(' and ')})`;
  const detail = `${version}${tried}\nenforced: ${enforced.join(', ')}\nonly observed: ${observed.join(', ')}`;
  if (!needsKeychain(profile, workspace.env)) return ok(detail);
  return note(`${detail}\nin a task it can read the Keychain, gh's login too. To close that, set ${variable}`);
}

function checkDefaultAgent(workspace: Workspace): Result {
  if (!workspace.settings.default_agent && installedAgents(workspace.env).length > 1) {
    return note('none: name one after "--", or set default_agent in config.toml');
  }
  const agent = defaultAgent(workspace);
  requireProgram(agent, workspace.env);
  return ok(agent.join(' '));
}

function checkDatabase(workspace: Workspace): Promise<Result> {
  return withDatabase(workspace, (database) => {
    const { database: path } = database.places;
    const damage = database.damage();
    if (damage) throw new Error(`${path} is damaged (${damage}). Move it aside; the branches stay in the clones.`);
    const [repos, tasks] = [database.repos(), database.tasks()];
    const lost = repos.find((repo) => !existsSync(repo.path));
    if (lost) throw new Error(`The clone of ${lost.name} is gone. Fetch it again: reckoner sync ${lost.name}`);
    const kept = tasks.filter(({ worktree, status }) => worktree && !isActive(status)).length;
    const held = kept > 0 ? `; ${count(kept, 'worktree')} of stopped tasks (see reckoner prune --dry-run)` : '';
    return ok(`${path}: ${count(repos.length, 'repo')}, ${count(tasks.length, 'task')}${held}`);
  });
}

/** Tries everything that a task depends on, side by side. */
export function examine(workspace: Workspace): Promise<HealthResult[]> {
  const optional = { bd: '--epic', foundry: 'post-feature gates', hl: 'coloured logs', docker: 'infra up' };
  const present = ([program, use]: [string, string]): string =>
    `${program} ${findProgram(program, workspace.env) ? 'found' : `absent (${use})`}`;
  const checks: Record<string, () => Result | Promise<Result>> = {
    git: () => checkGit(workspace),
    gh: () => checkGh(workspace),
    ...Object.fromEntries(installedAgents(workspace.env).map((name) => [name, () => checkAgent(name, workspace)])),
    'default agent': () => checkDefaultAgent(workspace),
    async sandbox() {
      const { ok: starts, backend, message } = await probeConfinement(workspace);
      return { status: !starts ? 'fail' : backend === 'off' ? 'note' : 'ok', detail: message };
    },
    database: () => checkDatabase(workspace),
    optional: () => note(Object.entries(optional).map(present).join(', ')),
  };
  const run = async ([name, check]: [string, () => Result | Promise<Result>]): Promise<HealthResult> => {
    try {
      const { status, detail } = await check();
      return { name, status, detail: redact(detail) };
    } catch (error) {
      return { name, status: 'fail', detail: redact(oneLine(messageOf(error))) };
    }
  };
  return Promise.all(Object.entries(checks).map(run));
}
