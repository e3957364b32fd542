import type { Dialect, HookInput } from './dialect.ts';
import { latestIn } from './transcript.ts';

/**
 * Follows the commands that an agent leaves running, whose end wakes it. What they wrote belongs to the turn that they
 * wake. The checkpoints know such a turn by its prompt, so that is worded for every agent as Claude Code words it.
 */
export class BackgroundCommands {
  /** The call that started each, by the agent's own id for it. */
  private readonly calls = new Map<string, string>();

  constructor(private readonly wording: Dialect['background']) {}

  toolEnded(call: string, output = ''): void {
    const id = this.wording?.started.exec(output)?.[1];
    if (id) this.calls.set(id, call);
  }

  /** The prompt of the turn, if `text` tells of the end of one of them. */
  wakingIn(text: string): string | undefined {
    const [, id = '', succeeded] = this.wording?.ended.exec(text) ?? [];
    const call = this.calls.get(id);
    if (!call) return undefined;
    this.calls.delete(id);
    const status = succeeded ? 'completed' : 'failed';
    return `<task-notification><tool-use-id>${call}</tool-use-id><status>${status}</status></task-notification>`;
  }

  /** The same, for an agent that calls no hook when it wakes. */
  async wakingInTranscript({ transcript_path: path }: HookInput): Promise<string | undefined> {
    if (!path || !this.wording || this.calls.size === 0) return undefined;
    return latestIn(path, this.wording.ended, (line) => this.wakingIn(JSON.stringify(line))).catch(() => undefined);
  }
}
