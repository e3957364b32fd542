import { redact } from '../../platform/redact.ts';
import type { Session } from '../../session/session.ts';
import { runShell } from '../../worktrees/setup.ts';
import type { Pipeline, PipelineNode } from '../pipeline/graph.ts';
import type { Progress } from '../pipeline/progress.ts';
import type { Performer } from '../pipeline/run.ts';
import { expand, expandCommand, type Variables } from '../pipeline/variables.ts';
import {
  answersOf,
  choicesOf,
  findVerdict,
  type Outcome,
  outcomeOfChoice,
  PASS_OR_FAIL,
  succeeded,
} from '../pipeline/verdict.ts';
import { treeOf } from '../repos/save.ts';
import { lastWords, MAX_REPLY, runAgentTurn, tail } from './agent-turn.ts';
import { brief, UNCHANGED, variablesOf } from './briefing.ts';
import { commitFinished, HooksRefused } from './commits.ts';
import { type Meter, whyExhausted } from './meter.ts';
import { takeStatusFile } from './status-file.ts';
import type { TaskRun } from './task-run.ts';

const TOOL_TIMEOUT_MS = 5 * 60_000;

const works = ({ kind, prompt, command }: PipelineNode): boolean => Boolean(prompt || command) || kind === 'human';
const broken = (reason: string): Outcome => ({ status: 'fail', unanswered: true, reason });

/** Does the work of a pipeline's nodes in a task's worktree. */
export class Steps implements Performer {
  readonly signal: AbortSignal;
  /** What the agent said last. */
  reply: string;
  /** The node that an earlier process stopped in. */
  private interrupted: string | null;

  /** `answer` is for the human node that the task was waiting at. */
  constructor(
    private readonly run: TaskRun,
    private readonly pipeline: Pipeline,
    private readonly session: Session,
    private readonly meter: Meter,
    private readonly answer?: string,
  ) {
    this.signal = run.signal;
    this.interrupted = run.task.node;
    const results = Object.entries(run.stored('progress')?.context ?? {}).filter(([key]) => key.endsWith('.result'));
    this.reply = results.at(-1)?.[1] ?? '';
  }

  exhausted(steps: number): string | undefined {
    return whyExhausted(this.run, steps);
  }

  save(progress: Progress): void {
    this.run.store('progress', progress);
    this.run.update({ steps: progress.steps });
  }

  async perform(node: PipelineNode, progress: Progress): Promise<Outcome | undefined> {
    const { run, pipeline } = this;
    const { id, label } = node;
    const total = [...pipeline.nodes.values()].filter(works).length;
    const done = progress.completed.filter((other) => works(pipeline.nodes.get(other) ?? node)).length;
    run.update({ node: id });
    run.beginStep({ node: id, label, done, total });

    const variables = variablesOf(pipeline, run.options.variables, progress);
    takeStatusFile(run.worktree.root, node);
    let outcome: Outcome | undefined;
    if (node.kind === 'human') outcome = await this.askHuman(node, variables);
    else
      outcome = await (node.command
        ? this.runTool(node, node.command, variables)
        : this.runAgent(node, variables, progress));
    this.interrupted = null;
    if (!outcome) return undefined;

    const { status, label: verdict, reason } = outcome;
    const ended = { type: 'step-end', node: id, status, verdict, reason: reason && redact(reason) } as const;
    run.record(ended, `step ${id}: ${verdict ?? status}`, status === 'fail' ? 'warning' : 'info');
    if (succeeded(outcome) && pipeline.attributes.get('commit_steps') === 'true') {
      // A step may leave the checks failing, and then its work goes with the next commit.
      await commitFinished(run, this.session.workspace, redact(label)).catch((error) => {
        if (!(error instanceof HooksRefused)) throw error;
      });
    }
    return { ...outcome, reason: ended.reason };
  }

  private async askHuman(node: PipelineNode, variables: Variables): Promise<Outcome | undefined> {
    const answers = answersOf(node);
    const text = expand(node.prompt ?? '', variables);
    const question = { title: node.label, text, choices: answers.map(({ label }) => label) };
    const limits = node.timeoutMs ? [AbortSignal.timeout(node.timeoutMs)] : [];
    const given = this.interrupted === node.id ? this.answer : undefined;
    const label = given ?? (await this.run.observer.ask?.(question, AbortSignal.any([this.signal, ...limits])));
    this.signal.throwIfAborted();
    const chosen = answers.find((answer) => answer.label === label);
    if (!chosen) return undefined;
    this.run.store('approved', { node: node.id, tree: await treeOf(this.run.worktree, this.session.workspace) });
    const updates = { [`${node.id}.answer`]: chosen.label, 'human.gate.selected': chosen.label };
    return { ...outcomeOfChoice(node, chosen.label), suggested: [chosen.to], updates };
  }

  private async runTool(node: PipelineNode, script: string, variables: Variables): Promise<Outcome> {
    const { command, env } = expandCommand(script, variables);
    const limits = { signal: this.signal, timeoutMs: node.timeoutMs ?? TOOL_TIMEOUT_MS };
    const { code, stdout, stderr, failure, timedOut } = await this.run.capturing(node.id, (onOutput) =>
      runShell(this.session.workspace, command, { ...limits, env, onOutput }),
    );
    const written = takeStatusFile(this.run.worktree.root, node);
    const updates = {
      [`${node.id}.stdout`]: tail(stdout),
      [`${node.id}.stderr`]: tail(stderr),
      [`${node.id}.exit_code`]: String(code ?? ''),
      'tool.output': tail(stdout),
      ...written?.updates,
    };
    const choices = choicesOf(node);
    const label = findVerdict(stdout, choices) ?? findVerdict(failure ? 'FAIL' : 'PASS', choices);
    // 126 and 127 are the shell's own: the command never ran, so it answered nothing.
    if (failure && (timedOut || code === null || code === 126 || code === 127)) return { ...broken(failure), updates };
    if (failure)
      return { status: 'fail', label: findVerdict('FAIL', choices), reason: failure, fromCommand: true, updates };
    return { ...(written ?? (label ? outcomeOfChoice(node, label) : { status: 'success' })), updates };
  }

  private async runAgent(node: PipelineNode, variables: Variables, progress: Progress): Promise<Outcome> {
    const { run, pipeline, session } = this;
    const choices = choicesOf(node);
    const mustChange = pipeline.attributes.get('require_changes') === 'true' && choices.length === 0;
    const goals = [expand(pipeline.attributes.get('goal') ?? '', variables), run.options.variables.goal];
    const again = this.interrupted === node.id || progress.retries > 0;
    const steered = choices.length === 0 && this.takeGuidance();
    const guidance = run.stored('guidance');
    const { reply, error } = await runAgentTurn(run, session, this.meter, {
      id: node.id,
      node,
      continues: steered && run.stored('conversation')?.node === node.id,
      prompt: (waited) =>
        brief({ node, variables, goals, guidance, progress, choices, mustChange, again: again || waited }),
    });
    const written = takeStatusFile(run.worktree.root, node);
    if (error) return broken(error);

    if (choices.length === 0 || !this.reply) this.reply = tail(reply, MAX_REPLY);
    const updates = { [`${node.id}.result`]: tail(reply), ...written?.updates };
    const outcome = written ?? outcomeOfReply(node, reply);
    return { ...(await this.account(node, outcome, tail(reply), mustChange)), updates };
  }

  /** What the user said on resuming goes to the steps that are left, where there are any, and needs no round. */
  private takeGuidance(): boolean {
    const { run } = this;
    const round = run.stored('round');
    if (!round || round.before) return false;
    run.store('guidance', [run.stored('guidance'), round.prompt].filter(Boolean).join('\n\n'));
    run.store('round', undefined);
    return true;
  }

  /** Notes a step for the pull request. One that was to change something, and silently did not, has failed. */
  private async account(node: PipelineNode, given: Outcome, said: string, mustChange: boolean): Promise<Outcome> {
    const { run } = this;
    const others = (run.stored('steps') ?? []).filter((step) => step.node !== node.id);
    const tree = mustChange ? await treeOf(run.worktree, this.session.workspace) : undefined;
    const before = tree && (others.at(-1)?.tree ?? (await run.git(['rev-parse', `${run.task.baseCommit}^{tree}`])));
    const idle = mustChange && succeeded(given) && tree === before;
    const silent = idle && !findVerdict(said, [UNCHANGED]);
    const outcome = silent ? { status: 'fail', reason: `it changed nothing${lastWords(said)}` } : given;
    const status = outcome.status === 'fail' ? 'failed' : idle ? 'unchanged' : 'done';
    run.store('steps', [...others, { node: node.id, label: redact(node.label), status, said, tree }]);
    return outcome;
  }
}

function outcomeOfReply(node: PipelineNode, reply: string): Outcome {
  const choices = choicesOf(node);
  const verdict = findVerdict(reply, choices.length > 0 ? choices : PASS_OR_FAIL);
  if (!verdict)
    return choices.length > 0 ? broken(`it gave no verdict (${choices.join(' or ')})`) : { status: 'success' };
  const outcome = outcomeOfChoice(node, verdict);
  return choices.length === 0 && outcome.status === 'fail'
    ? { ...outcome, reason: `it gave up${lastWords(reply)}` }
    : outcome;
}
