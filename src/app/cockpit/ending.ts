import type { AgentPty } from '../../engine/terminal/agent-pty.ts';
import { recordFile } from '../sessions/records.ts';
import type { PanelStart } from './protocol.ts';

/** How long the agent has to exit when asked. */
const AGENT_GRACE_MS = 2000;

/** `signal` is also how a shutdown arrives. `idle` is after a day with nothing to do, and `restart` for a hand-over. */
type Reason = 'quit' | 'signal' | 'idle' | 'restart';

/** Ends the agent when something asks for that, and remembers what did. */
export class Ending {
  /** Absent if the agent exits by itself. */
  reason?: Reason;

  constructor(private readonly agent: AgentPty) {
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGQUIT', 'SIGHUP']) process.on(signal, () => this.begin('signal'));
  }

  begin(reason: Reason): void {
    this.reason ??= reason;
    this.agent.kill('SIGHUP');
    setTimeout(() => this.agent.kill('SIGKILL'), AGENT_GRACE_MS).unref();
  }

  /** Ends what the agent has left running. */
  sweep(): void {
    this.agent.kill(this.reason ? 'SIGKILL' : 'SIGHUP');
  }

  /** Whether the session stays on the list, as stopped. Its worktree is removed if it does not. */
  async staysListed(watched: boolean, start: PanelStart): Promise<boolean> {
    const { listedIn, id, workspace } = start.request;
    const resumable = this.isResumable(watched, start);
    if (this.reason === 'restart') return resumable;
    process.chdir('/');
    const { retire } = await import('../sessions/retire.ts');
    const record = recordFile(listedIn, id).read() ?? start.record;
    return retire(workspace.home, record, workspace.env, resumable).catch(() => true);
  }

  /** Unless the user ended it or saw it end. */
  private isResumable(watched: boolean, { request }: PanelStart): boolean {
    if (request.ephemeral || this.reason === 'quit') return false;
    if (this.reason !== 'signal') return this.reason !== undefined || !watched;
    return Boolean(recordFile(request.listedIn, request.id).read()?.prompts.length);
  }
}
