import { CheckpointStore } from '../../../engine/checkpoints/store.ts';
import { installedPath } from '../../../engine/platform/install.ts';
import { type Argv, runProcess } from '../../../engine/platform/process.ts';
import type { Workspace } from '../../../engine/platform/workspace.ts';
import type { Session } from '../../../engine/session/session.ts';
import { POLICIES } from '../../../engine/session/turn-policy.ts';
import { ask } from '../../sessions/ask.ts';
import type { SessionRecord } from '../../sessions/records.ts';
import { sessionsIn, type Target } from './target.ts';

/** The screen that a review is shown on: the cockpit's, or a terminal of its own. */
export interface Surface {
  /** The cockpit's own session, with its record. */
  readonly cockpit?: { readonly session: Session; record(): SessionRecord };
  /** Lends the terminal to a program, and resolves when that has ended. */
  lend(command: Argv): Promise<void>;
  /** Calls back whenever the files or the findings may have changed. Returns what stops that. */
  onOutdated(listener: () => void): () => void;
  /** Says something after the review has closed. */
  say(text: string): void;
}

/** Starts another round of a task, which goes on by itself. */
async function resumeWith({ cwd, env }: Workspace, task: string, prompt: string): Promise<string> {
  const command = [
    process.execPath,
    installedPath('bin/reckoner.js'),
    'resume',
    task,
    `--prompt=${prompt}`,
    '--detach',
  ] as const;
  const { code, stdout, stderr } = await runProcess(command, { cwd, env, untethered: true });
  if (code !== 0) throw new Error(`${stderr}${stdout}`.replace(/^reckoner: /, ''));
  return `${task} has another round. See reckoner logs ${task} --follow.`;
}

/** What a review works with. In the cockpit's own work tree that is its session; elsewhere it is opened here. */
export class Host {
  readonly store: CheckpointStore;
  /** The cockpit's session, if the target is in its work tree. */
  readonly live?: Session;
  private opened?: Promise<Session>;

  constructor(
    readonly target: Target,
    readonly surface: Surface,
  ) {
    const session = surface.cockpit?.session;
    this.live = session?.workspace.project.root === target.workspace.project.root ? session : undefined;
    this.store = this.live?.history.store ?? new CheckpointStore(target.workspace);
  }

  /** The session whose work it is, as it stands now. */
  get record(): SessionRecord | undefined {
    const own = this.surface.cockpit?.record();
    return own?.id === this.target.session?.id ? own : this.target.session;
  }

  /** Whether hooks tell the agent of a restore with its next prompt. With no agent, the next one may well have them. */
  get agentHearsNews(): boolean {
    if (this.live) return this.live.terminal.protections().every(({ holds }) => holds);
    const { workspace, session } = this.target;
    const running = (session ? [session] : sessionsIn(workspace)).filter(({ state }) => state !== 'stopped');
    return workspace.settings.agent_hooks && running.every(({ agentName }) => agentName !== undefined);
  }

  /** Reading needs no session, which takes time to load. Reverting, accepting and remembering do. */
  async session(): Promise<Session> {
    if (this.live) return this.live;
    this.opened ??= import('../../../engine/session/session.ts').then(
      ({ Session }) => new Session(this.target.workspace, POLICIES.run),
    );
    return this.opened;
  }

  /** Queues a prompt with the agent whose work this is. Resolves to what the user is told, and throws if there is none. */
  async send(text: string): Promise<string> {
    const { workspace, session, task } = this.target;
    if (task) return resumeWith(workspace, task, text);
    const running = session ? [session] : sessionsIn(workspace).filter(({ state }) => state !== 'stopped');
    const [only, another] = running;
    if (another) throw new Error(`Several agents work here. Choose one, as in: reckoner review ${only?.name}`);
    const reply = only && (await ask(workspace.home, only.id, { type: 'send', text }));
    if (reply) return reply.text ?? '';
    throw new Error(
      'No agent is running here, so the comments wait. reckoner review --take-comments prints them as a prompt.',
    );
  }

  async dispose(): Promise<void> {
    if (this.live) return;
    await (await this.opened)?.dispose();
    await this.store.dispose();
  }
}
