import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { ReactNode } from 'react';
import { FrameContext } from '../../components/sheet.tsx';
import { Colors } from '../../components/text.tsx';
import type { Theme } from '../../components/theme.ts';
import type { Argv } from '../../engine/platform/process.ts';
import type { Workspace } from '../../engine/platform/workspace.ts';
import { detectDepth } from '../../engine/terminal/colour.ts';
import { Compositor } from '../../engine/terminal/compositor.ts';
import { NO_MODES } from '../../engine/terminal/host-modes.ts';
import { HostTerminal } from '../../engine/terminal/host-terminal.ts';
import { KeyReader } from '../../engine/terminal/key-reader.ts';
import type { Key } from '../../engine/terminal/keys.ts';
import { Palette } from '../../engine/terminal/palette.ts';
import { Emulator } from '../../engine/terminal/xterm/emulator.ts';
import { terminalSize } from '../sessions/attachment.ts';
import { InkRoot } from './ink-root.tsx';
import { groundOf, onGround } from './layer.ts';
import { Observable } from './observable.ts';
import { currentTheme, onTerminal } from './themes.ts';

/** Bracketed paste and focus reports; and mouse buttons with drags, in the encoding that has no limit. */
const KEYBOARD_MODES = [2004, 1004];
const MOUSE_MODES = [1006, 1002];

/** This process's own terminal, for one view outside any session. */
export class FullScreen {
  /** Counts the times that the window has got the focus back. */
  readonly focused = new Observable(0);
  private readonly host: HostTerminal;
  private readonly compositor: Compositor;
  private theme: Theme;
  private hasBlurred = false;

  constructor(private readonly workspace: Workspace) {
    const { env, settings } = workspace;
    const { colours } = settings.terminal;
    const palette = new Palette(colours === 'auto' ? detectDepth(env) : colours, Boolean(env.NO_COLOR));
    this.host = new HostTerminal(terminalSize(), env);
    this.compositor = new Compositor(new Emulator(2, 1), this.host.size, palette);
    this.compositor.cursorAllowed = false;
    this.compositor.erasesInColour = !env.STY;
    this.theme = currentTheme(workspace);
  }

  /** Shows a view until it is done or fails. If it is closed, or `signal` aborts, the result is `closed`. */
  async show<T>(
    view: (done: (result: T) => void, fail: (error: unknown) => void) => ReactNode,
    closed: T,
    signal: AbortSignal,
  ): Promise<T> {
    const { host, compositor } = this;
    let root: InkRoot | undefined;
    this.enter();
    try {
      return await new Promise<T>((done, fail) => {
        const shown = view(done, fail);
        const close = (): void => done(closed);
        const mounted = new InkRoot({ frame: (text) => this.paint(text), error: fail });
        const mount = (): void => {
          host.size = terminalSize();
          compositor.resize(host.size);
          const framed = <FrameContext value={{ ...host.size, steady: true, close }}>{shown}</FrameContext>;
          mounted.render(<Colors value={this.theme.colors}>{framed}</Colors>, host.size.cols);
          this.paint(mounted.text);
        };
        const reader = new KeyReader((keys) => {
          for (const key of keys) if (!this.hear(key, mount)) mounted.press(key);
        });
        root = mounted;
        signal.addEventListener('abort', close);
        process.stdout.on('resize', mount);
        process.stdin.on('data', (chunk: Buffer) => reader.read(chunk)).on('error', close);
        mount();
      });
    } finally {
      root?.dispose();
      this.leave();
    }
  }

  /** Lends the terminal to a program, and resolves when that has ended. */
  async lend([program, ...args]: Argv): Promise<void> {
    const { cwd, env } = this.workspace;
    this.leave();
    try {
      const [code] = await once(spawn(program, args, { cwd, env, stdio: 'inherit' }), 'exit');
      if (code !== 0) throw new Error(`The editor failed (exit code ${code}). Check $VISUAL and $EDITOR.`);
    } finally {
      this.enter();
      process.stdout.emit('resize');
    }
  }

  /** Takes in what is no key, but news of the terminal. */
  private hear({ name, raw }: Key, redraw: () => void): boolean {
    const { facts } = this.host;
    if (name === 'focus' && this.hasBlurred) this.focused.set(this.focused.value + 1);
    this.hasBlurred ||= name === 'blur';
    if (name !== 'report') return name === 'focus' || name === 'blur';
    const before = facts.background;
    facts.learn(raw);
    if (facts.background === before) return true;
    this.theme = onTerminal(currentTheme(this.workspace), facts.background);
    redraw();
    return true;
  }

  private paint(text: string): void {
    const { host, compositor } = this;
    const layer = {
      rect: { x: 0, y: 0, ...host.size },
      z: 0,
      text: onGround(text, host.size.rows, groundOf(this.theme)),
    };
    compositor.setLayer('view', text.trim() ? layer : undefined);
    host.write(compositor.frame());
  }

  private enter(): void {
    const mouse = this.workspace.settings.terminal.mouse === 'on' ? MOUSE_MODES : [];
    process.stdin.setRawMode(true).resume();
    this.host.enter(process.stdout);
    this.host.setModes({ ...NO_MODES, flipped: [...KEYBOARD_MODES, ...mouse] });
  }

  private leave(): void {
    this.host.leave();
    process.stdin.setRawMode(false).pause();
  }
}
