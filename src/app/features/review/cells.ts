import stringWidth from 'string-width';
import type { Palette, Surface, Tone, WordSurface } from '../../../components/theme.ts';
import { visible } from '../../../components/visible.ts';
import { channels, fromHex } from '../../../engine/terminal/colour.ts';

export type Ground = Surface | WordSurface;

/** Text in one style. Without a ground of its own, it has that of its row. */
export interface Run {
  readonly text: string;
  readonly tone: Tone;
  readonly ground?: Ground;
  readonly bold?: boolean;
  readonly inverse?: boolean;
}

/** One line of the screen, and how many cells it takes. */
export interface Line {
  readonly runs: Run[];
  width: number;
}

/** A longer word is broken where the line ends. */
const MAX_WORD = 20;

const ASCII = /^[ -~]*$/;
let segmenter: Intl.Segmenter | undefined;

/** What takes no cell could hide in code, and so is shown as a mark. */
function charactersOf(text: string): [text: string, width: number][] {
  segmenter ??= new Intl.Segmenter();
  return Array.from(segmenter.segment(text), ({ segment }) => {
    const width = segment.length === 1 && segment < '\x7f' ? 1 : stringWidth(segment);
    return width > 0 ? [segment, width] : ['\ufffd'.repeat(segment.length), segment.length];
  });
}

/** Breaks runs into lines of at most `cols` cells, and stops after `most` of them. Control characters become visible. */
function breakLines(runs: readonly Run[], cols: number, most = Number.POSITIVE_INFINITY): Line[] {
  let line: Line = { runs: [], width: 0 };
  const lines = [line];
  const startLine = (): void => {
    line = { runs: [], width: 0 };
    lines.push(line);
  };
  for (const run of runs) {
    let text = visible(run.text);
    if (ASCII.test(text)) {
      while (text && lines.length <= most) {
        if (line.width >= cols) startLine();
        const part = text.slice(0, cols - line.width);
        line.runs.push({ ...run, text: part });
        line.width += part.length;
        text = text.slice(part.length);
      }
      continue;
    }
    let part = '';
    for (const [character, width] of charactersOf(text)) {
      if (line.width + width > cols) {
        line.runs.push({ ...run, text: part });
        part = '';
        startLine();
      }
      part += character;
      line.width += width;
    }
    line.runs.push({ ...run, text: part });
  }
  return lines.slice(0, most);
}

/** The runs before and after a place in their text. */
function splitRuns(runs: readonly Run[], place: number): [Run[], Run[]] {
  let start = 0;
  const parts = runs.map((run): [Run, Run] => {
    const cut = Math.max(0, place - start);
    start += run.text.length;
    return [
      { ...run, text: run.text.slice(0, cut) },
      { ...run, text: run.text.slice(cut) },
    ];
  });
  return [
    parts.map(([before]) => before).filter(({ text }) => text),
    parts.map(([, after]) => after).filter(({ text }) => text),
  ];
}

/** Like `breakLines`, but a line ends after a space or a sign if there is one near its end. */
export function wrapCode(runs: readonly Run[], cols: number, most: number): Line[] {
  const lines: Line[] = [];
  let rest = runs.map((run) => ({ ...run, text: visible(run.text) }));
  while (lines.length < most) {
    const [line, more] = breakLines(rest, cols, 2) as [Line, Line?];
    if (!more) return [...lines, line];
    const text = line.runs.map((run) => run.text).join('');
    const word = /[\w'"]*$/.exec(text.slice(-MAX_WORD))?.[0].length ?? 0;
    const goesOn = /^\w/.test(more.runs.map((run) => run.text).join(''));
    const moved = goesOn && word < Math.min(MAX_WORD, text.trim().length) ? word : 0;
    lines.push({ runs: splitRuns(line.runs, text.length - moved)[0], width: line.width - moved });
    rest = splitRuns(rest, text.length - moved)[1];
  }
  return lines;
}

/** One line, with a mark where it was cut. */
export function fitLine(runs: readonly Run[], cols: number): Line {
  const [first, more] = breakLines(runs, Math.max(2, cols), 2) as [Line, Line?];
  if (!more) return first;
  const [cut] = breakLines(runs, Math.max(1, cols - 1), 1) as [Line];
  return { runs: [...cut.runs, { text: '…', tone: 'dim' }], width: cut.width + 1 };
}

/** Breaks prose between words. */
export function wrapWords(text: string, cols: number, style: Omit<Run, 'text'>): Line[] {
  return text.split(/\r?\n/).flatMap((paragraph) => {
    const parts = paragraph.match(new RegExp(`\\S.{0,${Math.max(0, cols - 1)}}(?=\\s|$)|\\S+`, 'gu')) ?? [''];
    return parts.flatMap((part) => breakLines([{ ...style, text: part }], cols));
  });
}

/** Turns lines into text for the terminal, in one theme. */
export class Brush {
  private readonly codes = new Map<string, string>();

  constructor(readonly colors: Palette) {}

  /** Exactly `cols` cells, filled with the ground. */
  fill({ runs, width }: Line, cols: number, ground: Ground = 'background'): string {
    return this.draw([...runs, { text: ' '.repeat(Math.max(0, cols - width)), tone: 'text' }], ground);
  }

  /** The runs must be safe to draw, as those of a `Line` are. */
  draw(runs: readonly Run[], ground: Ground = 'background'): string {
    const parts = runs.map(({ text, tone, bold, inverse, ground: own = ground }) => {
      const paper = own === 'background' ? '\x1b[49m' : `\x1b[48;2;${this.rgb(own)}m`;
      const styled = `${bold ? `\x1b[1m${text}\x1b[22m` : text}`;
      return text && `${paper}\x1b[38;2;${this.rgb(tone)}m${inverse ? `\x1b[7m${styled}\x1b[27m` : styled}`;
    });
    return `${parts.join('')}\x1b[39m\x1b[49m`;
  }

  private rgb(name: keyof Palette): string {
    const code = this.codes.get(name) ?? channels(fromHex(this.colors[name])).join(';');
    this.codes.set(name, code);
    return code;
  }
}
