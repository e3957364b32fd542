import type { Reading } from './reading.ts';

/** The agent's keyboard. */
export interface Keyboard {
  paste(text: string): void;
  enter(asUser?: boolean): void;
  /** Resolves to what the screen says now. */
  look(): Promise<Reading>;
}

/** An Enter that follows a paste too closely is taken as part of it. */
const LOOK_MS = 150;
const LOOKS = 30;

/** What an agent shows in place of a long paste. */
const PASTE_LABEL = /^\[[^\]\n]*paste[^\]\n]*\]$/i;

const letters = (text: string): string => text.replace(/[^\p{L}\p{N}]+/gu, '');

/** Submits text as a user would, but only through an input box that is idle and empty. */
export class Typist {
  private keys = 0;

  constructor(private readonly keyboard: Keyboard) {}

  /** The user pressed a key. That ends any submission, and leaves its text in the box. */
  touched(): void {
    this.keys++;
  }

  /** `later`: the box has none of it. `pasted`: the text stands in the box, and Enter is left to the user. */
  async submit(text: string, asUser = false): Promise<'sent' | 'later' | 'pasted'> {
    const { keyboard, keys } = this;
    const before = await keyboard.look();
    if (before.state !== 'idle' || before.draft !== '' || keys !== this.keys) return 'later';
    keyboard.paste(text);
    let last = '';
    for (let look = 0; look < LOOKS; look++) {
      await new Promise((resolve) => setTimeout(resolve, LOOK_MS));
      const { state, draft = '' } = await keyboard.look();
      if (keys !== this.keys || state === 'waiting' || state === 'working') return 'pasted';
      const isOurs = PASTE_LABEL.test(draft) || (letters(draft) !== '' && letters(text).endsWith(letters(draft)));
      if (state === 'idle' && isOurs && draft === last) {
        keyboard.enter(asUser);
        return 'sent';
      }
      last = draft;
    }
    // A box that is redrawn at that moment drops the paste.
    return last === '' ? 'later' : 'pasted';
  }
}
