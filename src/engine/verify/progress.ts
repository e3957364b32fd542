import { StringDecoder } from 'node:string_decoder';
import type { Check } from '../languages/check.ts';
import { redact } from '../platform/redact.ts';
import { clip, endOf, plainText } from '../platform/text.ts';
import type { CheckResult } from './types.ts';

/** One check of a verification that is under way. */
export interface CheckProgress {
  readonly name: string;
  /** `comparing`: it has failures, and they are being told from old and flaky ones. */
  readonly state: 'waiting' | 'running' | 'comparing' | CheckResult['status'];
  /** It runs only for the files that changed. */
  readonly related: boolean;
  /** Some of its failures are new. */
  readonly blamed: boolean;
  readonly elapsedMs: number;
  /** The last lines that it has printed, while it runs. */
  readonly output: readonly string[];
}

interface Row extends Omit<CheckProgress, 'output'> {
  readonly since?: number;
  readonly tail: string;
  readonly decoder: StringDecoder;
}

/** Often enough to look live, and seldom enough that a talkative check costs no more than a quiet one. */
const REPORT_MS = 250;
const TAIL_LENGTH = 8000;
const SHOWN_LINES = 6;
const LINE_LENGTH = 300;

/** Only whole lines are shown, since half a secret could not be recognised. */
function lastLines(tail: string): string[] {
  const whole = tail.slice(tail.length < TAIL_LENGTH - 1 ? 0 : tail.indexOf('\n') + 1, tail.lastIndexOf('\n') + 1);
  const lines = redact(plainText(whole)).split('\n');
  return lines
    .filter((line) => line.trim())
    .slice(-SHOWN_LINES)
    .map((line) => clip(line.replaceAll('\t', '  '), LINE_LENGTH));
}

/** Follows the checks of one verification, and reports them all at a steady pace. */
export class Progress {
  private readonly rows = new Map<Check, Row>();
  private readonly timer?: NodeJS.Timeout;

  constructor(
    checks: readonly Check[],
    private readonly report?: (checks: readonly CheckProgress[]) => void,
  ) {
    for (const check of checks) {
      const decoder = new StringDecoder();
      const { name } = check;
      this.rows.set(check, { name, state: 'waiting', related: false, blamed: false, elapsedMs: 0, tail: '', decoder });
    }
    if (report) this.timer = setInterval(() => this.flush(), REPORT_MS);
    this.flush();
  }

  started(check: Check, related: boolean): void {
    this.change(check, ({ since = performance.now() }) => ({ state: 'running', related, since }));
  }

  printed(check: Check, chunk: Buffer): void {
    this.change(check, ({ tail, decoder }) => ({ tail: endOf(tail + decoder.write(chunk), TAIL_LENGTH) }));
  }

  comparing(check: Check): void {
    this.change(check, () => ({ state: 'comparing' }));
  }

  ended({ check, status, durationMs }: CheckResult, blamed: boolean): void {
    this.change(check, () => ({ state: status, blamed, elapsedMs: durationMs, since: undefined, tail: '' }));
  }

  dispose(): void {
    clearInterval(this.timer);
  }

  private change(check: Check, changes: (row: Row) => Partial<Row>): void {
    const row = this.rows.get(check);
    if (row && this.report) this.rows.set(check, { ...row, ...changes(row) });
  }

  private flush(): void {
    this.report?.(
      [...this.rows.values()].map(({ since, tail, decoder: _, ...row }) => ({
        ...row,
        elapsedMs: since === undefined ? row.elapsedMs : performance.now() - since,
        output: lastLines(tail),
      })),
    );
  }
}
