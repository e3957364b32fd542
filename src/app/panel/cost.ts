/**
 * What a session has cost in all. An agent reports a running total, which starts again when the agent does, and with
 * each new conversation, as after `/clear`.
 */
export class SessionCost {
  private reported?: number;
  /** What the agent's own total leaves out. */
  private uncounted = 0;

  /** `included`: the agent has resumed a conversation, and its first total holds some or all of the `earlier` cost. */
  constructor(
    private readonly earlier: number,
    private readonly included: boolean,
  ) {}

  /** Takes the agent's latest total, and returns the session's. */
  count(total: number): number {
    if (this.reported === undefined) this.uncounted = this.included ? Math.max(0, this.earlier - total) : this.earlier;
    else if (total < this.reported) this.uncounted += this.reported;
    this.reported = total;
    return this.uncounted + total;
  }
}
