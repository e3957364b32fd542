import { join } from 'node:path';
import { SetupError } from '../../platform/errors.ts';
import { isLocked } from '../../platform/lock.ts';
import { isFull, type Sqlite, type Value } from '../../platform/sqlite.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { type FactoryPaths, placesOf } from '../places.ts';
import type { Documents } from './documents.ts';
import { isActive, type Repo, type Task, type TaskState, type Transition } from './records.ts';
import { openSchema } from './schema.ts';

/** A task as it is shown: one whose process died in an active state is `interrupted`. One that is done may be `watching` its pull request. */
export type TaskView = Task & { readonly status: TaskState | 'interrupted' | 'watching' };

export interface TaskFilter {
  readonly repo?: string;
  readonly schedule?: string;
  /** Leaves out those that are done, failed or cancelled. */
  readonly unfinished?: boolean;
  readonly limit?: number;
}

type NewTask = Pick<Task, 'id' | 'repo' | 'label' | 'branch' | 'baseBranch' | 'worktree' | 'schedule'>;
type Fields = Readonly<Record<string, Value>>;

/** The repositories and tasks of one Reckoner home. Any number of processes may have it open. */
export class Database {
  readonly places: FactoryPaths;
  private readonly sql: Sqlite;

  constructor(workspace: Workspace) {
    const places = placesOf(workspace);
    this.sql = openSchema(places.database);
    this.places = { ...places, database: this.sql.path };
  }

  repos(): Repo[] {
    return this.sql.all('SELECT * FROM repos ORDER BY name');
  }

  findRepo(name: string): Repo | undefined {
    return this.sql.all<Repo>('SELECT * FROM repos WHERE name = ?', name)[0];
  }

  repo(name: string): Repo {
    const repo = this.findRepo(name);
    if (repo) return repo;
    throw new SetupError(`No repository is named "${name}". See reckoner list, or register it: reckoner add URL`);
  }

  addRepo(repo: Repo): void {
    this.insert('repos', { ...repo });
  }

  updateRepo(name: string, changes: Partial<Repo>): void {
    this.update('repos', 'name', name, changes);
  }

  removeRepo(name: string): void {
    this.sql.run('DELETE FROM repos WHERE name = ?', name);
  }

  /** Newest first. */
  tasks({ repo, schedule, unfinished, limit = -1 }: TaskFilter = {}): TaskView[] {
    const query = `SELECT * FROM tasks WHERE repo = coalesce(?, repo) AND schedule IS coalesce(?, schedule)
                   ${unfinished ? "AND state NOT IN ('done', 'failed', 'cancelled')" : ''} ORDER BY createdAt DESC LIMIT ?`;
    return this.sql.many<Task>('tasks', query, repo ?? null, schedule ?? null, limit).map((task) => this.view(task));
  }

  /** By its id, or the start of it, with or without `reck-`. */
  task(id: string): TaskView {
    const wanted = `reck-${id.toLowerCase().replace(/^reck-/, '')}`;
    const [task, other] = this.sql.all<Task>(
      'SELECT * FROM tasks WHERE id >= ? AND id < ? LIMIT 2',
      wanted,
      `${wanted}~`,
    );
    if (!task) throw new SetupError(`There is no task "${id}". See reckoner status --all.`);
    if (other) throw new SetupError(`Several tasks start with "${id}". Give more of the id.`);
    return this.view(task);
  }

  /** By its whole id, without a look at its process. */
  record(id: string): Task {
    return this.sql.all<Task>('SELECT * FROM tasks WHERE id = ?', id)[0] as Task;
  }

  addTask(task: NewTask, documents: Partial<Documents>): void {
    const now = Date.now();
    this.sql.transaction(() => {
      this.insert('tasks', { ...task, state: 'pending', stage: 'pending', createdAt: now, updatedAt: now });
      this.insert('transitions', { task: task.id, from: null, to: 'pending', at: now, detail: '' });
      for (const name of Object.keys(documents) as (keyof Documents)[]) this.store(task.id, name, documents[name]);
    });
  }

  updateTask(id: string, changes: Partial<Omit<Task, 'state'>>): void {
    this.update('tasks', 'id', id, { ...changes, updatedAt: Date.now() });
  }

  /** Moves a task on, and records when and why. The caller holds the task's lock. */
  transition(id: string, to: TaskState, detail: string, changes: Partial<Task> = {}): Transition {
    return this.sql.transaction(() => {
      const from = this.record(id).state;
      const transition = { from, to, at: Date.now(), detail };
      const stage = isActive(to) && { stage: to };
      this.update('tasks', 'id', id, { ...stage, ...changes, state: to, updatedAt: transition.at });
      this.insert('transitions', { task: id, ...transition });
      return transition;
    });
  }

  /** Oldest first. */
  transitions(id: string): Transition[] {
    return this.sql.all('SELECT "from", "to", at, detail FROM transitions WHERE task = ? ORDER BY rowid', id);
  }

  /** Keeps a piece of JSON with a task. `undefined` removes it. */
  store<Name extends keyof Documents>(id: string, name: Name, value: Documents[Name] | undefined): void {
    if (value === undefined) this.sql.run('DELETE FROM documents WHERE task = ? AND name = ?', id, name);
    else this.sql.run('REPLACE INTO documents VALUES (?, ?, ?)', id, name, JSON.stringify(value));
  }

  stored<Name extends keyof Documents>(id: string, name: Name): Documents[Name] | undefined {
    const [row] = this.sql.all<{ json: string }>('SELECT json FROM documents WHERE task = ? AND name = ?', id, name);
    return row && JSON.parse(row.json);
  }

  /** The step that a living task is at, or what it waits for. */
  doing({ id, status }: TaskView): string | undefined {
    return isActive(status) || status === 'watching' ? this.stored(id, 'doing') : undefined;
  }

  /** The lock that a task's process holds for as long as it lives. */
  taskLock(id: string): string {
    return join(this.places.locks, id);
  }

  /** The lock of the process that watches a task's pull request. */
  watchLock(id: string): string {
    return join(this.places.locks, `${id}-watch`);
  }

  /** The living task that has been queued longest. */
  firstInQueue(): string | undefined {
    const query = `SELECT task FROM documents JOIN tasks ON id = task
                   WHERE state = 'pending' AND name = 'queued' ORDER BY CAST(json AS INTEGER), task`;
    return this.sql.all<{ task: string }>(query).find(({ task }) => isLocked(this.taskLock(task)))?.task;
  }

  /** What SQLite finds wrong with the file, if anything. */
  damage(): string | undefined {
    const result = this.sql.all<{ quick_check: string }>('PRAGMA quick_check(1)')[0]?.quick_check;
    return result === 'ok' ? undefined : result;
  }

  dispose(): void {
    this.sql.dispose();
  }

  private view(task: Task): TaskView {
    if (task.state === 'done' && task.prUrl && isLocked(this.watchLock(task.id)))
      return { ...task, status: 'watching' };
    if (!isActive(task.state) || isLocked(this.taskLock(task.id))) return { ...task, status: task.state };
    // It may have ended between the read and the look at its lock.
    const now = this.record(task.id);
    return { ...now, status: isActive(now.state) ? 'interrupted' : now.state };
  }

  private insert(table: string, fields: Fields): void {
    const names = Object.keys(fields);
    const query = `INSERT INTO ${table} (${names.map((name) => `"${name}"`)}) VALUES (${names.map(() => '?')})`;
    this.sql.run(query, ...Object.values(fields));
  }

  private update(table: string, key: string, id: string, fields: Partial<Fields>): void {
    const given = Object.entries(fields).filter((entry): entry is [string, Value] => entry[1] !== undefined);
    const query = `UPDATE ${table} SET ${given.map(([name]) => `${name} = ?`)} WHERE ${key} = ?`;
    this.sql.run(query, ...given.map(([, value]) => value), id);
  }
}

/** Lends an open database to `work`. */
export async function withDatabase<T>(workspace: Workspace, work: (database: Database) => T | Promise<T>): Promise<T> {
  const database = new Database(workspace);
  try {
    return await work(database);
  } catch (error) {
    if (error instanceof SetupError || !isFull(error)) throw error;
    throw new SetupError(`The disk that holds ${database.places.database} is full. Free some space, and try again.`);
  } finally {
    database.dispose();
  }
}
