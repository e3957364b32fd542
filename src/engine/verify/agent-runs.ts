import { join } from 'node:path';
import type { Check } from '../languages/check.ts';
import { anyLanguage } from '../languages/registry.ts';
import { readText } from '../platform/files.ts';
import type { Workspace } from '../platform/workspace.ts';
import type { VerifyTools } from './baseline.ts';
import type { ConcurrentEdits } from './concurrent-edits.ts';
import { findChecksOrNone } from './detect.ts';
import { shortfallOf, speaksFor } from './evidence.ts';
import { keyOf } from './key.ts';
import { TEST_FILE } from './paths.ts';
import { listFiles } from './select.ts';
import { stateOf } from './surroundings.ts';
import { runsCheck } from './typed-command.ts';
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

const MARKER = anyLanguage(({ tests }) => tests.marker);
const SKIP = anyLanguage(({ tests }) => tests.skip);

const runs = ({ command, cwd }: AgentCall, check: Check, workspace: Workspace): boolean =>
  command !== undefined && cwd !== undefined && runsCheck(command, cwd, check, workspace);

/** Some runners say that all is well without a count, which they would also do had every test been skipped. */
async function hasUnskippedTests(check: Check, workspace: Workspace): Promise<boolean> {
  const files = (await listFiles(workspace)).filter((path) => TEST_FILE.test(path) && speaksFor(check, path));
  return files.some((path) => {
    const lines = (readText(join(workspace.project.root, path)) ?? '').split('\n').map((line) => line.trim());
    return lines.some((line) => MARKER.test(line)) && !lines.some((line) => SKIP.test(line));
  });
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
      const tested =
        result.ran || !check.flags || (result.finished && (await hasUnskippedTests(check, runner.workspace)));
      const counted = check.kind !== 'test' || (tested && suites.length === 1);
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
