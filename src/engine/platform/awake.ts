/** A tick that comes this much too late was held up by sleep or suspension. */
const TICK_MS = 500;
const LATE_MS = 2000;

export interface AwakeClock {
  /** Milliseconds since the clock started. */
  elapsed(): number;
  stop(): void;
}

/**
 * Counts the time in which this process could run. A closed lid or Ctrl+Z stops a child too, so that time must not use
 * up its limit. `onLimit` is called once, when `limitMs` have been counted.
 */
export function startAwakeClock(limitMs = Number.POSITIVE_INFINITY, onLimit?: () => void): AwakeClock {
  let counted = 0;
  let last = performance.now();
  let timer: NodeJS.Timeout;
  function elapsed(): number {
    const now = performance.now();
    counted += now - last > LATE_MS ? TICK_MS : now - last;
    last = now;
    return counted;
  }
  function tick(): void {
    const left = limitMs - elapsed();
    if (left <= 0) onLimit?.();
    else timer = setTimeout(tick, Math.min(TICK_MS, left));
  }
  timer = setTimeout(tick, Math.min(TICK_MS, limitMs));
  return { elapsed, stop: () => clearTimeout(timer) };
}
