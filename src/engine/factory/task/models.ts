import { recognise } from '../../agents/command-line.ts';
import { AGENT_PROFILES, profileOf } from '../../agents/known.ts';
import type { PipelineNode } from '../pipeline/graph.ts';
import type { TaskRun } from './task-run.ts';

/** The model to ask for at a node, or `undefined` to leave it to the agent. */
export function modelFor(run: TaskRun, node?: PipelineNode): string | undefined {
  const { agent, agentName, model: forced } = run.options;
  const { pas, task } = run.host.settings;
  const chosenByUser = agent.some((word) => /^(?:-m|--model)(?:=|$)/.test(word));
  const wanted = node?.model ?? (chosenByUser ? '' : pas.default_model);
  const name = agentName ?? recognise(agent)?.name;
  if (forced || !wanted) return forced;
  if (Object.hasOwn(task.models, wanted)) return task.models[wanted] || undefined;

  const only = profileOf(name)?.provider;
  // Most published pipelines name their models by aliases that only one agent resolves.
  const aliasOwner = AGENT_PROFILES.find(({ modelAliases }) => modelAliases?.includes(wanted));
  const provider = node?.model ? node.provider : undefined;
  const foreign = aliasOwner ? name !== aliasOwner.name : provider && only && !only.test(provider);
  if (name && !foreign)
    return provider && !only && !wanted.startsWith(`${provider}/`) ? `${provider}/${wanted}` : wanted;
  const advice = name ? ' To pick one for it, name that under [task.models] in config.toml.' : '';
  run.notice(`${name ?? agent[0]} cannot be asked for the model "${wanted}", so it uses its own.${advice}`);
  return undefined;
}
