import type { Driver } from '../agents/drivers/driver.ts';
import type { HookState } from '../agents/events.ts';
import { guarded } from '../platform/notices.ts';
import { gaveUp } from './after-verdict.ts';
import type { Parts } from './parts.ts';
import type { Places } from './places.ts';
import { offerRevert } from './plan-breach.ts';
import type { RoamingResult } from './roaming-turn.ts';
import { runRoamingTurn } from './roaming-turn.ts';
import type { TurnHandle, TurnRequest, TurnResult } from './turn.ts';

/** What a caller says of a turn. The rest is the session's. */
export type TurnOrder = Pick<TurnRequest, 'prompt' | 'gated' | 'conversation' | 'policy' | 'task'> & {
  readonly signal?: AbortSignal;
};

export interface TurnsOptions {
  /** Aborts when the session ends. */
  readonly closing: AbortSignal;
  /** Brings git's status up to date for the model. */
  readStatus(): Promise<unknown>;
  /** A turn has begun, or is over. */
  onBusy(busy: boolean): void;
}

/** Runs a session's turns one after another, and sees to what one leaves for the next. It alone knows if one is running. */
export class Turns {
  current?: { readonly turn: TurnHandle; readonly driver: Driver };
  /** Resolves when the latest turn is over. */
  idle: Promise<unknown> = Promise.resolve();
  private hooks?: HookState;
  /** Where the agent could not fix what is outstanding. That is a lesson, unless the user accepts it first. */
  private unresolved?: Parts;
  /** Withdraws the offer to revert what the last turn changed in plan mode. */
  private offer?: AbortController;

  constructor(
    private readonly places: Places,
    private readonly options: TurnsOptions,
  ) {}

  /** Starts a turn. `current` is set when this returns. */
  run(order: TurnOrder, drive: (turn: TurnHandle) => Driver): Promise<TurnResult> {
    if (this.current) throw new Error('A turn is already running.');
    const { closing, readStatus, onBusy } = this.options;
    this.places.followRename();
    this.offer?.abort();
    const recordedUnresolved = this.recordUnresolved();
    const request: TurnRequest = {
      ...order,
      signal: AbortSignal.any([closing, ...(order.signal ? [order.signal] : [])]),
      hooks: () => this.hooks,
      beforeBriefing: () => Promise.all([recordedUnresolved, readStatus()]),
    };
    const running = runRoamingTurn(this.places, request, (turn) => {
      this.current = { turn, driver: drive(turn) };
      onBusy(true);
      return this.current.driver;
    });
    const result = running.finally(() => {
      this.current = undefined;
      this.places.followRename();
      onBusy(false);
    });
    this.idle = result.then((ended) => order.policy.attended && this.followUp(ended)).catch(() => {});
    return result;
  }

  setHooks(state: HookState): void {
    this.hooks = state;
    if (state !== 'connected') this.current?.turn.hooksLost();
  }

  /** Waits for the turn that is running, which its driver must have ended. */
  async finish(): Promise<void> {
    await this.idle;
    await this.recordUnresolved();
  }

  private followUp({ held, breach, place }: RoamingResult): void {
    this.unresolved = gaveUp(held) ? place : undefined;
    if (!breach) return;
    const offer = new AbortController();
    this.offer = offer;
    void guarded(place.emit, 'guardrails', () => offerRevert(place, breach, offer.signal));
  }

  private async recordUnresolved(): Promise<void> {
    if (!this.unresolved) return;
    const { emit, learning, verification } = this.unresolved;
    this.unresolved = undefined;
    await guarded(emit, 'memory', () => learning.recordUnresolved(verification.outstanding));
  }
}
