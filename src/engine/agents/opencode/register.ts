import { callOwnTool, type HookClient, slashName } from '../hooks/socket-client.ts';
import type { ModelChoice } from './api.ts';

/** The commands of opencode's own interface, which its configuration does not list. */
const BUILT_IN = (
  'agents clear compact connect continue copy debug diff editor exit export fork help init mcps models move new q ' +
  'quit redo rename resume review sessions share skills status summarize themes thinking timeline timestamps undo ' +
  'unshare variants'
).split(' ');

/** The hooks that add Reckoner's tools and slash commands. */
export function registerOffer(hooks: HookClient): object {
  const { tools = [], commands = [] } = hooks.offer ?? {};
  const ours = new Map<string, string>();
  const tool = tools.map(({ name, description, parameters }) => {
    const args = (parameters as { properties?: object }).properties ?? {};
    const execute = (input: unknown, { abort }: { abort?: AbortSignal }): Promise<string> =>
      callOwnTool(hooks, name, input, abort);
    return [name, { description, args, execute }];
  });

  return {
    tool: Object.fromEntries(tool),
    // From `args` alone, opencode would make every parameter required.
    async 'tool.definition'({ toolID }: { toolID: string }, definition: { jsonSchema?: object }) {
      const own = tools.find(({ name }) => name === toolID);
      if (own) definition.jsonSchema = own.parameters;
    },
    async config(config: { command?: Record<string, object> }) {
      const taken = [...BUILT_IN, ...Object.keys(config.command ?? {})];
      for (const { name, summary } of commands) {
        ours.set(slashName(name, taken), name);
        config.command = { ...config.command, [slashName(name, taken)]: { template: name, description: summary } };
      }
    },
    async 'command.execute.before'({ command, arguments: args }: { command: string; arguments: string }) {
      if (!ours.has(command)) return;
      void hooks.call('runCommand', `${ours.get(command)} ${args}`.trim());
      // Only a throw keeps opencode from sending the command to the model.
      throw new Error('Reckoner ran this command.');
    },
  };
}

/**
 * Returns the function that picks a message's model: the routed one, or without one the user's. opencode's prompt box
 * takes over the model of a session's first message, so a routed model that it shows is not the user's choice.
 */
export function modelRouter(): (routed: string, shown: ModelChoice) => ModelChoice {
  let own: ModelChoice | undefined;
  let lent = '';
  return (routed, shown) => {
    if (!own || `${shown.providerID}/${shown.modelID}` !== lent) [own, lent] = [shown, ''];
    const [providerID = '', ...modelID] = routed.split('/');
    if (modelID.length === 0) return own;
    lent = routed;
    return { providerID, modelID: modelID.join('/') };
  };
}
