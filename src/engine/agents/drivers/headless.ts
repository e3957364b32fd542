import { rm } from 'node:fs/promises';
import { FolderKeeper } from '../../platform/folder-keeper.ts';
import type { Argv } from '../../platform/process.ts';
import { requireProgram } from '../../platform/programs.ts';
import { atDeath } from '../../platform/tether.ts';
import type { Workspace } from '../../platform/workspace.ts';
import type { AgentAdapter, HookLink, Launch, LaunchContext } from '../adapter.ts';
import { HOOK_FILES } from '../adapter.ts';
import { withModel } from '../command-line.ts';
import type { AgentEvent } from '../events.ts';
import type { AgentHost, TurnContext } from '../host.ts';
import { plainLaunch } from '../plain-launch.ts';
import { createRuntimeDir, findAdapter } from '../registry.ts';
import { backInWorktree, withoutResuming } from '../resume.ts';
import type { ModelRole } from '../routing.ts';
import { routeCommand } from '../routing.ts';
import type { AgentReply, RunOptions } from '../run-once.ts';
import { runLaunch } from '../run-once.ts';
import type { Driver, RoundEnd, RunningTurn } from './driver.ts';

/** A conversation that the agent keeps among its own. One without an id has yet to begin. */
export interface Conversation {
  readonly id?: string;
  /** Of an agent that reports the cost of the whole conversation, and not that of a run. */
  readonly costUsd?: number;
}

export interface HeadlessRequest extends RunOptions {
  readonly command: Argv;
  /** Overrides recognition of the agent. */
  readonly agentName?: string;
  readonly prompt: string;
  /** Overrides both the command's own choice and `[routing]`. */
  readonly model?: string;
  /** Picks the model from `[routing]`. The session's mode unless given. */
  readonly role?: ModelRole;
  /** Lets the agent edit and run commands without its own prompts. Reckoner's gate still judges every call. */
  readonly unattended?: boolean;
  /** The turn is part of this conversation, which the output then names. */
  readonly conversation?: Conversation;
}

/** What the agent's runs came to. */
export interface HeadlessOutput extends AgentReply {
  /** Tools that the agent's own permissions refused, there being nobody to ask. */
  readonly refused?: readonly string[];
  readonly conversation?: Conversation;
}

/** An agent that is known to be there, with its model chosen. */
export interface HeadlessAgent {
  readonly command: Argv;
  readonly adapter?: AgentAdapter;
}

export async function findHeadlessAgent(
  { env, settings }: Workspace,
  { command, agentName, model }: Pick<HeadlessRequest, 'command' | 'agentName' | 'model'>,
  role: ModelRole,
): Promise<HeadlessAgent> {
  requireProgram(command, env);
  const adapter = await findAdapter(command, agentName);
  if (!adapter?.readOutput) return { command, adapter };
  return { command: withModel(routeCommand(command, settings, adapter.name, role), model), adapter };
}

/** Drives an agent without a screen: it runs once for the prompt, and again for each fix round. */
export class HeadlessDriver implements Driver {
  readonly userIsTyping = false;
  output: HeadlessOutput = { reply: '' };
  /** What kept a run from ending by itself, such as the user's Ctrl+C. */
  failure?: { readonly error: unknown };
  private readonly context: LaunchContext;
  private readonly keepRuntimeDir: () => void;
  private turn?: RunningTurn;
  private briefing?: TurnContext;
  private link?: HookLink;
  private hooked = false;
  /** The tool of each call that Reckoner vetoed in this round. */
  private vetoed: string[] = [];
  private conversation?: string;
  private firstFolder?: string;
  private earlierRoundsUsd = 0;

  constructor(
    workspace: Workspace,
    private readonly agent: HeadlessAgent,
    private readonly request: HeadlessRequest,
    private readonly session: Pick<AgentHost, 'report' | 'tools'>,
  ) {
    this.context = { command: agent.command, workspace, runtimeDir: createRuntimeDir() };
    this.conversation = request.conversation?.id;
    this.keepRuntimeDir = atDeath(['rm', '-rf', '--', this.context.runtimeDir]);
  }

  /** Call it before `next`. */
  attach(turn: RunningTurn): this {
    this.turn = turn;
    return this;
  }

  async next(feedback?: string): Promise<RoundEnd> {
    try {
      await this.run(feedback);
      const { reply, error } = this.output;
      return { outcome: error ? 'error' : 'completed', reply, canContinue: true };
    } catch (error) {
      this.failure = { error };
      return { outcome: 'aborted', canContinue: false };
    }
  }

  async dispose(): Promise<void> {
    await this.link?.dispose();
    await rm(this.context.runtimeDir, { recursive: true, force: true });
    this.keepRuntimeDir();
  }

  private async run(feedback: string | undefined): Promise<void> {
    const { request } = this;
    const { adapter } = this.agent;
    const { workspace } = this.context;
    // The user may have named a conversation, such as the last. Once its id is known, that takes over.
    const unnamed = withoutResuming(this.agent.command, adapter?.name);
    const given = this.conversation ? unnamed : this.agent.command;
    const { command, cwd } = backInWorktree(given, adapter?.name, workspace.cwd, this.firstFolder);
    const context = { ...this.context, command, workspace: { ...workspace, cwd } };
    // An agent with no conversation to go on with needs the task along with the failures, and with no earlier ones.
    const whole = [request.prompt, feedback].filter(Boolean).join('\n\n');
    const prompt = this.conversation && feedback ? feedback : whole;
    const { stable, relevant } = this.briefing ?? (await this.connect(whole));

    const access = request.unattended ? 'unattended' : 'own';
    const lasting = request.conversation !== undefined || unnamed.length < this.agent.command.length;
    const prepare = async (): Promise<Launch | undefined> => {
      const written = await adapter?.headless(context, { prompt, access, session: this.conversation, lasting });
      await this.link?.mend();
      return written;
    };
    const launch = (await prepare()) ?? plainLaunch(context, [stable, relevant, whole].filter(Boolean).join('\n\n'));
    let lapsed = false;
    const keeper = new FolderKeeper(context.runtimeDir, HOOK_FILES, { mend: prepare, lost: () => (lapsed = true) });
    this.hooked = false;
    this.vetoed = [];
    const running = runLaunch(context.workspace, launch, adapter, request, (usd) => this.spend(usd));
    const run = await running.finally(() => keeper.dispose());
    this.conversation = run.session ?? this.conversation;
    const earlierUsd = this.earlierRoundsUsd + (request.conversation?.costUsd ?? 0);
    if (run.sessionCostUsd !== undefined) this.spend(run.sessionCostUsd - earlierUsd);
    const { costUsd, refused } = this.output;
    this.earlierRoundsUsd = costUsd ?? 0;

    const advice = 'so nothing guarded it. Remove any flag that turns them off.';
    const unhooked = adapter && !this.hooked ? `${adapter.name} ran without Reckoner's hooks, ${advice}` : undefined;
    const lost = lapsed
      ? `${context.runtimeDir} was deleted, and with it the hooks. Check what the agent did.`
      : undefined;
    const conversation = lasting ? { id: this.conversation, costUsd: run.sessionCostUsd } : undefined;
    const error = run.error ?? lost ?? unhooked;
    this.output = { reply: run.reply, costUsd, error, refused: this.ownRefusals(run.refused) ?? refused, conversation };
  }

  private async connect(prompt: string): Promise<TurnContext> {
    const { turn } = this;
    if (!turn) throw new Error('The driver has no turn.');
    const briefing = await turn.brief(prompt, this.agent.adapter !== undefined);
    this.briefing = briefing;
    this.link = await this.agent.adapter?.listen(this.context, this.hostFor(turn, briefing));
    await turn.checkpointed;
    return briefing;
  }

  /** The tools that were refused more often than Reckoner vetoed them. */
  private ownRefusals(refused: readonly string[] = []): string[] | undefined {
    const times = (tools: readonly string[], name: string): number => tools.filter((tool) => tool === name).length;
    const own = [...new Set(refused)].filter((name) => times(refused, name) > times(this.vetoed, name));
    return own.length > 0 ? own : undefined;
  }

  /** Takes this round's cost so far. Both output and hooks tell it, and only hooks count a subagent's. */
  private spend(roundUsd: number): void {
    const costUsd = Math.max(this.output.costUsd ?? 0, this.earlierRoundsUsd + roundUsd);
    this.output = { ...this.output, costUsd };
    this.session.report({ type: 'usage', usage: { costUsd } });
  }

  /** The agent's hooks neither start nor end the turn here, and its process ends with each round. */
  private hostFor(turn: RunningTurn, briefing: TurnContext): AgentHost {
    let unsaid = briefing.relevant;
    return {
      async turnStart() {
        const relevant = unsaid;
        unsaid = '';
        return { stable: briefing.stable, relevant };
      },
      toolStart: async (call, canRewrite) => {
        const answer = await turn.toolStart(call, canRewrite);
        if (answer.veto) this.vetoed.push(call.name);
        return answer;
      },
      toolEnd: (end) => turn.toolEnd(end),
      turnEnd: async () => ({}),
      interrupt() {},
      report: (event) => this.hear(event),
      tools: this.session.tools,
    };
  }

  private hear(event: AgentEvent): void {
    if (event.type === 'hooks' && (event.state === 'lost' || this.hooked)) return;
    if (event.type === 'hooks') this.hooked = true;
    if (event.type === 'folder') this.firstFolder ??= event.path;
    if (event.type === 'usage') {
      const { costUsd, ...usage } = event.usage;
      if (costUsd) this.spend(costUsd);
      this.session.report({ type: 'usage', usage });
    } else this.session.report(event);
  }
}
