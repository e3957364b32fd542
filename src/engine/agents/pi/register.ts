import { stripVTControlCharacters } from 'node:util';
import { callOwnTool, type HookClient, slashName } from '../hooks/socket-client.ts';
import type { Pi, PiContext, PiModel } from './api.ts';

/** `getCommands` leaves out pi's own. */
const BUILT_IN = (
  'settings model tree thinking scoped-models export import share bug copy name session changelog hotkeys fork ' +
  'clone trust login logout new compact resume reload quit'
).split(' ');

/** Adds Reckoner's tools and commands, once the user's extensions have taken their names. Returns our tools' names. */
export function registerOffer(pi: Pi, hooks: HookClient): Set<string> {
  const theirTools = pi.getAllTools().map(({ name }) => name);
  const tools = hooks.offer?.tools.filter(({ name }) => !theirTools.includes(name)) ?? [];
  for (const { name, description, parameters } of tools) {
    pi.registerTool({
      name,
      label: name,
      description,
      parameters,
      execute: async (_id, input, signal) => ({
        content: [{ type: 'text', text: await callOwnTool(hooks, name, input, signal) }],
        details: {},
      }),
    });
  }
  const taken = [...BUILT_IN, ...pi.getCommands().map(({ name }) => name)];
  for (const { name, summary } of hooks.offer?.commands ?? []) {
    const handler = (args: string): Promise<unknown> => hooks.call('runCommand', `${name} ${args}`.trim());
    pi.registerCommand(slashName(name, taken), { description: summary, handler });
  }
  return new Set(tools.map(({ name }) => name));
}

/** Reckoner's footer shows what pi's does, except the statuses of other extensions. Those stay. */
export function hideFooter({ ui }: PiContext): void {
  ui.setFooter((_tui, _theme, data) => ({
    render(width) {
      const statuses = stripVTControlCharacters([...data.getExtensionStatuses().values()].join('  '));
      const characters = [...statuses.replace(/\s/g, ' ')];
      // pi stops on a line that is too wide, and any character past ASCII may take two cells.
      const room = width - characters.filter((character) => character > '~').length;
      return statuses ? [characters.slice(0, Math.max(0, room)).join('')] : [];
    },
    invalidate() {},
  }));
}

/** Returns the function that switches to a routed model, or back to the user's own when given none. */
export function modelRouter(pi: Pi): (name: string, context: PiContext) => Promise<void> {
  let own: PiModel | undefined;
  return async (name, context) => {
    // pi 0.73 would save the model as the user's default.
    if (!context.mode) return;
    const available = context.modelRegistry.getAvailable();
    const model = name ? available.find(({ provider, id }) => name === id || name === `${provider}/${id}`) : own;
    own = name ? (own ?? context.model) : undefined;
    if (model) await pi.setModel(model);
    else if (name) context.ui.notify(`Reckoner's [routing] names "${name}", which pi does not have.`, 'warning');
  };
}
