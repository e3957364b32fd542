import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { JsonFile } from '../../src/engine/platform/json-file.ts';
import { type Cost, startMeter } from './profile.ts';

/** A turn to replay: it starts at `from`, and `apply` does the agent's work. */
export interface Replay {
  readonly kind: 'sound' | 'red';
  readonly commit: string;
  readonly from: string;
  apply(): void;
}

/** Which of its commands pass on each tree of a checkout. Kept between runs, since it takes long to find out. */
export type Known = Record<string, boolean[]>;

/** How far back to look. Older commits seldom pass with the packages that are installed now. */
const MAX_COMMITS = 60;
const MAX_TRIES = 5;
const OWN_LIMIT_MS = 300_000;

// These are the benchmark's own, so that a file which Reckoner overlooks is still replayed.
const CODE = /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|rb|php|cs|[ch]|[ch]pp|cc)$/;
const NOT_THE_PRODUCT = /(?:^|\/)(?:docs?|examples?|bench\w*|fuzz)\/|config\.\w+$|(?:^|\/)(?:setup\.py|\.[^/]+)$/;
const INLINE_TESTS = /^(?=#\[cfg\(test\)\]\nmod \w+ \{)/m;
const isTest = (path: string): boolean => /(?:^|[/._-])(?:tests?|spec|tst)[/._-]|Tests?\.\w+$/.test(path);
const mayHoldTests = (path: string): boolean => path.endsWith('.rs');

/** A clean checkout with its packages installed. Its own commands, and nothing of Reckoner's, say what is right. */
export class Checkout {
  readonly head: string;
  private readonly branch: string;

  constructor(
    readonly root: string,
    /** The tests come first. */
    private readonly commands: readonly string[],
    private readonly known: JsonFile<Known>,
  ) {
    if (this.git('status', '--porcelain')) throw new Error(`${root} has changes, which a replay would discard.`);
    this.head = this.git('rev-parse', '--short', 'HEAD');
    this.branch = this.git('branch', '--show-current') || this.head;
  }

  goTo(commit: string): void {
    this.git('checkout', '-qf', '--detach', commit);
    this.git('clean', '-qfd');
  }

  dispose(): void {
    this.goTo(this.head);
    this.git('checkout', '-q', this.branch);
  }

  run(command: string): Cost & { passed: boolean; output: string } {
    const meter = startMeter();
    const options = { cwd: this.root, env: { ...process.env, CI: 'true' }, timeout: OWN_LIMIT_MS, maxBuffer: 1 << 28 };
    const { status, stdout, stderr } = spawnSync('sh', ['-c', command], options);
    return { ...meter(), passed: status === 0, output: `${stdout}\n${stderr}` };
  }

  /** What all its commands cost on the files as they are. */
  cost(): Cost {
    return this.run(this.commands.join('; '));
  }

  /** Which commands pass on a commit, after `change`, which `label` names. */
  passing(commit: string, label = '', change?: () => void): boolean[] {
    const key = JSON.stringify([this.git('rev-parse', commit), label, this.commands]);
    const known = this.known.read()?.[key];
    if (known) return known;
    this.goTo(commit);
    change?.();
    const passing = this.commands.map((command) => this.run(command).passed);
    this.known.update({}, (all) => Object.assign(all, { [key]: passing }));
    return passing;
  }

  /** Go caches by content, so a tree that has been built before would cost less than an agent's new code does. */
  makeUnseen(commit: string): void {
    for (const file of this.codeOf(commit).filter(
      (path) => path.endsWith('.go') && existsSync(join(this.root, path)),
    )) {
      appendFileSync(join(this.root, file), `\n// ${crypto.randomUUID()}\n`);
    }
  }

  /** The newest commits that change code, pass the tests before and after, and break no other command. */
  soundTurns(wanted: number): Replay[] {
    const candidates = this.history().filter((commit) => this.codeOf(commit).length > 0);
    return firstOf(candidates, wanted, (commit) => {
      const from = `${commit}^`;
      const apply = (): void => this.restore(commit, ['.']);
      const sound =
        this.passing(commit)[0] && this.passing(from)[0] && !breaks(this.passing(from), this.passing(commit));
      return sound ? { kind: 'sound', commit, from, apply } : undefined;
    });
  }

  /** The newest commits that pass, and fail once their code is taken back and their tests are kept. */
  redTurns(wanted: number): Replay[] {
    const candidates = this.history().filter(
      (commit) => this.codeOf(commit).length > 0 && this.changedBy(commit).some(isTest),
    );
    const inline = this.history().filter((commit) => this.codeOf(commit).some(mayHoldTests));
    return firstOf([...new Set([...candidates, ...inline])], wanted, (commit) => {
      if (!this.passing(commit)[0]) return undefined;
      const apply = (): void => this.takeBack(commit);
      return this.passing(commit, 'taken back', apply)[0] ? undefined : { kind: 'red', commit, from: commit, apply };
    });
  }

  /** Whether the commit's code fails the tests and settings of its parent, which is what `review` claims. */
  failsAsBefore(commit: string): boolean {
    const from = `${commit}^`;
    const after = this.passing(from, `with the code of ${commit}`, () => {
      this.restore(commit, this.codeOf(commit));
      for (const file of this.codeOf(commit)) this.splice(file, commit, from);
    });
    return breaks(this.passing(from), after);
  }

  /** Whether the commands do as well with nonsense in this file, which is what `unchecked` claims of it. */
  ignores(commit: string, file: string | undefined): boolean {
    if (!file) return false;
    const spoil = (): void => writeFileSync(join(this.root, file), '}) nonsense ({\n');
    return this.passing(commit, `with nonsense in ${file}`, spoil)[0] === true;
  }

  private takeBack(commit: string): void {
    this.restore(`${commit}^`, this.codeOf(commit));
    for (const file of this.codeOf(commit)) this.splice(file, `${commit}^`, commit);
  }

  /** Where tests stand at the end of a source file, gives it the code of one commit and the tests of another. */
  private splice(file: string, codeFrom: string, testsFrom: string): void {
    if (!mayHoldTests(file)) return;
    const [code, tests] = [codeFrom, testsFrom].map((commit) =>
      spawnSync('git', ['show', `${commit}:${file}`], { cwd: this.root, encoding: 'utf8' }).stdout.split(INLINE_TESTS),
    );
    if (code?.[1] && tests?.[1]) writeFileSync(join(this.root, file), [code[0], ...tests.slice(1)].join(''));
  }

  private restore(commit: string, paths: readonly string[]): void {
    this.git('restore', `--source=${commit}`, '--', ...paths);
  }

  private history(): string[] {
    return this.git('log', '--first-parent', '--min-parents=1', '--format=%h', `-${MAX_COMMITS}`, this.head).split(
      '\n',
    );
  }

  private changedBy(commit: string): string[] {
    return this.git('diff', '--name-only', '--no-renames', `${commit}^`, commit).split('\n');
  }

  private codeOf(commit: string): string[] {
    return this.changedBy(commit).filter((path) => CODE.test(path) && !isTest(path) && !NOT_THE_PRODUCT.test(path));
  }

  private git(...args: string[]): string {
    return execFileSync('git', args, { cwd: this.root, encoding: 'utf8', stdio: 'pipe' }).trim();
  }
}

const breaks = (before: boolean[], after: boolean[]): boolean => before.some((passed, at) => passed && !after[at]);

function firstOf(commits: readonly string[], wanted: number, make: (commit: string) => Replay | undefined): Replay[] {
  const found: Replay[] = [];
  for (const commit of commits.slice(0, wanted + MAX_TRIES)) {
    const replay = found.length < wanted && make(commit);
    if (replay) found.push(replay);
  }
  return found;
}
