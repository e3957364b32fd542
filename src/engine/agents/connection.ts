import { FolderKeeper } from '../platform/folder-keeper.ts';
import type { AgentAdapter, HookLink, LaunchContext } from './adapter.ts';
import { HOOK_FILES } from './adapter.ts';
import type { AgentHost, HostedCommands } from './host.ts';
import { overlayHost } from './host.ts';
import { profileOf } from './known.ts';
import { findAdapter } from './registry.ts';
import { routedModel } from './routing.ts';
import { rulesFor } from './screen/rules.ts';
import type { AgentKeyboard, ScreenSample, Submission } from './screen/source.ts';
import { ScreenSource } from './screen/source.ts';

/** The terminal that the agent runs in. */
export interface AgentTerminal extends AgentKeyboard {
  /** Whether its screen should be sampled as it changes. */
  setSampling(on: boolean): void;
  /** Whether each Enter of the user's should wait for `enterHeld`. */
  setHolding(on: boolean): void;
}

export interface ConnectionRequest {
  readonly launch: LaunchContext;
  readonly agentName?: string;
  readonly terminal: AgentTerminal;
  readonly commands?: HostedCommands;
}

/** Joins an agent that runs in a terminal to a session, through its hooks and its screen. */
export class AgentConnection {
  private link?: HookLink;
  private keeper?: FolderKeeper;
  private sampling = true;
  private holding = false;

  private constructor(
    private readonly request: ConnectionRequest,
    private readonly adapter: AgentAdapter | undefined,
    private readonly screen: ScreenSource,
  ) {}

  /** Starts to follow the screen. Hooks are served from `listen` on. */
  static async open(
    host: AgentHost & { readonly busy: boolean },
    request: ConnectionRequest,
  ): Promise<AgentConnection> {
    const { launch, agentName, terminal } = request;
    const { settings } = launch.workspace;
    const hooked = settings.agent_hooks || agentName === 'demo';
    const adapter = hooked ? await findAdapter(launch.command, agentName) : undefined;
    const reach = adapter?.complete ? 'complete' : adapter ? 'partial' : 'none';
    const screen = new ScreenSource(host, rulesFor(settings, launch.command, agentName), reach, terminal);
    if (!adapter) host.report({ type: 'hooks', state: 'absent' });
    return new AgentConnection(request, adapter, screen);
  }

  /** If this throws, the screen stands in for the hooks. */
  async listen(): Promise<void> {
    const { launch, commands } = this.request;
    const { adapter } = this;
    const { hookHost } = this.screen;
    if (adapter) {
      const link = await adapter.listen(launch, overlayHost(hookHost, { commands }));
      this.link = link;
      this.keeper = new FolderKeeper(launch.runtimeDir, HOOK_FILES, {
        mend: () => adapter.launch(launch).then(link.mend),
        lost: () => hookHost.report({ type: 'hooks', state: 'lost' }),
      });
    }
    this.adjust();
  }

  get hooked(): boolean {
    return this.screen.hooks !== 'absent';
  }

  /** The user's Enter is being held. True if it sends a prompt, whose turn has now started. */
  enterHeld(): Promise<boolean> {
    return this.screen.held();
  }

  typed(keys: readonly string[]): void {
    this.keeper?.check();
    this.screen.typed(keys);
    this.adjust();
  }

  sampled(screen: ScreenSample): void {
    this.screen.sampled(screen);
    this.adjust();
  }

  /** Gives the agent what `compose` makes of the user's draft. False if that is nothing. */
  async send(compose: (draft: string) => Promise<string | undefined>): Promise<boolean> {
    if (!(await this.screen.takesText())) {
      throw new Error('The agent is not at its prompt. Answer or close its dialog, then send again.');
    }
    const text = await compose(await this.screen.draft());
    if (text && !this.link?.send(text)) await this.screen.send(text);
    return Boolean(text);
  }

  submit(text: string, userHasTyped: () => boolean): Promise<Submission> {
    return this.screen.submit(text, userHasTyped, profileOf(this.request.agentName)?.resuming?.loading);
  }

  /** An agent that can switch models is started on its build model, so leaving plan mode goes back to that. */
  route(planning: boolean): void {
    const { launch, agentName } = this.request;
    const model = routedModel(launch.workspace.settings, agentName, 'plan');
    if (model) this.link?.route?.(planning ? model : undefined);
  }

  /** Samples and held keys cost the main thread time, so it is asked for them only while they are of use. */
  adjust(): void {
    const { watching, holdsEnter } = this.screen;
    const { terminal } = this.request;
    if (watching !== this.sampling) terminal.setSampling(watching);
    if (holdsEnter !== this.holding) terminal.setHolding(holdsEnter);
    this.sampling = watching;
    this.holding = holdsEnter;
  }

  async dispose(): Promise<void> {
    this.screen.dispose();
    await this.keeper?.dispose();
    await this.link?.dispose();
  }
}
