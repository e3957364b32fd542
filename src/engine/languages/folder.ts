import { type Dirent, readdirSync } from 'node:fs';
import { delimiter, join, posix } from 'node:path';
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
    const { root, programFolders } = this.survey;
    const parts = this.directory.split('/').filter(Boolean);
    const upwards = [...parts.map((_part, at) => join(root, ...parts.slice(0, parts.length - at))), root];
    const own = upwards.flatMap((each) => programFolders.map((programs) => join(each, programs)));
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
