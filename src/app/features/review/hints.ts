import type { Hint } from '../../../components/sheet.tsx';
import { count } from '../../../engine/platform/text.ts';
import type { Reader } from './reader.ts';

const HINTS: Readonly<Record<string, readonly Hint[]>> = {
  tree: [
    ['j k', 'file'],
    ['l', 'code'],
    ['m', 'seen'],
    ['c', 'comment'],
    ['X', 'revert'],
  ],
  selection: [
    ['c', 'comment'],
    ['x', 'revert these lines'],
    ['esc', 'cancel'],
  ],
  file: [
    ['tab', 'next file'],
    ['m', 'seen'],
    ['c', 'comment'],
    ['X', 'revert'],
    ['enter', 'fold'],
  ],
  code: [
    ['c', 'comment'],
    ['x', 'revert'],
    ['m', 'seen'],
    ['v', 'select'],
    ['e', 'edit'],
  ],
  gap: [
    ['enter', 'show lines'],
    ['+', 'context'],
    [']', 'next hunk'],
    ['m', 'seen'],
  ],
  comment: [
    ['enter', 'edit'],
    ['d', 'delete'],
    ['p', 'preference'],
    ['P', 'rule'],
  ],
  finding: [
    ['a', 'accept'],
    ['b', 'send back'],
    ['}', 'next'],
    ['e', 'edit'],
  ],
  remark: [
    ['tab', 'next file'],
    ['m', 'seen'],
  ],
};

/** The keys that matter most where the cursor is, as many as fit. */
export function hintsFor(reader: Reader, drafts: number, inTree: boolean, cols: number): Hint[] {
  const own = HINTS[inTree ? 'tree' : reader.isSelecting ? 'selection' : (reader.row?.kind ?? '')] ?? [];
  const send: Hint[] = drafts > 0 ? [['s', `send ${count(drafts, 'comment')}`]] : [];
  const last: Hint[] = [['?', 'keys'], ...(reader.isSelecting ? [] : [['esc', 'close'] as const])];
  const hints: Hint[] = [...send, ...own, ['C', 'commit'], ['r', 'range'], ['/', 'search']];
  const widthOf = (some: readonly Hint[]): number =>
    some.reduce((sum, [key, label]) => sum + key.length + label.length + 4, 0);
  while (hints.length > 0 && widthOf([...hints, ...last]) > cols) hints.pop();
  return [...hints, ...last];
}
