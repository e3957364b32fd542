/** The colours that text is drawn in. `dim` is for labels, and `peak` for headings. */
export type TextTone = 'dim' | 'muted' | 'text' | 'accent' | 'peak' | 'success' | 'warning' | 'error';

/** What text is drawn on: the footer and a selection are `raised`, and a diff's lines `added` or `removed`. */
export type Surface = 'background' | 'raised' | 'added' | 'removed';

/** The ground of the words that changed within a line. Only `text` is drawn on it. */
export type WordSurface = 'addedWord' | 'removedWord';

/** `rule` draws frames and empty gauges, never words. `name` and `literal` are for code. */
export type Tone = TextTone | 'rule' | 'name' | 'literal';

/** Colours as `#rrggbb`. */
export type Palette = Readonly<Record<Tone | Surface | WordSurface, string>>;

export interface Theme {
  readonly name: string;
  readonly description: string;
  /** Whether the agent is drawn on the tube too. */
  readonly phosphor: boolean;
  readonly colors: Palette;
  /** The default theme takes the terminal's own background: it `can`, or now that it knows it, `does`. */
  readonly followsTerminal?: 'can' | 'does';
}
