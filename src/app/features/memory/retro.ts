import { defaultAgent } from '../../../engine/agents/default-agent.ts';
import {
  applyProposal,
  discardProposal,
  type Proposal,
  readProposal,
} from '../../../engine/memory/reflections/proposal.ts';
import { readOnlyName, type SessionAgent } from '../../../engine/memory/reflections/reflect.ts';
import { prepareRetro, proposeChanges } from '../../../engine/memory/reflections/retro.ts';
import type { RetroInput } from '../../../engine/memory/reflections/retro-prompt.ts';
import type { MemoryStore } from '../../../engine/memory/store.ts';
import { messageOf, SetupError } from '../../../engine/platform/errors.ts';
import { count, dollars } from '../../../engine/platform/text.ts';
import type { CommandContext, CommandResult } from '../types.ts';

/** In fewer, hardly anything can repeat. */
const ENOUGH_REFLECTIONS = 3;

export async function runRetro(store: MemoryStore, context: CommandContext): Promise<CommandResult> {
  const input = prepareRetro(store, Date.now());
  const { reflections, patterns, flagged } = input;
  const data = { reflections: reflections.map(({ name, weight }) => ({ name, weight })), patterns, flagged };
  if (reflections.length + flagged.length === 0)
    return { text: 'No reflections are pending. `reinforce status` says how they are written.', data };
  const found = describeTriage(input);
  if (reflections.length < ENOUGH_REFLECTIONS && !context.options.force) {
    return { text: `${found}\n\nThat is too few to show a pattern. --force runs the retro anyway.`, data, exitCode: 1 };
  }
  const agent = await chooseAgent(context).catch(messageOf);
  if (typeof agent === 'string')
    return { text: `${found}\n\nProposing changes takes an agent. ${agent}`, data, exitCode: 2 };

  if (!context.options.json) context.print(`Asking ${agent.name ?? agent.command[0]} for a retro, in plan mode…`);
  const { proposal, costUsd, error } = await proposeChanges(store, input, agent, context.signal);
  const cost = costUsd === undefined ? [] : [`The retro cost ${dollars(costUsd)}.`];
  const outcome = proposal
    ? describeProposal(proposal, context.cockpit ? '/reinforce' : 'reckoner reinforce')
    : `${error}\nNothing was changed.`;
  return {
    text: [found, ...cost, '', outcome].join('\n'),
    data: { ...data, proposal, costUsd, error },
    exitCode: proposal ? 0 : 1,
  };
}

export async function answerRetro(
  store: MemoryStore,
  action: 'apply' | 'discard',
  chosen: readonly string[],
): Promise<CommandResult> {
  const proposal = readProposal(store);
  if (!proposal) return { text: 'No proposal is waiting. Run reinforce first.', exitCode: 1 };
  if (action === 'discard') {
    discardProposal(store);
    return { text: 'Discarded the proposal. The reflections stay pending.' };
  }
  const all = proposal.changes.map((_, at) => at + 1);
  const words = chosen.flatMap((word) => word.split(',')).filter(Boolean);
  const unknown = words.find((word) => word !== 'none' && !all.includes(Number(word)));
  if (unknown) throw new SetupError(`There is no change ${unknown}. Choose from ${[...all, 'none'].join(', ')}.`);
  return { text: await applyProposal(store, proposal, words.length > 0 ? words.map(Number) : all) };
}

/** A command typed after `--` is the user's own choice. Any other must be an agent that can be held to reading. */
async function chooseAgent({ agent, cockpit, workspace }: CommandContext): Promise<SessionAgent> {
  if (agent) return { command: agent };
  const running = cockpit?.agent;
  if (running && (await readOnlyName(running))) return running;
  const fallback = { command: defaultAgent(workspace) };
  if (await readOnlyName(fallback)) return fallback;
  throw new SetupError(`${fallback.command[0]} has no read-only mode. Name one, as in: reckoner reinforce -- pi`);
}

function describeTriage({ reflections, patterns, flagged }: RetroInput): string {
  const weights = [...new Set(reflections.map(({ weight }) => weight))];
  const counts = weights.map((name) => `${reflections.filter(({ weight }) => weight === name).length} ${name}`);
  return [
    `${count(reflections.length, 'reflection')}${counts.length > 0 ? `: ${counts.join(', ')}` : ''}.`,
    ...patterns.map(({ text, names, strength }) => `Repeats in ${names.length} (${strength}): ${text}`),
    ...flagged.map(({ text }) => `Recurs although injected: ${text}`),
  ].join('\n');
}

function describeProposal({ findings, changes, dropped }: Proposal, command: string): string {
  const described = changes.map(({ why, evidence, sceptic, minimalist, test, diff }, at) =>
    [
      `${at + 1}. ${why}`,
      `   Evidence: ${evidence.join(', ')}`,
      `   Sceptic: ${sceptic}`,
      `   Minimalist: ${minimalist}`,
      test && `   Test: ${test}`,
      diff,
    ]
      .filter(Boolean)
      .join('\n'),
  );
  const next =
    changes.length > 0
      ? `Nothing has changed yet. \`${command} apply\` approves it all, \`apply 1\` only the first, and \`apply none\` nothing; each clears the reflections. \`${command} discard\` keeps them.`
      : `No change is proposed. \`${command} apply\` clears the reflections.`;
  return [findings, ...described, dropped.map((reason) => `Not offered: ${reason}.`).join('\n'), next]
    .filter(Boolean)
    .join('\n\n');
}
