import { clip, oneLine } from '../platform/text.ts';
import { clock } from './clock.ts';
import { OWN_CURSOR_COLOUR } from './host-modes.ts';
import type { HostTerminal } from './host-terminal.ts';
import type { Emulator } from './xterm/emulator.ts';

const MAX_TITLE = 500;
/** A binary file holds thousands of bells. */
const BELL_EVERY_MS = 100;

const osc = (code: number, data: string): string => `\x1b]${code};${data.replace(/[\x00-\x1f\x7f-\x9f]/g, '')}\x1b\\`;

export function clipboardWrite(text: string): string {
  return osc(52, `c;${Buffer.from(text).toString('base64')}`);
}

/** A desktop notification in the dialect of this terminal, and the bell, which all of them know. */
export function notification(text: string, { TERM = '', TERM_PROGRAM = '' }: HostTerminal['env']): string {
  const body = clip(oneLine(text), 200);
  if (TERM.includes('kitty')) return `${osc(99, `;Reckoner: ${body}`)}\x07`;
  if (/iterm|ghostty|wezterm/i.test(TERM_PROGRAM + TERM)) return `${osc(9, `Reckoner: ${body}`)}\x07`;
  return `${osc(777, `notify;Reckoner;${body}`)}\x07`;
}

/** What the agent says beside its screen. Titles, bells, notifications and clipboard writes reach the real terminal. */
export class Announcements {
  title = '';
  /** The payload of the last OSC 7501, such as `state=working`. */
  programStatus?: string;
  onChange?: () => void;
  private rungAt = Number.NEGATIVE_INFINITY;

  constructor(
    { terminal }: Emulator,
    private readonly host: HostTerminal,
    reply: (text: string) => void,
  ) {
    const pass = (code: number, allowed: (data: string) => boolean, undoing?: (data: string) => string | undefined) =>
      terminal.parser.registerOscHandler(code, (data) => {
        if (allowed(data)) host.write(osc(code, data), undoing?.(data));
        return true;
      });
    const always = (): boolean => true;
    pass(9, always, (data) => (data.startsWith('4;') ? osc(9, '4;0') : undefined));
    pass(777, (data) => data.startsWith('notify;'));
    pass(99, (data) => !/^[^;]*p=(?:\?|alive)/.test(data));
    pass(52, (data) => /^\w*;[\w+/=]*$/.test(data));
    pass(
      12,
      (data) => !data.includes('?'),
      () => OWN_CURSOR_COLOUR,
    );
    pass(112, always);

    terminal.onBell(() => {
      if (clock() - this.rungAt < BELL_EVERY_MS) return;
      this.rungAt = clock();
      host.write('\x07');
    });
    terminal.onTitleChange((text) => {
      const title = text.slice(0, MAX_TITLE);
      if (title === this.title) return;
      this.title = title;
      this.showTitle();
      this.onChange?.();
    });
    terminal.parser.registerOscHandler(7501, (status) => {
      if (status === '?') reply(osc(7501, '?'));
      else if (status !== this.programStatus) {
        this.programStatus = status;
        this.onChange?.();
      }
      return true;
    });
  }

  showTitle(): void {
    this.host.write(osc(0, this.title));
  }
}
