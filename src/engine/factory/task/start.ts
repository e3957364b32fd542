import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { findAdapter } from '../../agents/registry.ts';
import { SetupError } from '../../platform/errors.ts';
import { tryLock } from '../../platform/lock.ts';
import type { Argv } from '../../platform/process.ts';
import { requireProgram } from '../../platform/programs.ts';
import { redact, redactCommand } from '../../platform/redact.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { probeConfinement } from '../confine/probe.ts';
import { reachesForge, readIssue } from '../forge/gh.ts';
import { checkIntent, type Derivation, derive, type Intent } from '../intent/intent.ts';
import type { Waiter } from '../passing-errors.ts';
import { redactSource } from '../pipeline/quote.ts';
import { isLocal } from '../repos/address.ts';
import { syncRepo } from '../repos/clone.ts';
import { unusedUpstream } from '../repos/own-clone.ts';
import { cloneNamed, isAddress, resolveRepo } from '../repos/registry.ts';
import type { Database } from '../state/database.ts';
import { TaskLog } from '../state/log.ts';
import type { Repo, TaskOptions } from '../state/records.ts';
import { drive } from './drive.ts';
import type { TaskObserver } from './events.ts';
import { TaskRun } from './task-run.ts';

export interface TaskRequest {
  /** A repository's name, a clone's path or a URL. */
  readonly target: string;
  readonly intent: Intent;
  readonly options: Omit<TaskOptions, 'handOff' | 'pipelineFile' | 'typedIn' | 'upstream'>;
  readonly schedule?: string;
}

/** The first five words, in the letters that every file system and shell takes as they are. */
function slugOf(label: string): string {
  const words =
    label
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  return words.slice(0, 5).join('-').slice(0, 60).replace(/-$/, '');
}

/** An agent named by a relative path is where the user typed it, not in the worktree. */
export async function checkAgent([program, ...args]: Argv, name: string | undefined, host: Workspace): Promise<Argv> {
  const agent: Argv = [program.includes('/') ? resolve(host.cwd, program) : program, ...args];
  requireProgram(agent, host.env);
  await findAdapter(agent, name);
  return agent;
}

/** As they are stored: without secrets. */
export function storable(options: TaskOptions): TaskOptions {
  const variables = Object.entries(options.variables).map(([name, value]) => [
    name,
    redact(`${name}=${value}`).slice(name.length + 1),
  ]);
  return { ...options, agent: redactCommand(options.agent), variables: Object.fromEntries(variables) };
}

const beadsDirectory = (repo: Repo, { target }: TaskRequest, { cwd }: Workspace): string =>
  (isAddress(target) ? repo.localDir : (repo.workingDir ?? repo.localDir)) ?? cwd;

/** Finds all that would stop a task before anything is spent on it. */
export async function preflight(
  database: Database,
  request: TaskRequest,
  host: Workspace,
  { signal, onWait }: Waiter,
): Promise<{ repo: Repo; agent: Argv; derived: Derivation }> {
  const { target, intent, options } = request;
  checkIntent(intent);
  const [agent, probe] = await Promise.all([
    checkAgent(options.agent, options.agentName, host),
    probeConfinement(host),
  ]);
  if (!probe.ok) throw new SetupError(probe.message);
  const early = intent.epic || intent.issue ? undefined : await derive(intent, host);
  const repo = await resolveRepo(database, target, host, signal);
  if (!existsSync(repo.path)) await syncRepo(database, repo, host, signal);
  const forge = { url: repo.upstream ?? repo.url, env: host.env, signal, onWait };
  const [proposes, fork] = await Promise.all([!options.pr || reachesForge(forge), unusedUpstream(repo, host.env)]);
  const beads = { cwd: beadsDirectory(repo, request, host), env: host.env };
  const derived =
    early ?? (await derive(intent, beads, intent.issue ? await readIssue(forge, intent.issue) : undefined));
  const byHand = `gh has no login for ${forge.url}, so the branch will be pushed, and you open the pull request.`;
  const warnings = [...derived.warnings, ...(fork ? [fork] : []), ...(proposes || isLocal(forge.url) ? [] : [byHand])];
  return { repo, agent, derived: { ...derived, warnings } };
}

/** Records a new task and runs it. Returns its id once it has ended or stopped. */
export async function startNewTask(
  database: Database,
  request: TaskRequest,
  host: Workspace,
  observer: TaskObserver,
): Promise<string> {
  const onWait = (message: string): void => observer.emit({ type: 'notice', level: 'warning', message });
  const { repo, agent, derived } = await preflight(database, request, host, { signal: observer.signal, onWait });
  const { label, source, pipeline, request: goal, issues, told, warnings } = derived;
  const { target, intent, schedule = null } = request;
  const id = `reck-${randomBytes(4).toString('hex')}`;
  const branch = [`${host.settings.git.pr_prefix}/feat/${id}`, slugOf(label)].filter(Boolean).join('-');
  const variables = { ...(goal && { goal }), ...request.options.variables };
  const handOff = !schedule && !isAddress(target);
  const typedIn = isAddress(target) ? cloneNamed(target, host) : undefined;
  const upstream = repo.upstream ?? undefined;
  const options = { ...request.options, agent, variables, handOff, typedIn, upstream, pipelineFile: intent.pipeline };
  const [masked, maskedOptions] = [redactSource(source), storable(options)];
  const hidesNothing = masked === source && isDeepStrictEqual(maskedOptions.variables, variables);
  const typed = hidesNothing ? undefined : { source, variables };

  const release = tryLock(database.taskLock(id));
  try {
    new TaskLog(database.places.logs, { id, repo: repo.name }).begin(masked);
    const epic = issues && { directory: beadsDirectory(repo, request, host), issues };
    const record = { id, repo: repo.name, label, branch, baseBranch: repo.defaultBranch, worktree: null, schedule };
    database.addTask(record, { options: maskedOptions, intent: told, typed, epic });
    await drive(new TaskRun(database, id, options, host, observer), (run) => {
      for (const warning of warnings) run.notice(warning);
      return { pipeline };
    });
  } finally {
    release?.();
  }
  return id;
}
