import { startOf } from '../../platform/text.ts';

const CONTINUED = "Reckoner's notes, continued:\n";

/** A piece that ends at a paragraph or a line fills at least this share of its limit. */
export const LEAST_FILL = 0.8;

/** What the model has yet to be told. What one hook's answer cannot hold waits for the next. */
export class ContextQueue {
  private unsaid = '';

  add(text: string | undefined): void {
    this.unsaid = [this.unsaid, text].filter(Boolean).join('\n\n');
  }

  take(limit = Number.POSITIVE_INFINITY): string {
    const { unsaid } = this;
    this.unsaid = '';
    if (unsaid.length <= limit) return unsaid;
    const most = startOf(unsaid, limit);
    const breaks = [most.lastIndexOf('\n\n'), most.lastIndexOf('\n')];
    const end = breaks.find((at) => at >= limit * LEAST_FILL) ?? most.length;
    this.unsaid = CONTINUED + unsaid.slice(end).replace(/^\n+/, '');
    return unsaid.slice(0, end);
  }
}
