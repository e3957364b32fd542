import { clip } from '../../engine/platform/text.ts';
import { copyToClipboard } from '../../engine/terminal/clipboard.ts';
import type { View } from '../../engine/terminal/compositor.ts';
import type { EmbeddedTerminal } from '../../engine/terminal/embedded.ts';
import type { HostTerminal } from '../../engine/terminal/host-terminal.ts';
import { describeKey, type Key } from '../../engine/terminal/keys.ts';
import { Scrollback, WHEEL_LINES } from '../../engine/terminal/scrollback.ts';
import { kindOf } from '../../engine/terminal/widths.ts';
import { isTyping, type Typing } from './typing.ts';

/** The agent's side of the screen. Input goes to the agent, unless it is about the history. */
export class AgentView {
  readonly history: Scrollback;

  constructor(
    host: HostTerminal,
    private readonly terminal: EmbeddedTerminal,
    private readonly typing: Typing,
  ) {
    this.history = new Scrollback(terminal.screen, {
      show: (view, status) => this.show(view, status),
      copy: (text) => copyToClipboard(host, text),
    });
  }

  take(keys: readonly Key[]): void {
    const { history, terminal } = this;
    const forAgent: Key[] = [];
    for (const key of keys) {
      if (key.mouse && (history.hasKeyboard || !terminal.modes.hasMouse)) {
        if (key.mouse.wheel && terminal.screen.alternate && !history.hasKeyboard) terminal.send(this.arrowsFor(key));
        else history.point(key.mouse);
      } else if (history.hasKeyboard && isTyping(key)) history.press(key);
      else {
        if (isTyping(key)) history.close();
        forAgent.push(key);
      }
    }
    this.typing.type(forAgent);
  }

  /** The alternate screen has no history. There the wheel presses arrow keys, as in any terminal. */
  private arrowsFor({ name }: Key): Key[] {
    const { applicationCursorKeys } = this.terminal.screen.modes;
    const arrow = describeKey(`\x1b${applicationCursorKeys ? 'O' : '['}${name === 'wheelup' ? 'A' : 'B'}`);
    return Array.from({ length: WHEEL_LINES }, () => arrow);
  }

  private show(view?: View, status = ''): void {
    const { cols, rows } = this.terminal.screen;
    const text = ` ${clip(status, cols - 2)} `;
    const width = Math.min(
      cols,
      [...text].reduce((sum, each) => sum + (kindOf(each.codePointAt(0) as number) & 3), 0),
    );
    const rect = { x: cols - width, y: rows - 1, cols: width, rows: 1 };
    this.terminal.setView(view);
    this.terminal.setLayer('history', status ? { rect, z: 0, text: `\x1b[7m${text}` } : undefined);
  }
}
