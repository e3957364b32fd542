import { defaultAgent } from '../../../engine/agents/default-agent.ts';
import { checkIntent } from '../../../engine/factory/intent/intent.ts';
import { expandPath } from '../../../engine/factory/places.ts';
import type { TaskOptions } from '../../../engine/factory/state/records.ts';
import type { TaskRequest } from '../../../engine/factory/task/start.ts';
import { SetupError } from '../../../engine/platform/errors.ts';
import type { CommandContext, Given } from '../types.ts';

type Text = string | undefined;

function positive(flag: string, text: Text, whole: boolean): number | undefined {
  const value = Number(text);
  if (text === undefined) return undefined;
  if (value > 0 && (whole ? Number.isInteger(value) : Number.isFinite(value))) return value;
  throw new SetupError(`${flag} is "${text}". Give a ${whole ? 'whole ' : ''}number above zero.`);
}

/** A comma ends a value only where another `name=` follows it. */
function variablesFrom(text: string): Record<string, string> {
  const pairs = text.split(/,\s*(?=[\w.-]+=)/).map((pair) => /^([\w.-]+)=(.*)$/s.exec(pair)?.slice(1));
  if (pairs.every((pair) => pair !== undefined)) return Object.fromEntries(pairs);
  throw new SetupError('--vars takes pairs, as in: --vars "area=auth,depth=2"');
}

/** The options that the user gave, and no others. */
export function givenOptions({ options, agent }: Given): Partial<TaskOptions> {
  const { model, base, vars, maxBudgetUsd, maxSteps, agent: agentName } = options as Record<string, Text>;
  const given: Partial<TaskOptions> = {
    ...{ agent, agentName, model, base },
    draft: options.draft ? true : undefined,
    pr: options.pr === false ? false : undefined,
    keepWorktree: options.keepWorktree ? true : undefined,
    maxBudgetUsd: positive('--max-budget-usd', maxBudgetUsd, false),
    maxSteps: positive('--max-steps', maxSteps, true),
    variables: vars === undefined ? undefined : variablesFrom(vars),
  };
  return Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
}

export function requestOf(context: CommandContext, schedule?: string): TaskRequest {
  const { workspace, args, agent } = context;
  const { prompt, spec, prd, epic, issue, pipeline } = context.options as Record<string, Text>;
  const { pas, git } = workspace.settings;
  const file = (path: Text): Text => path && expandPath(path, workspace.userHome, workspace.cwd);
  const intent = {
    prompt,
    epic,
    issue: issue?.replace(/^#/, ''),
    spec: file(spec),
    prd: file(prd),
    pipeline: file(pipeline),
  };
  checkIntent(intent);
  const options = {
    agent: agent ?? defaultAgent(workspace),
    ...{ pr: git.auto_pr, keepWorktree: false, variables: {} },
    ...{ maxBudgetUsd: pas.default_max_budget_usd, maxSteps: pas.default_max_steps },
    ...givenOptions(context),
  };
  return { target: args[0] ?? '', intent, options, schedule };
}
