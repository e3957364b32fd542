import { asCommand, type Key } from '../../engine/terminal/keys.ts';
import { directKeys } from '../features/catalog.ts';
import type { Action, LeaderKey } from '../features/types.ts';
import { KEY_MENU } from './key-menu.tsx';
import type { Panel } from './panel.ts';
import type { QuestionQueue } from './questions.ts';
/** Where the keyboard sends what is not an action. */
export interface KeyTargets {
  overlay(key: Key): void;
  question(key: Key): void;
  /** Draws what the key has changed. */
  draw(): void;
}

/** Gives each key to a question, an overlay, an action or the agent, and tells the main thread who has the keyboard. */
export class Keyboard {
  private serial = 0;
  private captured = false;
  private answer?: NodeJS.Immediate;
  /** A question over which the user pressed the leader, to look at something before they answer. */
  private setAside?: number;

  constructor(
    private readonly panel: Panel,
    private readonly questions: QuestionQueue,
    private readonly actions: ReadonlyMap<LeaderKey, Action>,
    private readonly targets: KeyTargets,
    private readonly onDigit?: (panel: Panel, digit: number) => unknown,
  ) {
    const changed = (): void => {
      const { top } = panel.overlays;
      const aside = this.setAside !== undefined && this.setAside === questions.current;
      questions.cover(top !== undefined && (top.stance === 'low' || aside));
      // A key that answers what is about to be drawn must not reach the agent.
      if (this.wanted && !this.captured) panel.post({ type: 'take-keys' });
      if (this.captured !== this.wanted) this.announceSoon();
    };
    panel.overlays.stack.subscribe(changed);
    questions.asking.subscribe(changed);
    changed();
  }

  press(key: Key, serial: number): void {
    this.serial = serial;
    void this.panel.store.attempt(() => this.route(key));
    this.targets.draw();
    this.announceSoon();
  }

  private get wanted(): boolean {
    return this.questions.asking.value.armed || this.panel.overlays.top !== undefined;
  }

  private route(key: Key): unknown {
    const { overlays, session, post } = this.panel;
    const { keys } = session.workspace.settings;
    const find = (wanted: (each: LeaderKey) => boolean): Action | undefined =>
      [...this.actions].find(([each]) => wanted(each))?.[1];
    // A click answers no question and ends no menu.
    if (key.name === 'mouse') return !this.questions.asking.value.armed && this.targets.overlay(key);
    const leader = keys.leader.includes(key.name);
    const direct = find((each) => directKeys(keys, each).includes(key.name));
    const command = asCommand(key);
    if (!leader && this.questions.takes(command)) return this.targets.question(command);
    if (leader) this.setAside = this.questions.current;
    this.questions.disarm();

    if (overlays.top === KEY_MENU) {
      // Any key but one that scrolls ends the menu, and one of Reckoner's own goes on to the agent.
      const action = find(({ name }) => keys.menu[name] === command.name);
      if (!action && /^(page|wheel)?(up|down)$/.test(key.name)) return this.targets.overlay(key);
      overlays.close(KEY_MENU);
      if (action) return action(this.panel);
      if (/^[1-9]$/.test(command.name)) return this.onDigit?.(this.panel, Number(command.name));
      return (leader || direct) && post({ type: 'pass', key });
    }
    if (leader) return overlays.push(KEY_MENU);
    if (direct) return direct(this.panel);
    return overlays.top ? this.targets.overlay(key) : post({ type: 'pass', key });
  }

  /** The answer follows the drawing. Ahead of it, it would use up a frame just to hide the cursor. */
  private announceSoon(): void {
    this.answer ??= setImmediate(() => {
      this.answer = undefined;
      if (!this.panel.overlays.top) this.setAside = undefined;
      this.captured = this.wanted;
      this.panel.post({ type: 'capture', captured: this.captured, serial: this.serial });
    });
  }
}
