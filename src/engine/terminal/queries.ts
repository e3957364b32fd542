import type { AgentModes } from './agent-modes.ts';
import { channels, luma, pack, rgbOf } from './colour.ts';
import { GRAPHEMES, type HostFacts, SCHEME_REPORTS } from './host-facts.ts';
import type { Palette } from './palette.ts';
import type { Emulator } from './xterm/emulator.ts';
import type { CsiId } from './xterm/internals.ts';
import { PALETTE, RGB } from './xterm/internals.ts';

export interface QuerySources {
  readonly screen: Emulator;
  readonly modes: AgentModes;
  readonly facts: HostFacts;
  palette(): Palette;
  /** Whether the terminal has answered us, and the theme is known. */
  settled(): boolean;
  send(text: string): void;
}

const ST = '\x1b\\';
const hex = (text: string): string => Buffer.from(text).toString('hex').toUpperCase();

/** The terminfo capabilities that programs ask a terminal for. */
const CAPABILITIES = new Map([
  [hex('TN'), hex('xterm-256color')],
  [hex('Ms'), hex('\x1b]52;%p1%s;%p2%s\x07')],
]);

/** Answers the agent's questions once each, in the order asked. What the real terminal would not say goes unanswered. */
export class Queries {
  private readonly waiting: (string | (() => string | undefined))[] = [];

  constructor(private readonly sources: QuerySources) {
    const { screen, modes, facts } = sources;
    const { parser } = screen.terminal;
    const csi = (id: CsiId, answer: (first: number) => boolean) =>
      screen.onCsi(id, ({ params }) => answer(params[0] as number));

    screen.terminal.onData((reply) => this.reply(reply));
    csi({ prefix: '>', final: 'q' }, () => this.reply(`\x1bP>|Reckoner${ST}`));
    csi({ prefix: '?', final: 'u' }, () => this.replyIf(() => facts.kitty, `\x1b[?${modes.kitty}u`));
    csi(
      { prefix: '?', final: 'm' },
      (n) => n === 4 && this.replyIf(() => facts.otherKeys, `\x1b[>4;${modes.otherKeys}m`),
    );
    csi({ prefix: '?', final: 'n' }, (n) => n === 996 && this.reportScheme());
    csi({ prefix: '?', intermediates: '$', final: 'p' }, (mode) => this.reportMode(mode));
    csi({ final: 't' }, (n) => (n === 14 || n === 16) && this.reportPixels(n));
    parser.registerDcsHandler({ intermediates: '+', final: 'q' }, (names) => this.reportCapabilities(names));
    parser.registerOscHandler(4, (data) => {
      for (const [, index] of data.matchAll(/(?:^|;)(\d{1,3});\?/g)) this.reportColour(`4;${index}`);
      return true;
    });
    for (const first of [10, 11, 12]) {
      parser.registerOscHandler(first, (data) => {
        for (const [at, field] of data.split(';', 3).entries()) if (field === '?') this.reportColour(`${first + at}`);
        return data.includes('?');
      });
    }
  }

  /** A function is called once all is settled. What follows it waits too, as programs rely on the order. */
  reply(answer: string | (() => string | undefined)): true {
    this.waiting.push(answer);
    this.flush();
    return true;
  }

  flush(): void {
    const { settled, send } = this.sources;
    while (this.waiting.length > 0 && (typeof this.waiting[0] === 'string' || settled())) {
      const answer = this.waiting.shift();
      send((typeof answer === 'function' ? answer() : answer) ?? '');
    }
  }

  /** Says whether the background is dark or light. */
  reportScheme(): true {
    return this.reply(() => {
      const values = this.colour('11')?.match(/(?<=[:/])[\da-f]{2}/gi);
      const [red = 0, green = 0, blue = 0] = values?.map((value) => Number.parseInt(value, 16)) ?? [];
      return values ? `\x1b[?997;${luma(pack(red, green, blue)) < 0.5 ? 1 : 2}n` : undefined;
    });
  }

  private replyIf(supported: () => boolean, answer: string): true {
    return this.reply(() => (supported() ? answer : undefined));
  }

  private reportMode(mode: number): boolean {
    const { modes, facts } = this.sources;
    const report = (state: number): string => `\x1b[?${mode};${state}$y`;
    const state = modes.schemeReports ? 1 : 2;
    if (mode === SCHEME_REPORTS) return this.reply(() => report(facts.modes.has(mode) ? state : 0));
    if (mode === GRAPHEMES) return this.reply(report(3));
    return mode === 1016 && this.reply(report(0));
  }

  private reportPixels(question: 14 | 16): true {
    const { screen, facts } = this.sources;
    const [cols, rows] = question === 14 ? [screen.cols, screen.rows] : [1, 1];
    return this.reply(
      () => facts.cell && `\x1b[${question - 10};${rows * facts.cell.height};${cols * facts.cell.width}t`,
    );
  }

  private reportCapabilities(names: string): true {
    for (const name of names.split(';').filter((each) => /^[\da-f]+$/i.test(each))) {
      const value = CAPABILITIES.get(name.toUpperCase());
      this.reply(value ? `\x1bP1+r${name}=${value}${ST}` : `\x1bP0+r${name}${ST}`);
    }
    return true;
  }

  private reportColour(slot: string): void {
    this.reply(() => {
      const colour = this.colour(slot);
      return colour && `\x1b]${slot};${colour}${ST}`;
    });
  }

  /** What is really drawn for a slot, in X's notation. */
  private colour(slot: string): string | undefined {
    const { colours } = this.sources.facts;
    const palette = this.sources.palette();
    const index = slot.startsWith('4;') ? Number(slot.slice(2)) : undefined;
    if (slot === '12') return (palette.tube ? undefined : colours.get(slot)) ?? this.colour('10');
    if (index === undefined ? slot > '12' : index > 255) return undefined;
    const drawn = slot === '11' ? palette.surface(0, 0) : palette.ink(index === undefined ? 0 : PALETTE | index, 0, 0);
    if (drawn === 0) return colours.get(slot);
    if ((drawn & RGB) !== RGB && (drawn & 255) < 16) return colours.get(`4;${drawn & 255}`);
    const levels = channels(rgbOf(drawn)).map((value) => (value * 257).toString(16).padStart(4, '0'));
    return `rgb:${levels.join('/')}`;
  }
}
