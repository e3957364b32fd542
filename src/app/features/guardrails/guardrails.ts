import { isAbsolute } from 'node:path';
import { AGENT_PROFILES } from '../../../engine/agents/known.ts';
import { refusalOf } from '../../../engine/memory/rules/enforcement.ts';
import { rulesOf } from '../../../engine/memory/rules/rules.ts';
import { MemoryStore } from '../../../engine/memory/store.ts';
import { SetupError } from '../../../engine/platform/errors.ts';
import { expandHome } from '../../../engine/platform/home.ts';
import { localTime } from '../../../engine/platform/local-time.ts';
import { recentDecisions } from '../../../engine/policy/decisions.ts';
import { ToolPolicy, type Use } from '../../../engine/policy/policy.ts';
import { type Confinement, type Guardrail, RULES, ruleOf, weigh } from '../../../engine/policy/rules.ts';
import { ReadOnlySandbox } from '../../../engine/policy/sandbox/sandbox.ts';
import { approvedCommands } from '../../../engine/verify/approved-commands.ts';
import { actionOf } from '../../cli/actions.ts';
import type { CommandContext, CommandResult, Handler } from '../types.ts';
import { allowLapsed } from './allow.ts';

const SHOWN_DECISIONS = { overview: 8, recent: 100 };

export const guardrails: Handler = async (context) => {
  const { args, options } = context;
  const action = actionOf('guardrails', args, ['check', 'rules', 'recent', 'allow', 'on', 'off']);
  if (action === 'check' || (!action && (options.write || options.read))) return check(context);
  if (action === 'on' || action === 'off') return toggle(context, action === 'on');
  if (action === 'allow') return allow(context);
  if (action === 'rules') return rules(context);
  if (action === 'recent') return recent(context, SHOWN_DECISIONS.recent);
  const [all, last] = [rules(context), recent(context, SHOWN_DECISIONS.overview)];
  return { text: `${all.text}\n\n${last.text}`, data: { rules: all.data, decisions: last.data } };
};

function useOf({ args: [, ...words], options: { write, read }, agent, workspace }: CommandContext): Use {
  const command = [...words, ...(agent ? [...(words.length > 0 ? ['--'] : []), ...agent] : [])].join(' ');
  const path = write ?? read;
  if ([command.trim(), write, read].filter(Boolean).length !== 1) {
    throw new SetupError(
      "guardrails check takes one thing: a command in quotes, --write PATH or --read PATH, as in: guardrails check 'git push -f'",
    );
  }
  if (typeof path !== 'string') return { name: 'shell', kind: 'shell', paths: [], command };
  const expanded = expandHome(path, workspace.userHome);
  return {
    name: 'tool',
    kind: write ? 'edit' : 'read',
    paths: [isAbsolute(expanded) ? expanded : `${workspace.cwd}/${expanded}`],
  };
}

async function check(context: CommandContext): Promise<CommandResult> {
  const { workspace, cockpit, options } = context;
  const mode = options.plan ? 'plan' : (cockpit?.mode ?? 'build');
  const policy = new ToolPolicy(workspace);
  const store = cockpit?.memory ?? new MemoryStore(workspace);
  const enforced = rulesOf(store).filter(({ proposed }) => !proposed);
  const refusal = refusalOf(store, enforced, await policy.outline(useOf(context)));
  if (refusal)
    return {
      text: `deny\n${refusal.reason}`,
      data: { verdict: 'deny', findings: [{ rule: refusal.rule?.id ?? 'rules', reason: refusal.cause }] },
    };
  const all = await policy.examine(useOf(context), {
    mode,
    undoable: cockpit?.history.undoable ?? true,
    covers: (paths) => context.withSession((session) => session.history.covers(paths)),
    coversWrite: (paths) => context.withSession((session) => session.history.coversWrite(paths)),
    approvedChecks: () => approvedCommands(workspace),
  });
  const { verdict, findings, confinement } = weigh(all.filter(({ rule }) => !isOff(context, rule)));
  const reasons = findings.map(({ rule, reason }) => `${reason} (${rule}).`);
  const [first] = findings;
  const none = all.length > 0 ? 'The rule against it is switched off.' : 'No rule objects.';
  const advice = first ? (verdict === 'allow' ? [] : [ruleOf(first.rule).instead]) : [none];
  const sandbox = confinement ? [await describeSandbox(context, confinement)] : [];
  return { text: [verdict, ...reasons, ...advice, ...sandbox].join('\n'), data: { verdict, findings } };
}

async function describeSandbox({ workspace }: CommandContext, confinement: Confinement): Promise<string> {
  const sandbox = new ReadOnlySandbox(workspace);
  const obstacle = await sandbox.whyUnavailable().finally(() => sandbox.dispose());
  if (obstacle) return `The read-only sandbox cannot start here: ${obstacle}`;
  const agents = AGENT_PROFILES.filter(({ rewritableTool }) => rewritableTool).map(({ name }) => name);
  const how = confinement === 'offline' ? 'read-only and offline' : 'read-only';
  return `Here it would run ${how}, without a question, under ${agents.join(', ')}.`;
}

function isOff({ cockpit, workspace }: CommandContext, rule: string): boolean {
  return cockpit ? !cockpit.guards(rule) : Object.hasOwn(RULES, rule) && !workspace.settings.guardrails.enabled;
}

function toggle({ cockpit, args: [, rule], workspace }: CommandContext, enabled: boolean): CommandResult {
  if (!cockpit) {
    throw new SetupError(
      `Only a cockpit can switch guardrails, for its session. For all sessions, set enabled = ${enabled} under [guardrails] in ${workspace.home}/config.toml.`,
    );
  }
  if (rule && !Object.hasOwn(RULES, rule)) throw new SetupError(`There is no rule "${rule}". See /guardrails rules.`);
  cockpit.setGuardrails(enabled, rule as Guardrail | undefined);
  return { text: `${rule ? `The rule ${rule} is` : 'Guardrails are'} ${enabled ? 'on' : 'off for this session'}.` };
}

function allow({ cockpit }: CommandContext): CommandResult {
  if (!cockpit) throw new SetupError('Only the cockpit that asked can allow a call. Type /guardrails allow there.');
  return { text: allowLapsed(cockpit) };
}

function rules(context: CommandContext): CommandResult {
  const { enabled: _, ...lists } = context.workspace.settings.guardrails;
  const data = Object.entries(RULES).map(([rule, { verdict, covers }]) => ({
    rule,
    verdict,
    covers,
    enabled: !isOff(context, rule),
  }));
  const lines = [
    data.some(({ enabled }) => enabled)
      ? 'Guardrails are on. They stop accidents; they are no sandbox.'
      : 'Guardrails are off.',
    ...data.map(
      ({ rule, verdict, covers, enabled }) => `  ${(enabled ? verdict : 'off').padEnd(6)}${rule.padEnd(16)}${covers}`,
    ),
    ...Object.entries(lists).flatMap(([name, list]) =>
      list.length > 0 ? `guardrails.${name}: ${list.join(', ')}` : [],
    ),
    ...(context.cockpit ? ['Switch with /guardrails on|off [RULE].'] : []),
  ];
  return { text: lines.join('\n'), data };
}

function recent({ workspace }: CommandContext, limit: number): CommandResult {
  const data = recentDecisions(workspace, limit);
  const lines = data.map(({ time, outcome, rule, call }) => `  ${localTime(time)}  ${outcome} (${rule}): ${call}`);
  return {
    text: lines.length > 0 ? ['Recent decisions', ...lines].join('\n') : 'No decisions yet in this project.',
    data,
  };
}
