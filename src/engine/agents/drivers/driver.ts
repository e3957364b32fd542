import type { AgentHost, TurnContext, TurnEnd } from '../host.ts';

/** How a round of the agent's work ended. */
export interface RoundEnd extends TurnEnd {
  /** Aborts if the user moves on while the round is being checked. */
  readonly interrupted?: AbortSignal;
}

/** The agent, as a turn sees it. A hook's stop, an idle screen and a headless exit all look alike through it. */
export interface Driver {
  /**
   * Resolves when the agent next stops. The first call of a turn has no `feedback`, unless the turn began with its
   * checks. It never rejects: trouble is an outcome of `error` or `aborted`.
   */
  next(feedback?: string): Promise<RoundEnd>;
  /** Whether the user has begun a message, which feedback must not talk over. */
  readonly userIsTyping: boolean;
}

/** The turn, as a driver sees it. */
export interface RunningTurn extends Pick<AgentHost, 'toolStart' | 'toolEnd'> {
  /** Resolves once the first checkpoint is safe, or has failed. */
  readonly checkpointed: Promise<void>;
  /** What the model should be told along with this prompt. A `hooked` agent can be told more with a tool's result. */
  brief(prompt: string, hooked: boolean): Promise<TurnContext>;
}
