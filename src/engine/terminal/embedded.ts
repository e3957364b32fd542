import { plainText } from '../platform/text.ts';
import { AgentModes, type MouseCapture } from './agent-modes.ts';
import type { AgentPty } from './agent-pty.ts';
import { Announcements } from './announcements.ts';
import { Compositor, type View } from './compositor.ts';
import type { Layer, Size } from './geometry.ts';
import { OWN_CURSOR_COLOUR } from './host-modes.ts';
import type { HostTerminal } from './host-terminal.ts';
import { type Key, legacyText, PASTE_END, PASTE_START } from './keys.ts';
import { encodeMouse } from './mouse.ts';
import { Pacer } from './pacer.ts';
import type { Palette } from './palette.ts';
import { Queries } from './queries.ts';
import type { Tube } from './tube.ts';
import { Emulator } from './xterm/emulator.ts';

export interface EmbeddedOptions {
  /** The agent's share of the screen, from the top-left cell. */
  readonly size: Size;
  readonly scrollback: number;
  readonly mouse: MouseCapture;
  readonly palette: Palette;
}

/** How long the agent's questions wait for the real terminal's answers, and for the theme. */
const SETTLE_MS = 1000;

/** The agent in its pty, drawn on the host terminal under the instruments. */
export class EmbeddedTerminal {
  readonly screen: Emulator;
  readonly modes: AgentModes;
  readonly said: Announcements;
  bytes = 0;
  onOutput?: () => void;
  private readonly compositor: Compositor;
  private readonly queries: Queries;
  private readonly pacer = new Pacer(() => this.paint());
  private tube?: Tube;
  private themeKnown = false;
  private settling?: NodeJS.Timeout;

  constructor(
    private readonly host: HostTerminal,
    private readonly pty: AgentPty,
    { size, scrollback, mouse, palette }: EmbeddedOptions,
  ) {
    this.screen = new Emulator(size.cols, size.rows, scrollback);
    this.compositor = new Compositor(this.screen, host.size, palette);
    this.modes = new AgentModes(this.screen, mouse);
    this.said = new Announcements(this.screen, host, (text) => this.queries.reply(text));
    this.queries = new Queries({
      screen: this.screen,
      modes: this.modes,
      facts: host.facts,
      palette: () => this.compositor.palette,
      settled: () => !this.settling || (this.themeKnown && host.facts.unanswered === 0),
      send: (text) => pty.write(Buffer.from(text)),
    });
    this.awaitAnswers();
    host.onDrain = () => this.pacer.changed();
  }

  start(): void {
    this.mirrorModes();
    this.pty.listen((data, more) => this.read(data, more));
    if (this.bytes === 0) this.paint();
  }

  get bracketedPaste(): boolean {
    return this.screen.modes.bracketedPasteMode;
  }

  /** Gives the agent keys as they were typed, and pastes, mouse and focus as it has asked for them. */
  send(keys: readonly Key[]): void {
    let raw = '';
    for (const key of keys) raw += this.encode(key);
    this.pty.write(Buffer.from(raw, 'latin1'));
    this.pacer.typed();
  }

  /** A terminal tells of a letter's base key only when it is asked to. */
  askForBaseKeys(wanted: boolean): void {
    this.modes.wantsBaseKeys = wanted;
    this.mirrorModes();
  }

  /** A key that came while base keys were asked for, as the agent expects it. */
  inAgentsEncoding(key: Key): Key {
    const text = this.host.facts.kitty && !this.modes.kitty && key.base ? legacyText(key) : undefined;
    return text === undefined ? key : { ...key, raw: Buffer.from(text).toString('latin1') };
  }

  /** Pastes text without control characters, and presses no Enter. Unbracketed, a newline would be one. */
  paste(text: string): void {
    const safe = plainText(text);
    this.pty.write(Buffer.from(this.bracketedPaste ? PASTE_START + safe + PASTE_END : safe.replace(/\s+/g, ' ')));
  }

  /** Takes in something that the real terminal said about itself. */
  hear(report: string): void {
    const { host } = this;
    host.facts.learn(report);
    if (report.startsWith('\x1b[?997;')) {
      host.write(host.facts.askColours());
      this.awaitAnswers();
      if (this.modes.schemeReports) this.queries.reportScheme();
    }
    this.mirrorModes();
    this.queries.flush();
  }

  setLayer(id: string, layer: Layer | undefined): void {
    this.compositor.setLayer(id, layer);
    this.pacer.changed();
  }

  /** Draws for another terminal from now on. */
  adapt(palette: Palette): void {
    this.compositor.palette = palette.on(this.tube);
    // GNU screen erases in the default colour.
    this.compositor.erasesInColour = !this.host.env.STY;
    this.awaitAnswers();
  }

  setTube(tube: Tube | undefined): void {
    const { compositor } = this;
    this.tube = tube;
    const palette = compositor.palette.on(tube);
    if (JSON.stringify(palette.tube) !== JSON.stringify(compositor.palette.tube)) {
      compositor.palette = palette;
      this.tintCursor();
      // An agent that follows the colour scheme asks for the colours again.
      if (this.themeKnown && this.modes.schemeReports) this.queries.reportScheme();
      this.pacer.changed();
    }
    this.themeKnown = true;
    this.queries.flush();
  }

  setView(view: View | undefined): void {
    this.compositor.setView(view);
    this.pacer.changed();
  }

  setVeil(veiled: boolean): void {
    this.compositor.setVeil(veiled);
    this.pacer.changed();
  }

  showCursor(visible: boolean): void {
    this.compositor.cursorAllowed = visible;
    this.pacer.changed();
  }

  resizeAgent(size: Size): void {
    if (size.cols === this.screen.cols && size.rows === this.screen.rows) return;
    this.screen.resize(size.cols, size.rows);
    this.pty.resize(size);
    this.pacer.changed();
  }

  /** For when the real terminal has changed size, or has been someone else's. */
  redraw(): void {
    this.compositor.resize(this.host.size);
    this.mirrorModes();
    if (this.said.title) this.said.showTitle();
    if (this.compositor.palette.tube) this.tintCursor();
    this.pacer.changed();
  }

  private encode({ name, raw, mouse }: Key): string {
    if (mouse) return encodeMouse(mouse, this.screen.mouse, this.screen);
    if (name === 'paste' && !this.bracketedPaste) return raw.slice(PASTE_START.length, -PASTE_END.length);
    return (name === 'focus' || name === 'blur') && !this.screen.modes.sendFocus ? '' : raw;
  }

  private read(data: Uint8Array, more: boolean): void {
    this.bytes += data.length;
    this.screen.write(data);
    if (this.modes.changed) this.mirrorModes();
    if (this.host.entered) this.pacer.printed(more, this.screen.modes.synchronizedOutput);
    this.onOutput?.();
  }

  /** A light terminal's dark cursor could not be seen on the tube. */
  private tintCursor(): void {
    const { tube } = this.compositor.palette;
    this.host.write(tube ? `\x1b]12;${tube.text}\x07` : OWN_CURSOR_COLOUR, OWN_CURSOR_COLOUR);
  }

  private mirrorModes(): void {
    this.modes.changed = false;
    this.host.setModes(this.modes.forHost(this.host.facts));
  }

  private awaitAnswers(): void {
    clearTimeout(this.settling);
    this.settling = setTimeout(() => {
      this.settling = undefined;
      this.queries.flush();
    }, SETTLE_MS);
  }

  /** A terminal that is still busy with the last frame gets the next one when it has drained. */
  private paint(): void {
    if (this.host.entered && !this.host.backedUp) this.host.write(this.compositor.frame());
  }

  dispose(): void {
    this.pacer.dispose();
    clearTimeout(this.settling);
    this.host.onDrain = undefined;
  }
}
