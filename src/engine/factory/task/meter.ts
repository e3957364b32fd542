import { count, dollars } from '../../platform/text.ts';
import type { Session } from '../../session/session.ts';
import type { TaskRun } from './task-run.ts';

function budgetUsedUp({ options }: TaskRun, spent: number): string {
  return `The budget of ${dollars(options.maxBudgetUsd)} is used up (${dollars(spent)} spent). Resume with a higher --max-budget-usd.`;
}

/** Why no step may start after `steps` of them, if that is so. */
export function whyExhausted(run: TaskRun, steps: number): string | undefined {
  const { maxSteps, maxBudgetUsd } = run.options;
  if (steps >= maxSteps) return `The limit of ${count(maxSteps, 'step')} is reached. Resume with a higher --max-steps.`;
  const spent = run.task.costUsd ?? 0;
  return spent < maxBudgetUsd ? undefined : budgetUsedUp(run, spent);
}

/** Adds up what the agent reports having spent, in the task's record, so that no stop can reset it. */
export class Meter {
  private spent: number;
  /** What had been spent when the running agent was launched. Its reports count from there. */
  private atLaunch = 0;
  private onSpend?: () => void;

  constructor(
    private readonly run: TaskRun,
    session: Session,
  ) {
    this.spent = run.task.costUsd ?? 0;
    session.on((event) => {
      if (event.type === 'agent') this.atLaunch = this.spent;
      if (event.type !== 'usage' || event.usage.costUsd === undefined) return;
      this.spent = Math.max(this.spent, this.atLaunch + event.usage.costUsd);
      this.onSpend?.();
      run.observer.emit({ type: 'cost', costUsd: this.spent });
      try {
        run.update({ costUsd: this.spent });
      } catch {
        // A full disk is reported by the next write that the task waits for.
      }
    });
  }

  /** Runs `work` with a signal that also aborts when the task passes its budget, or `work` passes `limitUsd`. */
  async within<T>(limitUsd: number | undefined, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const [overspent, before] = [new AbortController(), this.spent];
    this.onSpend = () => {
      if (this.spent > this.run.options.maxBudgetUsd) overspent.abort(new Error(budgetUsedUp(this.run, this.spent)));
      else if (limitUsd !== undefined && this.spent - before > limitUsd) {
        overspent.abort(new StepOverBudget(`it passed its own budget of ${dollars(limitUsd)}`));
      }
    };
    try {
      return await work(AbortSignal.any([this.run.signal, overspent.signal]));
    } finally {
      this.onSpend = undefined;
    }
  }
}

/** Fails one step, where the pipeline may have another way to go. */
export class StepOverBudget extends Error {}
