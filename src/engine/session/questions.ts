import type { Ask, Question } from '../platform/notices.ts';

export type QuestionEvent =
  | { readonly type: 'question'; readonly id: number; readonly question: Question }
  /** It was answered, dismissed or withdrawn. */
  | { readonly type: 'question-closed'; readonly id: number };

/** The questions that wait for the user. Each goes out as an event, and its answer comes back as a command. */
export class Questions {
  private readonly open = new Map<number, (key?: string) => void>();
  private lastId = 0;

  /** `closing` withdraws them all. */
  constructor(
    private readonly emit: (event: QuestionEvent) => void,
    private readonly closing: AbortSignal,
  ) {
    closing.addEventListener('abort', () => {
      for (const close of this.open.values()) close();
    });
  }

  readonly ask: Ask = (question, signal) =>
    new Promise((resolve) => {
      if (signal.aborted || this.closing.aborted) return resolve(undefined);
      const id = ++this.lastId;
      const withdraw = (): void => this.answer(id);
      signal.addEventListener('abort', withdraw);
      this.open.set(id, (key) => {
        signal.removeEventListener('abort', withdraw);
        this.open.delete(id);
        this.emit({ type: 'question-closed', id });
        resolve(key);
      });
      this.emit({ type: 'question', id, question });
    });

  /** Without a key, the question is dismissed. One that is closed already is left as it was. */
  answer(id: number, key?: string): void {
    this.open.get(id)?.(key);
  }
}
