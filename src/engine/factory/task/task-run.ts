import { join } from 'node:path';
import type { Git } from '../../platform/git.ts';
import { LineGatherer } from '../../platform/line-gatherer.ts';
import type { ProcessOptions } from '../../platform/process.ts';
import { redact } from '../../platform/redact.ts';
import { clip, oneLine } from '../../platform/text.ts';
import type { Workspace } from '../../platform/workspace.ts';
import type { Forge } from '../forge/gh.ts';
import { bareGit } from '../repos/git.ts';
import { usersConfig } from '../repos/own-clone.ts';
import { Worktree } from '../repos/worktree.ts';
import type { Database } from '../state/database.ts';
import type { Documents } from '../state/documents.ts';
import { TaskLog } from '../state/log.ts';
import type { Repo, Task, TaskOptions, TaskState } from '../state/records.ts';
import type { TaskEvent, TaskObserver } from './events.ts';

const MAX_DETAIL = 2000;

export interface Ending {
  readonly state: 'done' | 'waiting' | 'failed' | 'cancelled';
  readonly detail: string;
}

/** One process's work on a task: its record, its logs and its worktree. The process holds the task's lock. */
export class TaskRun {
  readonly repo: Repo;
  readonly log: TaskLog;
  readonly worktree: Worktree;
  readonly signal: AbortSignal;
  /** On the bare clone. */
  readonly git: Git;
  /** The remote of the bare clone that has the base branch, and that repository for gh. */
  readonly baseRemote: string;
  readonly forge: Forge;
  private doing?: string;
  private readonly warned = new Set<string>();
  private config?: Promise<ReadonlyMap<string, string>>;

  /** `host` is where the user typed the command. */
  constructor(
    readonly database: Database,
    readonly id: string,
    readonly options: TaskOptions,
    readonly host: Workspace,
    readonly observer: TaskObserver,
  ) {
    const { task } = this;
    this.repo = database.repo(task.repo);
    this.log = new TaskLog(database.places.logs, task);
    const path = task.worktree ?? join(database.places.worktrees, id);
    this.worktree = new Worktree(database, this.repo, path, host.env, task.branch);
    this.signal = observer.signal;
    this.git = bareGit(this.repo.path, host.env, this.signal);
    this.baseRemote = options.upstream ? 'upstream' : 'origin';
    this.forge = { url: options.upstream ?? this.repo.url, env: host.env, signal: this.signal, onWait: this.onWait };
  }

  /** As it is now. */
  get task(): Task {
    return this.database.record(this.id);
  }

  /** The user's own git settings. */
  usersConfig(): Promise<ReadonlyMap<string, string>> {
    this.config ??= usersConfig(this.repo, this.host.env);
    return this.config;
  }

  update(changes: Partial<Omit<Task, 'state'>>): void {
    this.database.updateTask(this.id, changes);
  }

  store<Name extends keyof Documents>(name: Name, value: Documents[Name] | undefined): void {
    this.database.store(this.id, name, value);
  }

  stored<Name extends keyof Documents>(name: Name): Documents[Name] | undefined {
    return this.database.stored(this.id, name);
  }

  /** A state that stops the task short keeps `why` as its error. */
  move(to: TaskState, why = '', changes: Partial<Task> = {}): void {
    const detail = clip(oneLine(redact(why)), MAX_DETAIL);
    const error = to === 'failed' || to === 'waiting' || to === 'cancelled' ? detail : null;
    const { from } = this.database.transition(this.id, to, detail, { ...changes, error });
    this.setDoing(undefined);
    this.record(
      { type: 'state', from, to, detail },
      detail ? `${to}: ${detail}` : to,
      to === 'failed' ? 'error' : 'info',
    );
  }

  beginStep(step: Omit<Extract<TaskEvent, { type: 'step-start' }>, 'type'>): void {
    const { node, label, done, total } = step;
    this.store('plan', undefined);
    this.setDoing(total > 1 ? `${Math.min(done + 1, total)}/${total} ${label}` : undefined);
    this.record({ type: 'step-start', ...step }, `step ${node}: ${label}`);
  }

  /** Keeps a line for `status` and the board, until the task moves on. */
  setDoing(text: string | undefined): void {
    if (text === undefined || text !== this.doing) this.store('doing', text && oneLine(redact(text)));
    this.doing = text;
  }

  /** Tells everyone what the task is waiting for, unless that is what they were told last. */
  announce(text: string, level: 'info' | 'warning' = 'info'): void {
    if (text === this.doing) return;
    const message = oneLine(redact(text));
    this.setDoing(text);
    this.record({ type: 'notice', level, message, waits: true }, message, level);
  }

  readonly onWait = (message: string, waited: Promise<unknown>): void => {
    const before = this.doing;
    this.announce(message, 'warning');
    waited.then(() => this.setDoing(before)).catch(() => {});
  };

  /** Said once in a run, however often it comes up. */
  notice(text: string, level: 'info' | 'warning' = 'warning'): void {
    const message = oneLine(redact(text));
    if (!this.warned.has(message)) this.record({ type: 'notice', level, message }, message, level);
    this.warned.add(message);
  }

  record(event: TaskEvent, message: string, level: 'info' | 'warning' | 'error' = 'info'): void {
    this.log.row('events', level, message, { ...event, message: undefined });
    this.observer.emit(event);
  }

  /** Lends `work` a sink that logs a process's output under the name of `node`. */
  async capturing<T>(
    node: string,
    work: (onOutput: NonNullable<ProcessOptions['onOutput']>) => Promise<T>,
  ): Promise<T> {
    const lines = new LineGatherer((raw, stream) => {
      const text = this.log.output(raw, stream, node);
      if (text) this.observer.emit({ type: 'output', text });
    });
    try {
      return await work(lines.write);
    } finally {
      lines.flush();
    }
  }
}
