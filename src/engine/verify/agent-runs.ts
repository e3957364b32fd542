import { join, resolve } from 'node:path';
import type { Check } from '../languages/check.ts';
import { openFolder } from '../languages/registry.ts';
import { findProgram } from '../platform/programs.ts';
import { realPath } from '../platform/real-path.ts';
import { shellWords } from '../platform/shell-words.ts';
import type { Workspace } from '../platform/workspace.ts';
import type { VerifyTools } from './baseline.ts';
import type { ConcurrentEdits } from './concurrent-edits.ts';
import { findChecksOrNone } from './detect.ts';
import { shortfallOf } from './evidence.ts';
import { keyOf } from './key.ts';
import { stateOf } from './surroundings.ts';
import type { CheckResult } from './types.ts';

/** A tool call of the agent's that may write. */
export interface AgentCall {
  readonly id: string;
  readonly command?: string;
  readonly cwd?: string;
}

interface Watched {
  readonly id: string;
  readonly checks: readonly Check[];
  readonly tree: string;
  readonly since: number;
}

/** The words of a line that is one plain command, perhaps after a `cd`, so that its exit status is that command's. */
function plainCommand(line: string, cwd: string): { words: string[]; directory: string } | undefined {
  const [, place, rest = ''] = /^\s*(?:(cd [^&]+)&&)?\s*(.*?)(?:\s+2>&1)?\s*$/s.exec(line) ?? [];
  const target = place ? shellWords(place.trim())?.[1] : '.';
  const words = shellWords(rest);
  return words && target ? { words, directory: resolve(cwd, target) } : undefined;
}

/** Whether this call runs all of the check, in its directory, with its programs and variables. */
function runs({ command = '', cwd }: AgentCall, check: Check, { project, env }: Workspace): boolean {
  const typed = cwd && plainCommand(command, cwd);
  if (!typed || check.lenient || check.prints) return false;
  const { directory = '', declaredAs = [], prepare = [] } = check;
  if (realPath(typed.directory) !== realPath(join(project.root, directory))) return false;
  if (Object.entries(check.env ?? {}).some(([name, value]) => env[name] !== value)) return false;
  const forms = prepare.length > 0 ? declaredAs : [...declaredAs, check.command];
  if (!forms.some((form) => shellWords(form)?.join('\0') === typed.words.join('\0'))) return false;
  // A check finds the project's own programs first, and the agent's shell may not.
  const [program = ''] = typed.words;
  const PATH = openFolder(project.root, env, directory).searchPath();
  return program.includes('/') || findProgram(program, env) === findProgram(program, { ...env, PATH });
}

/** The checks that the agent has itself seen pass, so that they need not run again on the same files. */
export class AgentRuns {
  /** The checks of the turn under way. */
  private checks: readonly Check[] = [];
  /** The calls that may be writing now. */
  private readonly open = new Set<string>();
  private watched?: Watched;
  private readonly passed = new Map<string, { readonly state: string; readonly result: CheckResult }>();

  constructor(
    private readonly parts: VerifyTools,
    private readonly concurrentEdits: ConcurrentEdits,
  ) {}

  /** A turn begins, and no call of the last one is running. */
  reset(checks: readonly Check[]): void {
    this.checks = checks;
    this.open.clear();
    this.watched = undefined;
    this.passed.clear();
  }

  /** The call must not run before this resolves. */
  async started(call: AgentCall): Promise<void> {
    const { runner, trees } = this.parts;
    this.open.add(call.id);
    this.watched = undefined;
    if (!this.checks.some((check) => runs(call, check, runner.workspace))) return;
    // The agent may have changed what the command does.
    const checks = findChecksOrNone(runner.workspace).filter((check) => runs(call, check, runner.workspace));
    const tree = await trees.current();
    if (this.open.size === 1) this.watched = { id: call.id, checks, tree, since: performance.now() };
  }

  /** `output` is given only if the agent vouches that the command ran to its end and exited with 0. */
  async ended(id: string, output?: string): Promise<void> {
    const { watched } = this;
    const { runner, surroundings } = this.parts;
    this.open.delete(id);
    if (watched?.id !== id || output === undefined) return;
    const durationMs = Math.round(performance.now() - watched.since);
    const { now, still } = await this.concurrentEdits.since(watched.tree);
    if (!still) return;
    const state = stateOf(now, await surroundings.now());
    const suites = watched.checks.filter(({ kind }) => kind === 'test');
    for (const check of watched.checks) {
      const result = { ...(await runner.read({ ...check, flags: undefined }, output)), durationMs };
      // An exit code does not show that any test ran, and one count does not speak for two suites.
      const counted = check.kind !== 'test' || ((result.ran || !check.flags) && suites.length === 1);
      if (!counted || result.status !== 'passed' || shortfallOf(result)) continue;
      this.passed.set(keyOf(check), { state, result: { ...result, passed: undefined, reused: true } });
    }
  }

  async resultOf(check: Check, tree: string): Promise<CheckResult | undefined> {
    const known = this.passed.get(keyOf(check));
    return known && known.state === stateOf(tree, await this.parts.surroundings.now())
      ? { ...known.result, check }
      : undefined;
  }
}
