import type { Check } from '../languages/check.ts';
import { borrowedState } from './borrowed.ts';
import type { ConcurrentEdits } from './concurrent-edits.ts';
import { keyOf } from './key.ts';
import { allEnded, type Builds } from './runner.ts';
import { stateOf } from './surroundings.ts';
import type { Verifier } from './verifier.ts';

/** Runs checks on the files as they are before a turn, so that its baseline is ready when it ends. */
export class WarmUp {
  private running?: { readonly cancel: AbortController; readonly ended: Promise<unknown> };
  /** The state on which each check last ran to its end, with a result or not. */
  private readonly tried = new Map<string, string>();

  constructor(
    private readonly verifier: Verifier,
    private readonly concurrentEdits: ConcurrentEdits,
  ) {}

  async start(checks: readonly Check[]): Promise<void> {
    if (this.running || checks.length === 0) return;
    const cancel = new AbortController();
    const work = this.run(checks, cancel.signal).finally(() => {
      this.running = undefined;
    });
    this.running = { cancel, ended: work.catch(() => {}) };
    await work.catch((error) => {
      if (!cancel.signal.aborted) throw error;
    });
  }

  async stop(): Promise<void> {
    this.running?.cancel.abort();
    await this.running?.ended;
  }

  private async run(checks: readonly Check[], signal: AbortSignal): Promise<void> {
    const { parts, budgetMs } = this.verifier;
    const { runner, results, trees, surroundings } = parts;
    // That there are no checkpoints is for their own part to say.
    const tree = await trees.current().catch(() => undefined);
    if (!tree) return;
    await surroundings.keep();
    const state = stateOf(tree, await surroundings.now());
    const builds: Builds = new Map();
    const wanted = checks.filter(
      (check) =>
        check.command &&
        check.kind !== 'format' &&
        !check.writes &&
        this.tried.get(keyOf(check)) !== state &&
        !results.find(check, state) &&
        !results.find(check, borrowedState(state)) &&
        (results.durationOf(check) ?? 0) <= budgetMs,
    );
    await allEnded(
      wanted.map(async (check) => {
        const result = await runner.run(check, { signal, budgetMs, builds });
        const { now, still } = await this.concurrentEdits.since(tree);
        const after = stateOf(now, await surroundings.now());
        this.tried.set(keyOf(check), still ? after : state);
        results.timed(result);
        if (still && !result.timedOut && !signal.aborted) results.keep([result], [state, after]);
      }),
    );
  }
}
