import { setTimeout as delay } from 'node:timers/promises';
import { Review } from '../../../engine/review/review.ts';
import { loadSyntax } from '../../../engine/review/syntax.ts';
import { Actions } from './actions.ts';
import { Host, type Surface } from './host.ts';
import { Reader } from './reader.ts';
import { notesOf, type Target } from './target.ts';

/** As many as usually fill a window. */
const FIRST_FILES = 2;
/** The first screen waits no longer than this for them. */
const PATIENCE_MS = 150;

/** One range from the moment that it is opened until it is closed. */
export class OpenReview {
  readonly reader: Reader;
  readonly actions: Actions;
  private closing?: Promise<void>;

  private constructor(
    readonly host: Host,
    readonly review: Review,
  ) {
    this.reader = new Reader(review);
    this.actions = new Actions(host, this.reader);
  }

  /** Resolves once the first files can be shown. */
  static async of(target: Target, surface: Surface): Promise<OpenReview> {
    const host = new Host(target, surface);
    try {
      const open = new OpenReview(host, await Review.open(host.store, notesOf(target), target.range, loadSyntax));
      await open.readFirst();
      return open;
    } catch (error) {
      await host.dispose();
      throw error;
    }
  }

  dispose(): Promise<void> {
    this.reader.dispose();
    this.closing ??= this.review.dispose().finally(() => this.host.dispose());
    return this.closing;
  }

  private async readFirst(): Promise<void> {
    const { review, reader } = this;
    const first = review.files.filter((file) => reader.pages.isWaiting(file)).slice(0, FIRST_FILES);
    const reads = first.map(({ bytePath }) => review.load(bytePath));
    await Promise.race([Promise.all(reads), delay(PATIENCE_MS, undefined, { ref: false })]);
    void review.count();
  }
}
