import { readMetrics, spendOf } from '../../../engine/memory/metrics.ts';
import {
  type Consent,
  commandKey,
  type ReflectionOptions,
  readConsent,
  reflectionOptions,
  saveConsent,
} from '../../../engine/memory/reflections/options.ts';
import { pendingReflections } from '../../../engine/memory/reflections/pending.ts';
import { MemoryStore } from '../../../engine/memory/store.ts';
import { SetupError } from '../../../engine/platform/errors.ts';
import { redact } from '../../../engine/platform/redact.ts';
import { count } from '../../../engine/platform/text.ts';
import type { Workspace } from '../../../engine/platform/workspace.ts';
import { actionOf } from '../../cli/actions.ts';
import type { CommandResult, Handler } from '../types.ts';
import { describeSpend } from './store.ts';

export const reinforce: Handler = async (context) => {
  const { workspace, cockpit, args } = context;
  const action = actionOf('reinforce', args, ['apply', 'discard', 'status', 'allow', 'deny']);
  const store = cockpit?.memory ?? new MemoryStore(workspace);
  if (action === 'allow' || action === 'deny') await consent(workspace, action === 'allow', args[1]);
  else if (action !== 'status') {
    const { answerRetro, runRetro } = await import('./retro.ts');
    return action ? answerRetro(store, action, args.slice(1)) : runRetro(store, context);
  }
  return status(store);
};

/** A yes to the cost of a model is never a yes to a command that came with the project. */
async function consent(workspace: Workspace, allowed: boolean, what: string | undefined): Promise<void> {
  const { reflect } = workspace.settings.memory;
  const { unapprovedCommand, command = '' } = reflectionOptions(workspace);
  const { model, commands = [] } = readConsent(workspace) ?? {};
  let next: Consent = { model: allowed, commands };
  if (what !== undefined && what !== 'command')
    throw new SetupError(`"${what}" cannot be allowed or denied. Use "command", or nothing.`);
  if (!allowed)
    next = {
      ...next,
      model: what ? model : false,
      commands: commands.filter((key) => key !== commandKey(workspace, command)),
    };
  else if (what) {
    if (!unapprovedCommand)
      throw new SetupError("This project's reinforce config has no command that waits for a yes.");
    next = { ...next, model, commands: [...commands, commandKey(workspace, unapprovedCommand)] };
  }
  if (!what && reflect !== 'ask')
    throw new SetupError(`memory.reflect is "${reflect}" in your config.toml. Change it there.`);
  await saveConsent(workspace, next);
}

function describeWriter({ off, command, useModel }: ReflectionOptions): string {
  if (off) return `Reflection is off: ${off}.`;
  if (command) return `Reflections are written by: ${redact(command)}`;
  if (useModel) return "Reflections are written by the agent's model, at its usual price. `reinforce deny` stops that.";
  return "Reflections hold the facts alone. `reinforce allow` has the agent's model write one after each session, at its usual price.";
}

function status(store: MemoryStore): CommandResult {
  const options = reflectionOptions(store.workspace);
  const { command, unapprovedCommand } = options;
  const pending = pendingReflections(store.places).length;
  const spend = spendOf(readMetrics(store));
  const lines = [
    describeWriter(options),
    unapprovedCommand &&
      `This project names a command for them, which runs only after \`reinforce allow command\`: ${redact(unapprovedCommand)}`,
    `${count(pending, 'reflection')} pending; the reminder comes at ${options.reminderThreshold}.`,
    `So far: ${describeSpend(spend)}.`,
    spend.error && `The last one failed. ${spend.error}`,
  ];
  const commands = {
    command: command && redact(command),
    unapprovedCommand: unapprovedCommand && redact(unapprovedCommand),
  };
  return { text: lines.filter(Boolean).join('\n'), data: { ...options, ...commands, pending, spend } };
}
