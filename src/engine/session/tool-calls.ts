import { once } from 'node:events';
import type { ToolCall } from '../agents/events.ts';
import { mayWrite } from '../agents/events.ts';
import { HOOK_TIMEOUT_S } from '../agents/hooks/dialect.ts';
import type { CanRewrite, ToolAnswer, ToolEnd } from '../agents/host.ts';
import type { Reach } from '../checkpoints/reach.ts';
import type { Recording } from '../checkpoints/recording.ts';
import { guarded } from '../platform/notices.ts';
import { originalOf } from '../policy/sandbox/sandbox.ts';
import type { Rewrite, Veto } from './gate.ts';
import type { Parts } from './parts.ts';
import { checkPush, type PushingTurn } from './push-check.ts';
import { linesThatOnlyLook, reachOf } from './reach.ts';

/** Agents let a tool run when its hook times out. So the answer is no a minute before that. */
const ANSWER_MS = (HOOK_TIMEOUT_S - 60) * 1000;

/** Nobody can hurry a checkpoint, so past this the agent is told why it waits. */
const CHECKPOINT_MS = 50_000;

const NOT_READY = 'Reckoner is still taking its first checkpoint. Try again.';

/** These start a subagent. Once a further call is reported, its tools are in sight, and speak for themselves. */
const SUBAGENT = /^(task|agent)$/i;

/** A command waits for a checkpoint of what the user has saved. These take longer to start than that does, and need not. */
const SLOW_TO_START = /^(cd \S+ && )?(npm|npx|pnpm|yarn|poetry|bundle|dotnet|docker|(\.\/)?(mvnw?|gradlew?)) /;

/** One turn's tool calls. Each passes the gate, and one that may write waits for the turn's checkpoint. */
export class ToolCalls {
  private readonly running = new Map<string, ToolCall>();
  /** The calls that wait for an answer. */
  private readonly waiting = new Set<AbortController>();

  constructor(
    private readonly parts: Parts,
    private readonly recording: Recording,
    private readonly checkpointed: Promise<void>,
    private readonly turn: PushingTurn,
  ) {}

  async start(call: ToolCall, canRewrite?: CanRewrite): Promise<ToolAnswer> {
    const { emit, history, verification } = this.parts;
    const command = call.command && originalOf(call.command);
    if (command !== call.command && (await canRewrite?.()))
      return { command, ...(await this.start({ ...call, command }, canRewrite)) };
    const { veto: objection, rewrite } = await this.judgeInTime(call, canRewrite);
    const veto = objection ?? (await guarded(emit, 'memory', () => this.parts.learning.beforeTool(call)));
    if (veto) {
      this.releaseData();
      emit({ type: 'vetoed', call, ...veto });
      return { veto: veto.reason };
    }
    const writes = mayWrite(call);
    if (writes) verification.stopPreparing();
    const edits = call.kind === 'edit' ? call.paths : [];
    const reach = await guarded(emit, 'checkpoints', () => this.findReach(call));
    const seen = guarded(emit, 'checkpoints', () => {
      const outer = SUBAGENT.test(call.name)
        ? []
        : [...this.running.values()].filter(({ name }) => SUBAGENT.test(name));
      for (const { id } of outer) this.recording.toolEnded(id);
      return this.recording.toolStarted(call.id, writes ? edits : undefined, reach);
    });
    if (call.command) history.commandStarted(call.id, call.command, reach);
    this.running.set(call.id, call);
    if (reach && !SLOW_TO_START.test(call.command ?? '')) await seen;
    if (writes) await guarded(emit, 'verify', () => verification.agentRuns.started(call));
    emit({ type: 'tool-start', call });
    return { ...rewrite };
  }

  async end(end: ToolEnd): Promise<{ context?: string }> {
    const { id, failed, cleanOutput, output } = end;
    const { emit, gate, learning, verification } = this.parts;
    const call = this.running.get(id);
    if (!call) return {};
    this.running.delete(id);
    void guarded(emit, 'checkpoints', () => this.recording.toolEnded(id));
    this.releaseData();
    emit({ type: 'tool-end', id, failed, error: failed ? output : undefined });
    // In plan mode's sandbox a pass is not the check as the project runs it, and a failure teaches nothing.
    const confined = await guarded(emit, 'guardrails', () => gate.sandbox.ended(end));
    await guarded(emit, 'verify', () => verification.agentRuns.ended(id, failed || confined ? undefined : cleanOutput));
    const recalled =
      !confined?.hindered && (await guarded(emit, 'memory', () => learning.afterTool(call, failed, output)));
    const texts = [confined?.news, gate.news(), recalled];
    return { context: texts.filter(Boolean).join('\n\n') || undefined };
  }

  /** The round is over, so no call is running, whatever went unreported. */
  clear(): void {
    this.running.clear();
  }

  /** The turn is over. Questions about its calls are withdrawn, and the answer is no. */
  close(): void {
    for (const deadline of this.waiting) deadline.abort();
  }

  private async findReach(call: ToolCall): Promise<Reach | undefined> {
    const { gate, workspace } = this.parts;
    // In plan mode, a change during a command that looked like a read is just what the user is asked about.
    if (!call.command || gate.mode === 'plan') return undefined;
    const outline = await gate.outline(call);
    const { checks = [] } = (outline.unbounded.length > 0 && (await this.turn.judging())) || {};
    const cwd = workspace.project.root;
    const outlines = linesThatOnlyLook(checks).map((command) => gate.outline({ ...call, command, cwd }));
    return reachOf(call.command, outline, await Promise.all(outlines));
  }

  /** The gate links data that a command is about to delete. No link may last on a file that stayed. */
  private releaseData(): void {
    const { emit, history } = this.parts;
    if (this.running.size + this.waiting.size === 0) void guarded(emit, 'checkpoints', () => history.commandsEnded());
  }

  private async judgeInTime(call: ToolCall, canRewrite?: CanRewrite): Promise<{ veto?: Veto; rewrite?: Rewrite }> {
    const deadline = new AbortController();
    let timer = setTimeout(() => deadline.abort(), CHECKPOINT_MS);
    this.waiting.add(deadline);
    try {
      if (mayWrite(call)) await Promise.race([this.checkpointed, once(deadline.signal, 'abort')]);
      if (deadline.signal.aborted) return { veto: { cause: NOT_READY, reason: NOT_READY } };
      clearTimeout(timer);
      timer = setTimeout(() => deadline.abort(), ANSWER_MS - CHECKPOINT_MS);
      const answer = await this.parts.gate.judge(call, deadline.signal, canRewrite);
      if (answer && 'reason' in answer) return { veto: answer };
      return { veto: await checkPush(this.parts, this.turn, call, deadline.signal), rewrite: answer };
    } finally {
      clearTimeout(timer);
      this.waiting.delete(deadline);
    }
  }
}
