import { isDeepStrictEqual } from 'node:util';
import type { ToolCall, Usage } from '../events.ts';
import type { AgentHost } from '../host.ts';
import { describeCall, UNREADABLE_CALL } from '../tool-calls.ts';
import { toolOutput } from '../tool-output.ts';
import { BackgroundCommands } from './background.ts';
import { ContextQueue } from './context-queue.ts';
import type { Dialect, HookInput } from './dialect.ts';
import { OpenCalls } from './open-calls.ts';
import type { Rewriting } from './rewriting.ts';
import { TodoTracker } from './steps.ts';
import { latestIn } from './transcript.ts';

/** A context that falls below this share of its last size was compacted. */
const COMPACTED_SHARE = 0.7;

/** Turns each hook's input into calls on the host, and the host's answers into the hook's output. */
export class HookTranslator {
  private readonly steps = new TodoTracker();
  private readonly calls = new OpenCalls();
  /** The shell commands of this turn that hold a patch, by call. */
  private readonly carriers = new Map<string, string>();
  private readonly unsaid = new ContextQueue();
  /** The latest prompt, and how many of its hooks have yet to call. */
  private prompted?: { readonly input: HookInput; readonly briefed: Promise<void>; awaited: number };
  private refusedStops = 0;
  private readonly background: BackgroundCommands;
  private folder?: string;
  private stable = '';
  /** The session and the stable text that the model has had. These agents keep it in the conversation. */
  private told = '';
  private contextTokens = 0;

  constructor(
    private readonly dialect: Dialect,
    private readonly host: AgentHost,
    private readonly rewriting?: Rewriting,
  ) {
    this.background = new BackgroundCommands(dialect.background);
  }

  async answer(input: HookInput): Promise<object> {
    const { host } = this;
    const moment = this.dialect.events[input.hook_event_name];
    if (moment === 'session' || moment === 'after-tool' || moment === 'stop') void this.readTranscript(input);
    if (input.usage) this.usage(input.usage);
    if (input.cwd && !input.agent_id && input.cwd !== this.folder) {
      this.folder = input.cwd;
      host.report({ type: 'folder', path: input.cwd });
    }
    if (moment === 'before-tool' || moment === 'stop') {
      const waking = await this.background.wakingInTranscript(input);
      if (waking) await this.brief(input, waking);
    }
    switch (moment) {
      case 'prompt':
        return this.prompt(input);
      case 'before-tool':
      case 'permission':
        return this.beforeTool(input, moment).catch(() =>
          moment === 'permission' ? {} : this.dialect.veto(UNREADABLE_CALL),
        );
      case 'after-tool':
      case 'tool-failed':
        return this.afterTool(input, moment === 'tool-failed' || Boolean(input.tool_response?.error));
      case 'stop':
        return this.stop(input);
      case 'error':
      case 'interrupt':
        if (!input.agent_id)
          void host.turnEnd({ outcome: moment === 'error' ? 'error' : 'aborted', canContinue: false });
        return {};
      case 'compacting':
      case 'compacted':
        if (!input.agent_id) this.compaction(moment === 'compacting');
        return {};
      default:
        return {};
    }
  }

  usage(usage: Usage): void {
    const { contextTokens = this.contextTokens } = usage;
    if (this.dialect.compactsSilently && contextTokens < this.contextTokens * COMPACTED_SHARE) this.compaction(false);
    this.contextTokens = contextTokens;
    this.host.report({ type: 'usage', usage });
  }

  private compaction(active: boolean): void {
    if (!active) this.told = '';
    this.host.report({ type: 'compaction', active });
  }

  private async prompt(input: HookInput): Promise<object> {
    if (input.agent_id) return {};
    if (!this.prompted?.awaited || !isDeepStrictEqual(this.prompted.input, input)) {
      const text = (input.prompt ?? '').replace(/<\/?pasted_content[^>]*>/g, '').trim();
      const briefed = this.brief(input, this.background.wakingIn(text) ?? text);
      this.prompted = { input, briefed, awaited: this.dialect.promptHooks ?? 1 };
    }
    this.prompted.awaited--;
    await this.prompted.briefed;
    return this.contextAnswer(input, this.unsaid.take(this.dialect.contextLimits?.prompt));
  }

  private async brief(input: HookInput, prompt: string): Promise<void> {
    this.calls.clear();
    this.carriers.clear();
    if (input.model) this.usage({ model: input.model });
    const { stable, relevant } = await this.host.turnStart({ prompt, gated: true, conversation: input.session_id });
    this.stable = stable;
    this.enqueue(input, relevant);
  }

  private async stop(input: HookInput): Promise<object> {
    const { maxRefusedStops = Number.POSITIVE_INFINITY, readReply } = this.dialect;
    const { transcript_path: path } = input;
    const reply =
      readReply && path
        ? await latestIn(path, /message/, readReply).catch(() => undefined)
        : (input.last_assistant_message ?? input.prompt_response);
    this.refusedStops = input.stop_hook_active ? this.refusedStops + 1 : 0;
    const canContinue = this.refusedStops < maxRefusedStops;
    const { feedback } = await this.host.turnEnd({ outcome: 'completed', reply, canContinue });
    return feedback ? { decision: 'block', reason: feedback } : {};
  }

  private async beforeTool(input: HookInput, moment: 'before-tool' | 'permission'): Promise<object> {
    const { approval, rewrite } = this.dialect;
    const own = this.ownTool(input);
    const { tool_name: name = '', tool_input: given = {} } = input;
    const canRewrite = async (): Promise<boolean> => Boolean(rewrite && (await this.rewriting?.(name, given)));
    const { veto, command } = moment === 'before-tool' ? await this.host.toolStart(this.callOf(input), canRewrite) : {};
    if (veto) {
      this.calls.end(input);
      return this.dialect.veto(veto);
    }
    if (command && rewrite) return rewrite(this.calls.rewrite(input, command));
    // What reaches the web is for the agent's own permissions to decide.
    return own && own.kind !== 'fetch' && approval?.at === moment ? approval.answer : {};
  }

  private async afterTool(input: HookInput, failed: boolean): Promise<object> {
    const steps = failed || input.agent_id ? undefined : this.steps.read(input);
    if (steps) this.host.report({ type: 'steps', steps });
    const cleanOutput = failed ? undefined : this.dialect.cleanOutput?.(input);
    const { tool_response: response } = input;
    const output = toolOutput(input.error ?? response?.llmContent ?? response?.stdout ?? response);
    // Gemini CLI gives a command's exit code only in its text.
    const exited = typeof response?.llmContent === 'string' && /^Exit Code: [1-9]/m.test(output ?? '');
    const contexts = [];
    const call = this.calls.end(input);
    this.background.toolEnded(call, output);
    for (const id of [call, ...this.carrierOf(input)]) {
      contexts.push((await this.host.toolEnd({ id, failed: failed || exited, cleanOutput, output })).context);
    }
    const context = contexts.filter(Boolean).join('\n\n');
    if (input.agent_id) return this.contextAnswer(input, context);
    this.enqueue(input, context);
    return this.contextAnswer(input, this.unsaid.take(this.dialect.contextLimits?.tool));
  }

  /** Codex runs a patch in a shell command as a call of its own, and never reports the end of that command. */
  private carrierOf({ tool_name: name, tool_input: given }: HookInput): string[] {
    const patch = name === 'apply_patch' && typeof given?.command === 'string' && given.command.trim();
    const [id] = (patch && [...this.carriers].find(([, command]) => command.includes(patch))) || [];
    return id && this.carriers.delete(id) ? [id] : [];
  }

  private enqueue({ session_id }: HookInput, text: string): void {
    const telling = `${session_id}\n${this.stable}`;
    if (telling !== this.told) this.unsaid.add(this.stable);
    this.told = telling;
    this.unsaid.add(text);
  }

  private contextAnswer({ hook_event_name: hookEventName }: HookInput, additionalContext: string): object {
    if (!additionalContext) return {};
    return this.dialect.context?.(additionalContext) ?? { hookSpecificOutput: { hookEventName, additionalContext } };
  }

  private ownTool({ tool_name: called }: HookInput): { name: string; kind?: ToolCall['kind'] } | undefined {
    const { toolPrefix } = this.dialect;
    return called?.startsWith(toolPrefix)
      ? this.host.tools?.list().find(({ name }) => toolPrefix + name === called)
      : undefined;
  }

  private callOf(input: HookInput): ToolCall {
    const { tool_name: name = '', tool_input: given = {} } = input;
    const id = this.calls.start(input);
    const own = this.ownTool(input);
    const call = describeCall(id, own?.name ?? name, given, input.cwd, own && (own.kind ?? 'other'));
    if (name !== 'apply_patch' && call.command?.includes('apply_patch')) this.carriers.set(id, call.command);
    return call;
  }

  private async readTranscript({ transcript_path: path, agent_id }: HookInput): Promise<void> {
    // There is no transcript before the first reply, and the gauge can wait for the next hook.
    const usage = path && !agent_id && (await latestIn(path, /token/i, this.dialect.readUsage).catch(() => undefined));
    if (usage) this.usage(usage);
  }
}
