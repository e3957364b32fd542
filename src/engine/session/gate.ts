import type { ToolCall } from '../agents/events.ts';
import type { CanRewrite } from '../agents/host.ts';
import { messageOf } from '../platform/errors.ts';
import type { Ask, Emit } from '../platform/notices.ts';
import { redact } from '../platform/redact.ts';
import { clip, oneLine } from '../platform/text.ts';
import type { Workspace } from '../platform/workspace.ts';
import { type Decision, logDecision } from '../policy/decisions.ts';
import { MODE_NOTICES, type Mode, type Situation } from '../policy/mode.ts';
import type { Outline } from '../policy/outline.ts';
import { ToolPolicy } from '../policy/policy.ts';
import { type Guardrail, type Judgement, type Objection, RULES, ruleOf, weigh } from '../policy/rules.ts';
import { ReadOnlySandbox } from '../policy/sandbox/sandbox.ts';

export type GateEvent =
  { readonly type: 'mode'; readonly mode: Mode } | { readonly type: 'guardrails'; readonly enabled: boolean };

export interface GateOptions extends Pick<Situation, 'covers' | 'coversWrite' | 'approvedChecks'> {
  /** With nobody there, a call that needs a yes is refused. */
  readonly attended: boolean;
  readonly ask: Ask;
  /** Whether checkpoints can be taken, so that a deletion could be undone. */
  undoable(): boolean;
  /** The user's own rules. They hold with the guardrails off, and no question lifts them. */
  rules?(outline: Outline): Veto | undefined | Promise<Veto | undefined>;
}

const ANSWERS: Readonly<Record<string, Decision['outcome']>> = {
  y: 'allowed once',
  s: 'allowed for the session',
  n: 'declined',
};

/** Why a call must not run. */
export interface Veto {
  /** For the user. */
  readonly cause: string;
  /** For the model: the cause, and what to do instead. */
  readonly reason: string;
}

/** A call that may run only as this command, which confines it. */
export interface Rewrite {
  readonly command: string;
}

const withFailure = (finding: Objection): Objection => ({
  ...finding,
  reason: `${finding.reason}. It failed in the read-only sandbox`,
});

const keyOf = ({ rule, subject }: Objection): string => `${rule} ${subject}`;

/** Decides whether a tool may run. It only ever objects: the agent's own permissions still apply after it. */
export class Gate {
  mode: Mode = 'build';
  /** The guardrails that are switched off for this session. */
  readonly off = new Set<string>();
  readonly sandbox: ReadOnlySandbox;
  private readonly policy: ToolPolicy;
  private readonly approved = new Set<string>();
  /** The latest question that went unanswered, and those of such questions that the user has allowed since. */
  private lapsed?: { readonly key: string; readonly call: string };
  private readonly allowedLate = new Set<string>();
  /** What the agent has yet to hear of those. */
  private readonly untold: string[] = [];
  /** The mode that the agent believes it is in. */
  private told: Mode = 'build';

  constructor(
    private readonly workspace: Workspace,
    private readonly emit: Emit<GateEvent>,
    private readonly options: GateOptions,
  ) {
    this.policy = new ToolPolicy(workspace);
    this.sandbox = new ReadOnlySandbox(workspace);
    if (!workspace.settings.guardrails.enabled) for (const rule of Object.keys(RULES)) this.off.add(rule);
  }

  prepare(): Promise<unknown> {
    return this.policy.prepare();
  }

  /** Whether any guardrail is on. */
  get enabled(): boolean {
    return this.off.size < Object.keys(RULES).length;
  }

  /** Switches one guardrail, or all, for this session. Switching on also takes back what was allowed for the session. */
  setEnabled(enabled: boolean, rule?: Guardrail): void {
    for (const each of rule ? [rule] : Object.keys(RULES)) this.off[enabled ? 'delete' : 'add'](each);
    if (enabled) for (const allowed of [this.approved, this.allowedLate]) allowed.clear();
    this.emit({ type: 'guardrails', enabled: this.enabled });
  }

  /** Goes on from where the gate of another work tree stands. */
  takeOver({ mode, told, off, approved }: Gate): void {
    this.mode = mode;
    this.told = told;
    this.off.clear();
    for (const rule of off) this.off.add(rule);
    for (const key of approved) this.approved.add(key);
  }

  setMode(mode: Mode): void {
    this.mode = mode;
    this.emit({ type: 'mode', mode });
  }

  /** What to tell the agent if the mode has changed since it last heard, or a call has been allowed late. */
  news(): string | undefined {
    const news = [...(this.told === this.mode ? [] : [MODE_NOTICES[this.mode]]), ...this.untold.splice(0)];
    this.told = this.mode;
    return news.join('\n') || undefined;
  }

  /** What to tell the agent with a prompt. Plan mode is worth saying every time. */
  briefing(): string | undefined {
    if (this.mode === 'plan') this.told = 'build';
    return this.news();
  }

  /** What would become of a call now, without asking anyone. */
  async examine(call: Omit<ToolCall, 'id'>): Promise<Judgement> {
    const { covers, coversWrite, approvedChecks, undoable } = this.options;
    const situation = { mode: this.mode, undoable: undoable(), covers, coversWrite, approvedChecks };
    const examining = this.policy.examine(call, situation);
    // With nothing to enforce it is examined all the same, since that keeps what is about to be deleted or written.
    const findings = await (this.enabled || this.mode === 'plan' ? examining : examining.catch(() => []));
    return weigh(findings.filter((finding) => !this.off.has(finding.rule) && !this.approved.has(keyOf(finding))));
  }

  /** What a call would run and write, whatever the guardrails say of it. */
  outline(call: Omit<ToolCall, 'id'>): Promise<Outline> {
    return this.policy.outline(call).catch(() => ({
      commands: [],
      writes: [],
      deletes: [],
      unbounded: [[call.name]],
      publishes: false,
      accepts: false,
    }));
  }

  /** Lets the call whose question last went unanswered run once, when the agent tries it again. Returns that call. */
  allowLapsed(): string | undefined {
    const { lapsed } = this;
    this.lapsed = undefined;
    if (lapsed) this.allowedLate.add(lapsed.key);
    if (lapsed) this.untold.push(`The user has now allowed this call, so you may make it again: ${lapsed.call}`);
    return lapsed?.call;
  }

  /** A call that cannot be judged does not run. `signal` withdraws a question, whose answer is then no. */
  async judge(call: ToolCall, signal: AbortSignal, canRewrite?: CanRewrite): Promise<Veto | Rewrite | undefined> {
    try {
      const broken = await this.options.rules?.(await this.outline(call));
      if (broken) return broken;
      const { mode } = this;
      const { verdict, findings: found, confinement } = await this.examine(call);
      const hindered = confinement && this.sandbox.hasHindered(call);
      if (confinement && !hindered && (await canRewrite?.())) {
        const command = await this.sandbox.confine(call, confinement, !this.off.has('read-secret'));
        if (command) return { command };
      }
      const findings = hindered ? found.map(withFailure) : found;
      const [first] = findings;
      if (!first || (verdict === 'allow' && !hindered)) return undefined;
      const outcome = verdict === 'deny' ? 'denied' : await this.ask(call, findings, signal);
      if (outcome === 'allowed for the session') for (const finding of findings) this.approved.add(keyOf(finding));
      this.log({ time: Date.now(), outcome, rule: first.rule, call: clip(oneLine(describe(call)), 200) });
      if (!outcome.startsWith('allowed')) return this.refusal(first, outcome);
      // Plan mode may have come on while the question was open.
      const now = mode === this.mode ? undefined : await this.examine(call);
      return now?.verdict === 'deny' ? this.refusal(now.findings[0] as Objection, 'denied') : undefined;
    } catch (error) {
      this.emit({ type: 'fault', part: 'guardrails', message: messageOf(error) });
      const cause = `Reckoner could not judge this call, so it did not run (${messageOf(error)})`;
      return { cause, reason: `${cause}. Try a simpler one, or tell the user.` };
    }
  }

  private async ask(call: ToolCall, findings: readonly Objection[], signal: AbortSignal): Promise<Decision['outcome']> {
    if (!this.options.attended) return 'unanswered';
    const key = findings.map(keyOf).join('\n');
    if (this.allowedLate.delete(key)) return 'allowed once';
    const onlyUnknown = findings.every(({ rule }) => rule.startsWith('plan-'));
    const reasons = findings.slice(0, 8).map(({ reason }) => `${redact(reason)}.`);
    const question = {
      title: onlyUnknown ? 'Run this in plan mode?' : 'Let the agent do this?',
      lines: [...describe(call).split('\n', 12), '', ...reasons],
      choices: [
        { key: 'y', label: 'once' },
        { key: 's', label: 'for this session' },
        { key: 'n', label: 'no' },
      ],
    };
    const answer = await this.options.ask(question, signal);
    if (answer !== undefined || !signal.aborted) return ANSWERS[answer ?? ''] ?? 'declined';
    this.lapsed = { key, call: clip(oneLine(describe(call)), 200) };
    return 'unanswered';
  }

  private refusal({ rule, reason }: Objection, outcome: Decision['outcome']): Veto {
    const unanswered = this.options.attended ? 'The user did not answer in time. ' : 'Nobody is here to approve it. ';
    const why = outcome === 'declined' ? 'The user said no. ' : outcome === 'unanswered' ? unanswered : '';
    const cause = redact(reason);
    const late = outcome === 'unanswered' && this.options.attended ? '. To allow it after all: /guardrails allow' : '';
    return { cause: cause + late, reason: `${cause}, so Reckoner stopped it. ${why}${ruleOf(rule).instead}` };
  }

  /** A full disk must not turn the user's yes into a no. */
  private log(decision: Decision): void {
    try {
      logDecision(this.workspace, decision);
    } catch (error) {
      this.emit({
        type: 'notice',
        level: 'warning',
        message: `The decision was not logged: ${messageOf(error)}`,
      });
    }
  }
}

function describe({ name, command, paths }: ToolCall): string {
  return clip(redact(command ?? [name, ...paths].join(' ')), 2000);
}
