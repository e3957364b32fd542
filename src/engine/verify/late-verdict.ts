/** An edit is looked for this often while a suite runs on. */
const WATCH_MS = 2000;

/** What a verification calls on, and what its turn waits for. */
export interface Detachable<T> {
  readonly signal: AbortSignal;
  /** Lets the turn end. From here on only an edit stops the work. */
  detach(): void;
  readonly detached: boolean;
  /** The result of `work`, or `undefined` as soon as it has been detached. */
  race(work: Promise<T>): Promise<T | undefined>;
}

/** Lets a slow suite run on after its turn has ended, until it finishes or the files change. */
export class LateVerdict {
  private running?: { readonly tree: string; readonly cancel: AbortController };

  /** Whether a suite is running on for this tree. */
  runsOn(tree: string): boolean {
    return this.running?.tree === tree;
  }

  cancel(): void {
    this.running?.cancel.abort();
    this.running = undefined;
  }

  /** Until it is detached, the work follows `turnSignal`. */
  open<T>(tree: string, turnSignal: AbortSignal, isEdited: () => Promise<boolean>): Detachable<T> {
    const cancel = new AbortController();
    const follow = (): void => cancel.abort(turnSignal.reason);
    turnSignal.addEventListener('abort', follow);
    if (turnSignal.aborted) follow();
    let watch: NodeJS.Timeout | undefined;
    let release: (nothing: undefined) => void = () => {};
    const released = new Promise<undefined>((resolve) => {
      release = resolve;
    });
    return {
      signal: cancel.signal,
      get detached() {
        return watch !== undefined;
      },
      detach: () => {
        turnSignal.removeEventListener('abort', follow);
        this.running = { tree, cancel };
        watch ??= setInterval(async () => (await isEdited().catch(() => false)) && cancel.abort(), WATCH_MS);
        release(undefined);
      },
      race: (work) => {
        const ended = work.finally(() => {
          turnSignal.removeEventListener('abort', follow);
          clearInterval(watch);
          if (this.running?.cancel === cancel) this.running = undefined;
        });
        return Promise.race([ended, released]);
      },
    };
  }
}
