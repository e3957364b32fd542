import type { Check } from '../languages/check.ts';
import { findChecksOrNone } from './detect.ts';
import { readLast } from './last.ts';
import type { ChangeSet } from './ledger.ts';
import { follow } from './ledger.ts';
import type { VerifyResult } from './order.ts';
import { isToolRecord } from './paths.ts';
import { TASK_START } from './surroundings.ts';
import type { Failure, Verdict } from './types.ts';
import type { Verification } from './verification.ts';

/** What a task is judged against. Plain data: keep it with the task, and hand it back after a resume. */
export interface TaskStart {
  readonly tree: string;
  readonly checks: readonly Check[];
}

/** A turn's files after a round. */
export interface Round {
  /** The turn's start, with the changes that were not the agent's. */
  readonly base: { readonly tree: string };
  readonly after: { readonly tree: string };
  readonly changes: readonly { readonly path: string; readonly author: string }[];
}

export interface RoundRequest {
  /** Absent without checkpoints. */
  readonly round?: Round;
  /** If not, the changes are only noted, and are checked with a later turn's. */
  readonly checkNow: boolean;
  readonly signal: AbortSignal;
  /** Whether these failures would go straight back to the agent. If so, the whole suite can wait. */
  goBack(introduced: readonly Failure[]): Promise<boolean>;
}

/**
 * A state is known by its tree. Where only the packages differ, this gives the start a tree of its own, with a file
 * that is a tool's record and so calls for no check.
 */
const PACKAGES_MARK = new Map([['installed-packages.log', '']]);

export const FROM_EARLIER = 'the failures are from an earlier turn';

/** The checks of one turn. They are noted at its start, so that they still count if the agent changes them. */
export class TurnChecks {
  readonly checks: readonly Check[];
  /** Changes of earlier turns that were never checked. */
  private readonly inherited?: ChangeSet & { readonly due: boolean };
  private span?: ChangeSet;

  /** With `task`, the turn is judged against the task's start, with every check in full. */
  constructor(
    private readonly verification: Verification,
    private readonly turnId: string,
    private readonly task?: TaskStart,
  ) {
    this.checks = task?.checks ?? verification.detect();
    this.inherited = task ? undefined : verification.ledger.unchecked;
    verification.agentRuns.reset(this.checks);
  }

  /** Keeps the packages and build output that the turn starts with. The agent must change nothing until then. */
  async noteStart(): Promise<void> {
    const { verification, task, checks, turnId } = this;
    if (!task && verification.enabled && checks.length > 0) await verification.noteStart(turnId);
  }

  /** Has the formatters rewrite what changed since `base`. */
  async format(base: string, signal: AbortSignal): Promise<void> {
    const { checks, verification } = this;
    const defined = findChecksOrNone(verification.workspace);
    const added = defined.filter(({ name }) => !checks.some((check) => check.name === name));
    await verification.format([...checks, ...added], base, signal);
  }

  /** Whether the agent changed nothing, and no check is due from before. */
  async isIdle({ base, after, changes }: Round): Promise<boolean> {
    const changed =
      base.tree !== after.tree && changes.some(({ author, path }) => author !== 'user' && !isToolRecord(path));
    return !changed && !this.task && !this.inherited?.due && !(await this.verification.packagesChanged(this.turnId));
  }

  /** The verdict on a round, or `undefined` if it calls for none. */
  async check({ round, checkNow, signal, goBack }: RoundRequest, idle: boolean): Promise<VerifyResult | undefined> {
    const { verification, task, checks } = this;
    const enabled = verification.enabled || task !== undefined;
    const wanted = checkNow && enabled;
    if (!round) {
      const note = 'not checked, since there are no checkpoints to compare; verify runs the checks now';
      return wanted && checks.length > 0 ? verification.declare('unknown', '', note) : undefined;
    }
    if (verification.late.runsOn(round.after.tree)) return undefined;
    if (idle) {
      if (!wanted || verification.failures.length + verification.review.length === 0) return undefined;
      // What is outstanding is checked again only if the user may have fixed it since.
      const { tree } = round.after;
      if (readLast(verification.workspace).verdict?.tree === tree) {
        return verification.failures.length > 0
          ? verification.declare('failed', tree, FROM_EARLIER)
          : verification.declare('review', tree, 'it waits from an earlier turn');
      }
    }
    const span = await this.spanOf(round);
    this.span = span;
    verification.ledger.setUnchecked({ ...span, due: enabled }, this.inherited?.id);
    return wanted
      ? verification.runForTurn({ checks: this.checks, span, by: task ? 'task' : 'turn', signal, goBack })
      : undefined;
  }

  /** The verdict on the files as they are in mid-turn, waiting for every suite. The checks run only if that is due. */
  async checkBeforePush(round: Round | undefined, signal: AbortSignal): Promise<Verdict | undefined> {
    const { verification, task, checks } = this;
    if (!round) return undefined;
    const last = readLast(verification.workspace).verdict;
    if (last?.tree === round.after.tree && !last.strict) return last;
    if ((await this.isIdle(round)) && !this.inherited && verification.failures.length === 0) return undefined;
    const span = await this.spanOf(round);
    return (await verification.run({ checks, span, by: task ? 'task' : 'turn', signal })).verdict;
  }

  /** Whether all that fails is tests which the turn itself added. */
  async onlyNewTests(introduced: readonly Failure[]): Promise<boolean> {
    return this.span !== undefined && this.verification.onlyNewTests(this.span, introduced);
  }

  private async spanOf({ base, after }: Round): Promise<ChangeSet> {
    const { task, turnId, inherited } = this;
    // Changes so old that their checkpoint is gone can no longer be told from the user's.
    const earlier = inherited && (await follow(this.verification.trees, inherited, base.tree).catch(() => undefined));
    const from = task?.tree ?? earlier?.base ?? base.tree;
    const id = task?.tree ?? earlier?.id ?? turnId;
    const onlyPackages = from === after.tree && (await this.verification.packagesChanged(task ? TASK_START : id));
    return {
      id,
      turnId,
      base: onlyPackages ? await this.verification.trees.withFiles(from, PACKAGES_MARK) : from,
      tree: after.tree,
    };
  }
}
