import type { Check } from '../languages/check.ts';
import type { ConcurrentEdits } from './concurrent-edits.ts';
import { keyOf } from './key.ts';
import { allEnded } from './runner.ts';
import type { Verifier } from './verifier.ts';

/** Runs checks on the files as they are before a turn, so that its baseline is ready when it ends. */
export class WarmUp {
  private running?: { readonly cancel: AbortController; readonly ended: Promise<unknown> };
  /** The tree on which each check last ran to its end, with a result or not. */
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
    const { runner, results, trees } = parts;
    // That there are no checkpoints is for their own part to say.
    const tree = await trees.current().catch(() => undefined);
    if (!tree) return;
    const wanted = checks.filter(
      (check) =>
        check.command &&
        check.kind !== 'format' &&
        this.tried.get(keyOf(check)) !== tree &&
        !results.find(check, tree) &&
        (results.durationOf(check) ?? 0) <= budgetMs,
    );
    await allEnded(
      wanted.map(async (check) => {
        const result = await runner.run(check, { signal, budgetMs });
        const { now, still } = await this.concurrentEdits.since(tree);
        this.tried.set(keyOf(check), still ? now : tree);
        results.timed(result);
        if (still && !result.timedOut && !signal.aborted) results.keep([result], [tree, now]);
      }),
    );
  }
}
