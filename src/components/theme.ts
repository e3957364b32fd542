/** The colours that text is drawn in. `dim` is for labels, and `peak` for headings. */
export type TextTone = 'dim' | 'muted' | 'text' | 'accent' | 'peak' | 'success' | 'warning' | 'error';

/** What text is drawn on: the footer and a selection are `raised`, and a diff's lines `added` or `removed`. */
export type Surface = 'background' | 'raised' | 'added' | 'removed';

/** `rule` draws frames and empty gauges, never words. */
export type Tone = TextTone | 'rule';

/** Colours as `#rrggbb`. */
export type Palette = Readonly<Record<Tone | Surface, string>>;

export interface Theme {
  readonly name: string;
  readonly description: string;
  /** Whether the agent is drawn on the tube too. */
  readonly phosphor: boolean;
  readonly colors: Palette;
}
