const BASIC_COLOURS = Array.from({ length: 16 }, (_, index) => `4;${index}`);

/** Alternate scroll, grapheme clusters and colour scheme reports. */
export const [WHEEL_KEYS, GRAPHEMES, SCHEME_REPORTS] = [1007, 2027, 2031];

/** Every terminal answers this, and in order, so its answer ends the others'. */
const FENCE = '\x1b[c';
const COLOUR_QUESTIONS = ['10', '11', '12', ...BASIC_COLOURS].map((slot) => `\x1b]${slot};?\x1b\\`).join('');
const MODE_QUESTIONS = [WHEEL_KEYS, GRAPHEMES, SCHEME_REPORTS].map((mode) => `\x1b[?${mode}$p`).join('');

/** What the real terminal has said about itself. */
export class HostFacts {
  kitty = false;
  otherKeys = false;
  cell?: { readonly width: number; readonly height: number };
  /** Colours in X's notation, by OSC slot: `10`, `11`, `12`, or `4;` and an index. */
  readonly colours = new Map<string, string>();
  /** Whether each mode that it can switch was on at the start. */
  readonly modes = new Map<number, boolean>();
  /** Rounds of questions that it has not finished answering. */
  unanswered = 0;

  /** Its own background as `#rrggbb`, if it has said. */
  get background(): string | undefined {
    const parts = this.colours.get('11')?.split(/[:/]/).slice(1, 4);
    return parts?.length === 3
      ? `#${parts.map((part) => part.padEnd(2, part || '0').slice(0, 2)).join('')}`
      : undefined;
  }

  /** Another terminal has taken the place of the one that said all this. */
  forget(): void {
    this.kitty = false;
    this.otherKeys = false;
    this.cell = undefined;
    this.colours.clear();
    this.modes.clear();
    this.unanswered = 0;
  }

  /** The questions to send. The Linux console would print those about colours. */
  ask(term: string | undefined): string {
    this.unanswered++;
    return term === 'linux' ? FENCE : `\x1b[?u\x1b[?4m${MODE_QUESTIONS}\x1b[16t${COLOUR_QUESTIONS}${FENCE}`;
  }

  askColours(): string {
    this.unanswered++;
    return COLOUR_QUESTIONS + FENCE;
  }

  learn(report: string): void {
    const [, slot, colour] = /^\x1b\]((?:4;)?\d+);(rgba?:[\da-f/]+)/i.exec(report) ?? [];
    const [, mode, state] = /^\x1b\[\?(\d+);([12])\$y/.exec(report) ?? [];
    const [, height, width] = /^\x1b\[6;(\d+);(\d+)t/.exec(report) ?? [];
    if (slot && colour) this.colours.set(slot, colour);
    else if (mode) this.modes.set(Number(mode), state === '1');
    else if (height) this.cell = { width: Number(width), height: Number(height) };
    else if (/^\x1b\[\?\d+u/.test(report)) this.kitty = true;
    else if (/^\x1b\[>4;?\d*m/.test(report)) this.otherKeys = true;
    else if (/^\x1b\[\?[\d;]*c/.test(report)) this.unanswered = Math.max(0, this.unanswered - 1);
  }
}
