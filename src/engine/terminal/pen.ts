import type { Bytes } from './bytes.ts';
import { type Cells, OWN, UNDERLINE_STYLE_SHIFT, VEILED } from './cells.ts';
import type { Palette } from './palette.ts';
import { COLOUR_MASK, DIM, type Link, RGB } from './xterm/internals.ts';

/** The SGR parameter for each flag of xterm's foreground word, then of its background word. */
const FLAG_PARAMETERS = [7, 1, 4, 5, 8, 9, 3, 2, 0, 0, 53];
const FLAG_SHIFT = 26;
const UNDERLINED = 1 << FLAG_PARAMETERS.indexOf(4);

/** Tracks the real terminal's colours, attributes and hyperlink, and changes only those that differ. */
export class Pen {
  /** The words of the last cell, as they were asked for. */
  private readonly asked = new Int32Array(3).fill(-1);
  private flags = 0;
  private ink = 0;
  private surface = 0;
  private underline = 0;
  private link = 0;
  private parameters = 0;

  constructor(
    private readonly out: Bytes,
    private readonly links: ReadonlyMap<number, Link>,
    public palette: Palette,
  ) {}

  holds(cells: Cells, at: number): boolean {
    const { asked } = this;
    return (
      cells[at + 1] === asked[0] &&
      cells[at + 2] === asked[1] &&
      cells[at + 3] === asked[2] &&
      cells[at + 4] === this.link
    );
  }

  /** Takes on the style of the cell at this index. */
  set(cells: Cells, at: number): void {
    if (this.holds(cells, at)) return;
    const { asked, palette } = this;
    const fg = cells[at + 1] as number;
    let bg = cells[at + 2] as number;
    const extra = cells[at + 3] as number;
    asked[0] = fg;
    asked[1] = bg;
    asked[2] = extra;
    // A terminal's own dimming would take the phosphor below what can be read.
    const dimmed = palette.tube !== undefined && (bg & DIM) !== 0 && !(extra & (OWN | VEILED));
    if (dimmed) bg &= ~DIM;
    // Terminals without true colour tend to misread the colons of a styled underline.
    const underline = palette.depth === 'true' ? extra & (COLOUR_MASK | (7 << UNDERLINE_STYLE_SHIFT)) : 0;
    this.select(
      (fg >>> FLAG_SHIFT) | ((bg >>> FLAG_SHIFT) << 6),
      palette.ink(fg & COLOUR_MASK, bg & COLOUR_MASK, extra, dimmed),
      palette.surface(bg & COLOUR_MASK, extra),
      underline & COLOUR_MASK ? (underline & ~COLOUR_MASK) | palette.ink(underline & COLOUR_MASK, 0, extra) : underline,
    );
    this.setLink(cells[at + 4] as number);
  }

  /** Goes back to the terminal's defaults, whatever state it was in. */
  reset(): void {
    this.setLink(0);
    this.out.ascii('\x1b[m');
    this.asked.fill(-1);
    this.flags = this.ink = this.surface = this.underline = 0;
  }

  /** A link must not stay open between frames. */
  setLink(number: number): void {
    if (number === this.link) return;
    this.link = number;
    const link = this.links.get(number);
    // The id joins up the parts of a link that are painted apart.
    this.out.text(link ? `\x1b]8;id=${link.id ?? `r${number}`};${link.uri}\x1b\\` : '\x1b]8;;\x1b\\');
  }

  private select(flags: number, ink: number, surface: number, underline: number): void {
    this.parameters = 0;
    const plain = (flags | ink | surface) === 0 && (this.ink | this.surface) !== 0;
    if (plain || this.flags & ~flags || (this.underline !== underline && this.flags & UNDERLINED)) {
      this.parameter(0);
      this.flags = this.ink = this.surface = this.underline = 0;
    }
    for (let added = flags & ~this.flags, bit = 0; added !== 0; added >>= 1, bit++) {
      if (!(added & 1)) continue;
      this.parameter(FLAG_PARAMETERS[bit] as number);
      if (1 << bit === UNDERLINED) this.styleUnderline(underline);
    }
    if (ink !== this.ink) this.colour(30, ink);
    if (surface !== this.surface) this.colour(40, surface);
    if (this.parameters > 0) this.out.ascii('m');
    this.flags = flags;
    this.ink = ink;
    this.surface = surface;
    this.underline = underline;
  }

  private styleUnderline(underline: number): void {
    const style = underline >> UNDERLINE_STYLE_SHIFT;
    const byte = (shift: number): number => (underline >> shift) & 255;
    if (style > 1) this.out.ascii(`:${style}`);
    if ((underline & RGB) === RGB) this.out.ascii(`;58:2::${byte(16)}:${byte(8)}:${byte(0)}`);
    else if (underline & RGB) this.out.ascii(`;58:5:${byte(0)}`);
  }

  private colour(base: 30 | 40, colour: number): void {
    const low = colour & 255;
    const direct = (colour & RGB) === RGB;
    if (colour === 0) this.parameter(base + 9);
    else if (!direct && low < 16) this.parameter(low < 8 ? base + low : base + 52 + low);
    else {
      this.parameter(base + 8);
      this.parameter(direct ? 2 : 5);
      if (direct) {
        this.parameter((colour >> 16) & 255);
        this.parameter((colour >> 8) & 255);
      }
      this.parameter(low);
    }
  }

  private parameter(value: number): void {
    this.out.ascii(this.parameters++ === 0 ? '\x1b[' : ';');
    this.out.number(value);
  }
}
