import { type ChildProcess, spawn } from 'node:child_process';
import { codeOf, messageOf } from '../../engine/platform/errors.ts';
import type { Argv } from '../../engine/platform/process.ts';
import type { AgentPty } from '../../engine/terminal/agent-pty.ts';
import type { HostTerminal } from '../../engine/terminal/host-terminal.ts';

/** How long the agent has to exit when asked. */
const AGENT_GRACE_MS = 2000;

/** Holds the real terminal for the agent's lifetime: gives it up on a stop or to an editor, and back on any exit. */
export class TerminalOwner {
  /** Called when the terminal is ours again, and shows nothing of ours. */
  onReturn?: () => void;
  /** Whether the agent was told to exit. */
  quitting = false;
  private borrower?: { readonly child: ChildProcess; readonly done: Promise<unknown> };
  private readonly handlers: readonly (readonly [string, () => void])[] = [
    ['exit', () => this.abandon()],
    ['SIGTERM', () => this.quit()],
    ['SIGHUP', () => this.quit()],
    // While a borrower has the terminal, these come from keys that were meant for it.
    ['SIGINT', () => this.borrower || this.quit()],
    ['SIGQUIT', () => this.borrower || this.quit()],
  ];

  constructor(
    private readonly host: HostTerminal,
    private readonly agent: AgentPty,
  ) {
    for (const [event, handler] of this.handlers) process.prependListener(event as 'exit', handler);
    process.on('SIGTSTP', this.suspend);
    host.input.on('error', () => this.quit());
    host.enter();
  }

  quit(): void {
    this.quitting = true;
    this.borrower?.child.kill();
    this.agent.kill('SIGHUP');
    setTimeout(() => this.agent.kill('SIGKILL'), AGENT_GRACE_MS).unref();
  }

  /** Runs a program on the real terminal. The agent goes on unseen. */
  async lend([program, ...args]: Argv, cwd: string): Promise<{ code: number; error?: string }> {
    if (this.borrower) return { code: 1, error: 'Another program has the terminal. Close it first.' };
    this.host.leave();
    try {
      const child = spawn(program, args, { cwd, env: this.host.env, stdio: 'inherit' });
      const done = new Promise<number | null>((resolve, reject) => child.on('exit', resolve).on('error', reject));
      this.borrower = { child, done: done.catch(() => {}) };
      return { code: (await done) ?? 1 };
    } catch (error) {
      return { code: 127, error: codeOf(error) === 'ENOENT' ? `Cannot find "${program}".` : messageOf(error) };
    } finally {
      this.borrower = undefined;
      this.reclaim();
    }
  }

  /** Resolves once no other program has the terminal. An edit is not cut short because the agent has exited. */
  async alone(): Promise<void> {
    await this.borrower?.done;
  }

  /** Gives the terminal back for good, and ends what the agent left running. */
  end(words?: Uint8Array): void {
    this.host.leave(words);
    this.agent.kill(this.quitting ? 'SIGKILL' : 'SIGHUP');
    for (const [event, handler] of this.handlers) process.off(event, handler);
    process.off('SIGTSTP', this.suspend);
    // The leader key is a signal again, and must not kill the loop while it winds down.
    process.on('SIGQUIT', () => {});
  }

  private readonly suspend = (): void => {
    const ours = this.host.entered;
    this.host.leave();
    // With no listener the signal stops our whole job, and the call returns when the shell continues it.
    process.off('SIGTSTP', this.suspend);
    process.kill(0, 'SIGTSTP');
    process.on('SIGTSTP', this.suspend);
    if (ours) this.reclaim();
    this.agent.wake();
  };

  private reclaim(): void {
    this.host.enter();
    this.host.input.resume();
    this.host.measure();
    this.onReturn?.();
  }

  private abandon(): void {
    this.agent.kill('SIGKILL');
    this.host.leave();
  }
}
