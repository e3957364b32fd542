import type { TextTone } from '../../components/theme.ts';
import { messageOf } from '../../engine/platform/errors.ts';
import { Observable } from './observable.ts';
import { type State, withFault, withNotice } from './state.ts';

/** Events of the session are drawn at most this often. What a key does is drawn at once, by `publish`. */
const EVENT_FRAME_MS = 30;

/** The cockpit's state. It changes in one place, and the views follow from it. */
export class Store {
  /** The state as the views have it. */
  readonly shown: Observable<State>;
  private timer?: NodeJS.Timeout;
  /** Whether something else is about to call `publish`, which saves the thread a wake-up. */
  publishesSoon = (): boolean => false;

  constructor(public state: State) {
    this.shown = new Observable(state);
  }

  update(change: (state: State) => State): void {
    this.state = change(this.state);
    if (!this.state.attached || this.state === this.shown.value || this.publishesSoon()) return;
    this.timer ??= setTimeout(() => this.publish(), EVENT_FRAME_MS);
  }

  publish(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.shown.set(this.state);
  }

  set(fields: Partial<State>): void {
    this.update((state) => ({ ...state, ...fields }));
  }

  /** Puts a line in the footer. */
  say(text: string, tone: TextTone = 'text'): void {
    this.update((state) => withNotice(state, text, tone, Date.now()));
  }

  fault(part: string, error: unknown): void {
    this.update((state) => withFault(state, part, messageOf(error)));
  }

  /** Runs what the user asked for. If it throws, the footer says why. */
  async attempt(action: () => unknown): Promise<void> {
    try {
      await action();
    } catch (error) {
      this.say(messageOf(error), 'error');
    }
  }
}
