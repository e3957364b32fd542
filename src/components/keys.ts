import type { Key } from 'ink';
import { useInput } from 'ink';

const NAMED = {
  upArrow: 'up',
  downArrow: 'down',
  leftArrow: 'left',
  rightArrow: 'right',
  pageUp: 'pageup',
  pageDown: 'pagedown',
  home: 'home',
  end: 'end',
  return: 'enter',
  escape: 'escape',
  tab: 'tab',
  backspace: 'backspace',
  delete: 'delete',
} as const;

/** A key of `useInput` by the name that the docs use, as in `j`, `shift+tab` or `ctrl+w`. Pasted text is `text`. */
export function keyName(input: string, key: Key): string {
  const named = Object.entries(NAMED).find(([flag]) => key[flag as keyof typeof NAMED])?.[1];
  if (named === 'escape') return named;
  const modifiers = `${key.ctrl ? 'ctrl+' : ''}${key.meta ? 'alt+' : ''}${key.shift && named ? 'shift+' : ''}`;
  return modifiers + (named ?? (input === ' ' ? 'space' : input.length === 1 ? input : 'text'));
}

/** Runs the action whose names, with spaces between them, include the key that was pressed. */
export function useKeys(actions: Readonly<Record<string, (() => unknown) | false | undefined>>, isActive = true): void {
  useInput(
    (input, key) => {
      const name = keyName(input, key);
      const action = Object.entries(actions).find(([names]) => names.split(' ').includes(name))?.[1];
      if (action) action();
    },
    { isActive },
  );
}
