import { type Dirent, existsSync, readdirSync } from 'node:fs';
import { delimiter, join, posix, resolve } from 'node:path';
import stripJsonComments from 'strip-json-comments';
import { readText } from '../platform/files.ts';
import { parseJson } from '../platform/json.ts';
import type { Env } from '../platform/process.ts';
import { findProgram } from '../platform/programs.ts';

/** What holds for every folder of a project. */
export interface Survey {
  readonly root: string;
  readonly env: Env;
  /** Names of folders that are never entered, such as dependencies and build output. */
  readonly skipped: RegExp;
  /** Where a project installs programs of its own. */
  readonly programFolders: readonly string[];
  readonly known: Map<object, Map<string, unknown>>;
}

const MAX_DIRECTORIES = 3000;

/** A directory of the project, as detection sees it. */
export class Folder {
  private entries?: Dirent[];

  constructor(
    private readonly survey: Survey,
    /** Relative to the root. */
    readonly directory = '',
  ) {}

  get root(): string {
    return this.survey.root;
  }

  /** Another folder of the same project. */
  at(directory: string): Folder {
    return new Folder(this.survey, directory);
  }

  /** The folder at a path from this one. `undefined` if there is none, or it lies outside the project. */
  resolve(path: string): Folder | undefined {
    const directory = posix.join(this.directory || '.', path).replace(/^\.\/?$|\/$/, '');
    if (posix.isAbsolute(path) || /^\.\.(?:\/|$)/.test(directory)) return undefined;
    if (directory === this.directory) return this;
    return this.exists(path) ? this.at(directory) : undefined;
  }

  /** This folder, then each one above it as far as the root. */
  upwards(): Folder[] {
    return this.directory ? [this, ...this.at(posix.dirname(this.directory).replace(/^\.$/, '')).upwards()] : [this];
  }

  get programFolders(): readonly string[] {
    return this.survey.programFolders;
  }

  exists(path: string): boolean {
    return existsSync(resolve(this.root, this.directory, path));
  }

  /** What `work` gave for this folder the first time that it was asked during this survey. */
  once<T>(work: (folder: Folder) => T): T {
    const results = this.survey.known.get(work) ?? new Map<string, unknown>();
    this.survey.known.set(work, results);
    if (!results.has(this.directory)) results.set(this.directory, work(this));
    return results.get(this.directory) as T;
  }

  get names(): string[] {
    return this.list().map(({ name }) => name);
  }

  has(pattern: RegExp): boolean {
    return this.list().some(({ name }) => pattern.test(name));
  }

  /** Empty if there is no such file. */
  read(name: string): string {
    try {
      return readText(join(this.root, this.directory, name)) ?? '';
    } catch {
      return '';
    }
  }

  /** Comments are allowed. Empty if the file is missing or half written: the tool that reads it will say so. */
  json<T extends object>(name: string): Partial<T> {
    return parseJson(stripJsonComments(this.read(name), { trailingCommas: true })) ?? {};
  }

  installed(program: string): boolean {
    return findProgram(program, { PATH: this.searchPath() }) !== undefined;
  }

  /** Installed by the project itself, not just somewhere on PATH. */
  owns(program: string): boolean {
    return findProgram(program, { PATH: this.searchPath({}) }) !== undefined;
  }

  /** PATH for a check: the project's own programs, from here up to the root, then the user's. */
  searchPath(env = this.survey.env): string {
    const own = this.upwards().flatMap(({ directory }) =>
      this.programFolders.map((programs) => join(this.root, directory, programs)),
    );
    return [...own, env.PATH].filter(Boolean).join(delimiter);
  }

  /** The directories beneath this one, nearest first. */
  below(depth: number, enters: (directory: string) => boolean = () => true): Folder[] {
    const found: Folder[] = [];
    let level: Folder[] = [this];
    for (let left = depth; left > 0 && found.length < MAX_DIRECTORIES; left--) {
      level = level.flatMap((folder) => folder.children()).filter(({ directory }) => enters(directory));
      level = level.slice(0, MAX_DIRECTORIES - found.length);
      found.push(...level);
    }
    return found;
  }

  private children(): Folder[] {
    return this.list()
      .filter((entry) => entry.isDirectory() && !this.survey.skipped.test(entry.name))
      .map(({ name }) => this.at(posix.join(this.directory, name)));
  }

  private list(): Dirent[] {
    try {
      this.entries ??= readdirSync(join(this.root, this.directory), { withFileTypes: true });
    } catch {
      this.entries = [];
    }
    return this.entries;
  }
}
