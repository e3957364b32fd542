import type { Question } from '../../engine/platform/notices.ts';
import type { SessionEvent } from '../../engine/session/events.ts';
import type { Key } from '../../engine/terminal/keys.ts';
import { Observable } from './observable.ts';

/** How long the keyboard must have been still before a key can answer. */
const ARM_MS = 600;

export interface Asking {
  /** Oldest first. The first is the one on show. */
  readonly queue: readonly { readonly id: number; readonly question: Question }[];
  /** Whether keys answer it. */
  readonly armed: boolean;
  /** While the user is busy in the cockpit, it waits out of sight. */
  readonly covered: boolean;
}

/** The session's questions, one at a time. They come unasked, so one takes no key until the user has stopped typing. */
export class QuestionQueue {
  readonly asking = new Observable<Asking>({ queue: [], armed: false, covered: false });
  private timer?: NodeJS.Timeout;

  /** The id of the question that is first in line. */
  get current(): number | undefined {
    return this.asking.value.queue[0]?.id;
  }

  hear(event: SessionEvent): void {
    if (event.type !== 'question' && event.type !== 'question-closed') return;
    const { current } = this;
    const { queue } = this.asking.value;
    this.change({ queue: event.type === 'question' ? [...queue, event] : queue.filter(({ id }) => id !== event.id) });
    if (this.current !== current) this.disarm();
  }

  /** Whether a key is for the question. Text that is no answer means that the user is still typing. */
  takes({ name, text }: Key): boolean {
    const { queue, armed } = this.asking.value;
    const answers = queue[0]?.question.choices.some(({ key }) => key === name);
    return armed && (answers || (text === undefined && name !== 'backspace'));
  }

  /** The user pressed a key that was meant for something else. */
  disarm(): void {
    const { queue, covered, armed } = this.asking.value;
    clearTimeout(this.timer);
    if (queue.length > 0 && !covered) this.timer = setTimeout(() => this.change({ armed: true }), ARM_MS);
    if (armed) this.change({ armed: false });
  }

  cover(covered: boolean): void {
    if (covered === this.asking.value.covered) return;
    this.change({ covered });
    this.disarm();
  }

  private change(fields: Partial<Asking>): void {
    this.asking.set({ ...this.asking.value, ...fields });
  }
}
