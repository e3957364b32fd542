import type { Argv } from '../platform/process.ts';
import type { Settings } from '../platform/settings/load.ts';
import { modelGiven, withModel } from './command-line.ts';

export type ModelRole = 'plan' | 'build' | 'review' | 'summarise';

/** The model that `[routing]` names for a role: the agent's own table first, then the common one. */
export function routedModel({ routing }: Settings, agent: string | undefined, role: ModelRole): string | undefined {
  return routing.agents[agent ?? '']?.[role] || routing[role] || undefined;
}

/** A model on the command line is the user's choice for planning and building. Side jobs follow the table. */
export function routeCommand(command: Argv, settings: Settings, agent: string, role: ModelRole): Argv {
  const chosen = (role === 'plan' || role === 'build') && modelGiven(command);
  return chosen ? command : withModel(command, routedModel(settings, agent, role));
}
