import { BLOCK, OWN } from './cells.ts';
import { blend, channels, type Depth, degrade, fromHex, luma, rgbOf, saturation } from './colour.ts';
import type { Tube } from './tube.ts';
import { RGB } from './xterm/internals.ts';

/** A screen of gradients can hold any number of colours. Past this many, the cache starts again. */
const MAX_CACHED = 16_384;

/** Bits above the colour, in a cache key. */
const INK = 1 << 26;
const ON_LIGHT = 1 << 27;
const DIMMED = 1 << 28;

/** From this brightness up, a background is lit and its text is dark. */
const LIGHT = 0.45;
/** How much of the phosphor a dark background takes at most, so that text on it stays readable. */
const GLOW = 0.22;

/** The tube's red or green, if the colour is clearly one of the two. */
function signal(tube: Tube, rgb: number): number | undefined {
  if (saturation(rgb) < 0.22) return undefined;
  const [red, green, blue] = channels(rgb);
  const chroma = Math.max(red, green, blue) - Math.min(red, green, blue);
  if (red > green && red > blue && green - blue < chroma * 0.3 && blue - green < chroma * 0.45)
    return fromHex(tube.red);
  if (green > red && green > blue && Math.abs(red - blue) < chroma * 0.8) return fromHex(tube.green);
  return undefined;
}

function phosphor({ ramp }: Tube, brightness: number): number {
  const place = Math.max(0, (brightness - 0.3) / 0.7) * (ramp.length - 1);
  const [below, above] = [ramp[Math.floor(place)], ramp[Math.ceil(place)]] as [string, string];
  return blend(fromHex(below), fromHex(above), place % 1);
}

function onTube(tube: Tube, key: number): number {
  const background = fromHex(tube.background);
  if (key & ON_LIGHT) return background;
  if (key & DIMMED) return signal(tube, rgbOf(key)) ?? phosphor(tube, 0);
  if ((key & RGB) === 0) return key & INK ? fromHex(tube.text) : background;
  const rgb = rgbOf(key);
  if (key & OWN) return rgb;
  const brightness = luma(rgb);
  const hue = signal(tube, rgb);
  const lit = brightness >= LIGHT || (key & INK && !(key & BLOCK && brightness < 0.25));
  if (lit) return hue ?? phosphor(tube, brightness);
  if (hue !== undefined) return blend(background, hue, GLOW * Math.min(1, 0.5 + 2 * brightness));
  return blend(background, phosphor(tube, 0.5), (GLOW * brightness) / LIGHT);
}

/** Turns the colours that were asked for into those that are drawn. */
export class Palette {
  private readonly cache = new Map<number, number>();
  readonly tube?: Tube;

  /** With `noColour`, layers are drawn in the terminal's own two colours, and the agent as it chooses. */
  constructor(
    readonly depth: Depth,
    private readonly noColour = false,
    tube?: Tube,
  ) {
    this.tube = noColour ? undefined : tube;
  }

  on(tube: Tube | undefined): Palette {
    return new Palette(this.depth, this.noColour, tube);
  }

  /** `flags` is a cell's fourth word. */
  ink(colour: number, background: number, flags: number, dimmed = false): number {
    const onLight = this.tube && background && !(flags & (OWN | BLOCK)) && this.isLight(background);
    return this.map(onLight ? INK | ON_LIGHT : colour | INK | (dimmed ? DIMMED : 0) | (flags & (OWN | BLOCK)));
  }

  surface(colour: number, flags: number): number {
    return this.map(colour | (flags & OWN));
  }

  private isLight(background: number): boolean {
    return (this.cache.get(~background) ?? this.remember(~background, luma(rgbOf(background)) >= LIGHT ? 1 : 0)) === 1;
  }

  private map(key: number): number {
    if (this.noColour && key & OWN) return 0;
    const colour = key & (INK - 1);
    if (!this.tube && this.depth === 'true') return colour;
    return (
      this.cache.get(key) ??
      this.remember(key, degrade(this.tube ? RGB | onTube(this.tube, key) : colour, this.depth, (key & INK) !== 0))
    );
  }

  private remember(key: number, value: number): number {
    if (this.cache.size === MAX_CACHED) this.cache.clear();
    this.cache.set(key, value);
    return value;
  }
}
