import { SetupError } from '../platform/errors.ts';
import type { Argv, Env } from '../platform/process.ts';
import { findProgram } from '../platform/programs.ts';
import { shellWords } from '../platform/shell-words.ts';
import type { Workspace } from '../platform/workspace.ts';
import { AGENT_PROFILES } from './known.ts';

/** The known agents that are on PATH. */
export function installedAgents(env: Env): string[] {
  return AGENT_PROFILES.map(({ name }) => name).filter((name) => findProgram(name, env));
}

/** The agent to run when none is named: the `default_agent` setting, else the only one installed. */
export function defaultAgent({ settings, env }: Workspace): Argv {
  const { default_agent: preferred } = settings;
  const [program, ...args] = findProgram(preferred, env) ? [preferred] : (shellWords(preferred) ?? [preferred]);
  if (program) return [program, ...args];
  const [only, ...others] = installedAgents(env);
  if (only && others.length === 0) return [only];
  const cause = only ? `Several agents are installed (${[only, ...others].join(', ')})` : 'No known agent is installed';
  throw new SetupError(`${cause}. Name one after "--", or set default_agent in config.toml.`);
}
