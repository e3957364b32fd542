import { type Dirent, existsSync, readdirSync } from 'node:fs';
import { delimiter, join, posix, resolve } from 'node:path';
import stripJsonComments from 'strip-json-comments';
import { readText } from '../platform/files.ts';
import { parseJson } from '../platform/json.ts';
import type { Env } from '../platform/process.ts';
import { findProgram } from '../platform/programs.ts';
import { folderOf } from '../platform/real-path.ts';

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
/** Several times the largest monorepos' workflows and scripts. Scripts that call each other over and over pass it at once. */
export const MAX_DECLARED = 5_000_000;
/** What even the shortest command costs to follow, in characters. */
const LEAST_COST = 100;

const newDocuments = (): Map<string, unknown> => new Map();
const newTally = (): { characters: number; last: string } => ({ characters: 0, last: 'the project' });

function entriesOf({ root, directory }: Folder): Dirent[] {
  try {
    return readdirSync(join(root, directory), { withFileTypes: true });
  } catch {
    return [];
  }
}

/** A directory of the project, as detection sees it. */
export class Folder {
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
    return this.directory ? [this, ...this.at(folderOf(this.directory)).upwards()] : [this];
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

  /** The text of a file that declares checks, which counts towards the limit on those. */
  readDeclared(name: string): string {
    const text = this.read(name);
    if (text) this.count(text, posix.join(this.directory, name));
    return text.replace(/\r\n?/g, '\n');
  }

  /** Counts a file or a command that is about to be parsed, and throws once the survey has had too much of them. */
  count(text: string, origin: string): void {
    const tally = this.at('').once(newTally);
    tally.characters += Math.max(text.length, LEAST_COST);
    tally.last = origin || tally.last;
    if (tally.characters > MAX_DECLARED) throw new Error('over 5 MB of workflows and commands');
  }

  /** What was counted last, and so is most likely the cause of an error. */
  get lastCounted(): string {
    return this.at('').once(newTally).last;
  }

  /** Comments are allowed. Empty if the file is missing or half written: the tool that reads it will say so. */
  json<T extends object>(name: string): Partial<T> {
    const parsed = this.once(newDocuments);
    if (!parsed.has(name)) parsed.set(name, parseJson(stripJsonComments(this.read(name), { trailingCommas: true })));
    return parsed.get(name) ?? {};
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
    return this.once(entriesOf);
  }
}
