import { writeSync } from 'node:fs';
import { codeOf } from '../platform/errors.ts';

/** The wait before trying a full descriptor again doubles from the first of these to the second. */
const RETRY_MS = [1, 16] as const;

/** Writes to a non-blocking descriptor at once, with no thread pool between, and queues what does not fit. */
export class PtyWriter {
  private queue: Uint8Array[] = [];
  private timer?: NodeJS.Timeout;
  private wait: number = RETRY_MS[0];
  private closed = false;

  constructor(private readonly fd: number) {}

  /** The caller may reuse `data` afterwards. */
  write(data: Uint8Array): void {
    if (this.closed || data.length === 0) return;
    const written = this.queue.length > 0 ? 0 : this.attempt(data);
    if (written === data.length) return;
    this.queue.push(Buffer.from(data.subarray(written)));
    this.timer ??= setTimeout(() => this.retry(), this.wait);
  }

  close(): void {
    this.closed = true;
    this.queue = [];
    clearTimeout(this.timer);
  }

  private retry(): void {
    this.wait = Math.min(this.wait * 2, RETRY_MS[1]);
    this.timer = this.drain() ? undefined : setTimeout(() => this.retry(), this.wait);
  }

  private drain(): boolean {
    for (let data = this.queue[0]; data; data = this.queue[0]) {
      const written = this.attempt(data);
      if (written === 0) return false;
      this.wait = RETRY_MS[0];
      if (written < data.length) this.queue[0] = data.subarray(written);
      else this.queue.shift();
    }
    return true;
  }

  private attempt(data: Uint8Array): number {
    try {
      return writeSync(this.fd, data);
    } catch (error) {
      // Any other error means that the far end is gone, and its exit or hang-up is on the way.
      return codeOf(error) === 'EAGAIN' ? 0 : data.length;
    }
  }
}
