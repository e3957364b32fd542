import type { Duplex } from 'node:stream';
import type { AgentEvent } from '../agents/events.ts';
import type { HostedTools } from '../agents/host.ts';
import type { MemoryStore } from '../memory/store.ts';
import { messageOf } from '../platform/errors.ts';
import type { Emit } from '../platform/notices.ts';
import { redact } from '../platform/redact.ts';
import { plainText } from '../platform/text.ts';
import type { Workspace } from '../platform/workspace.ts';
import { listTools, readCall, type ToolListing, type ToolResult, type ToolUse } from './catalog.ts';
import type { ServedTools } from './mcp.ts';
import type { Proposals } from './notes.ts';
import { readSteps, type StepList } from './steps.ts';
import type { PageReader } from './web/fetch.ts';

/** The tools that a session offers an agent. What a tool needs is loaded when it is first called. */
export class Toolbox implements HostedTools {
  /** The latest step list: that of the `tasks` tool, or the agent's own. */
  steps: StepList = { steps: [] };
  private saved = JSON.stringify(this.steps);
  private pages?: PageReader;
  /** Maps take turns, so that the second finds the cache that the first one filled. */
  private mapping: Promise<unknown> = Promise.resolve();
  private readonly closing = new AbortController();

  /** `guardsSecrets` says whether the guardrail against reading secrets is on. */
  constructor(
    private readonly memory: MemoryStore,
    private readonly emit: Emit<Extract<AgentEvent, { type: 'steps' }>>,
    private readonly guardsSecrets: () => boolean,
    private readonly proposals?: Proposals,
  ) {}

  /** Shows the saved step list. An agent's own stays on show until the saved one changes. */
  prepare(): void {
    const list = readSteps(this.memory.workspace);
    if (JSON.stringify(list) !== this.saved) this.show(list);
  }

  dispose(): void {
    this.closing.abort(new Error('Reckoner is closing.'));
  }

  list(): ToolListing[] {
    return listTools();
  }

  /** Speaks MCP on a stream until it closes, for these tools or those that stand in for them. */
  serve(stream: Duplex, tools: ServedTools = this): void {
    import('./mcp.ts')
      .then(({ serveMcp }) => serveMcp(tools, stream, stream))
      .catch((error) => this.emit({ type: 'fault', part: 'tools', message: messageOf(error) }));
  }

  /** Never rejects. */
  async call(name: string, input: unknown, signal?: AbortSignal): Promise<ToolResult> {
    try {
      const cancel = signal ? AbortSignal.any([signal, this.closing.signal]) : this.closing.signal;
      return { text: plainText(await this.run(readCall(name, input), cancel)).toWellFormed(), failed: false };
    } catch (error) {
      return { text: redact(plainText(messageOf(error))), failed: true };
    }
  }

  private async run(use: ToolUse, signal: AbortSignal): Promise<string> {
    const { workspace } = this.memory;
    switch (use.name) {
      case 'remember':
        return (await import('./notes.ts')).remember(workspace, this.memory, use.input, this.proposals);
      case 'recall':
        return (await import('./notes.ts')).recall(workspace, this.memory, use.input);
      case 'tasks': {
        const { plan: list, text } = await (await import('./tasks.ts')).runTasks(workspace, use.input);
        if (use.input.action !== 'view' || list.steps.length > 0) this.show(list);
        return text;
      }
      case 'repo_map':
      case 'sg_search': {
        const { runInProcess } = await import('./tool-process.ts');
        const start = (): Promise<string> => runInProcess({ ...use, workspace: this.forJob() }, signal);
        if (use.name === 'sg_search') return redact(await start());
        const mapped = this.mapping.then(start, start);
        this.mapping = mapped;
        return mapped;
      }
      case 'web_fetch': {
        const [{ PageReader }, { runInProcess }] = [await import('./web/fetch.ts'), await import('./tool-process.ts')];
        this.pages ??= new PageReader(workspace.settings.tools, (page, cancel) =>
          runInProcess({ name: 'markdown', ...page }, cancel),
        );
        return this.pages.read(use.input, signal);
      }
      case 'web_search':
        return (await import('./web/search.ts')).searchWeb(workspace, use.input.query, signal);
    }
  }

  /** The workspace with the guardrails as they are now, and only the variables that lead to git and its settings. */
  private forJob(): Workspace {
    const { workspace } = this.memory;
    const { env, settings } = workspace;
    const kept = Object.entries(env).filter(([name]) => /^(PATH|HOME|XDG_\w+|GIT_CONFIG\w*)$/.test(name));
    const guardrails = { ...settings.guardrails, enabled: this.guardsSecrets() };
    return { ...workspace, env: Object.fromEntries(kept), settings: { ...settings, guardrails } };
  }

  private show(list: StepList): void {
    this.steps = list;
    this.saved = JSON.stringify(list);
    this.emit({ type: 'steps', steps: list.steps });
  }
}
