import type { Finding } from '../../../engine/review/findings.ts';
import type { Comment } from '../../../engine/review/notes.ts';
import type { ReviewFile } from '../../../engine/review/review.ts';
import { type Actions, linesOn } from './actions.ts';
import { commentEntry, ruleEntry } from './entries.ts';
import type { Entry } from './entry-line.tsx';
import type { Reader } from './reader.ts';
import { Search } from './search.ts';
import { HUNK, NOTE, seek } from './seek.ts';

/** What a key does. Text that it gives, at once or later, is shown to the user. */
export type KeyActions = Record<string, (() => unknown) | undefined>;

export const WHEEL_LINES = 3;

export function goToFile(reader: Reader, index: number): void {
  if (reader.review.files[index]) reader.jump({ file: index, row: 0 });
}

/** The keys that move the cursor. In the file tree, a step is a file. */
export function movingKeys(reader: Reader, height: number, inTree: boolean): KeyActions {
  const { review, pages } = reader;
  const last = (): number => review.files.length - 1;
  const byFiles = (files: number) => () => goToFile(reader, Math.max(0, Math.min(last(), reader.cursor.file + files)));
  const round = (step: number) => () => goToFile(reader, (reader.cursor.file + step + last() + 1) % (last() + 1));
  const byRows = (rows: number): (() => void) => (inTree ? byFiles(rows) : () => reader.move(rows));
  const byPage = (share: number): (() => void) => {
    const lines = Math.round(share * Math.max(1, height - 2));
    return inTree ? byFiles(lines) : () => reader.scroll(lines);
  };
  const go = (quarry: typeof HUNK, direction: 1 | -1, none: string) => async () =>
    (await seek(reader, quarry, direction)) ? undefined : none;
  return {
    'down j ctrl+n': byRows(1),
    'up k ctrl+p': byRows(-1),
    'pagedown space ctrl+f': byPage(1),
    'pageup ctrl+b': byPage(-1),
    'ctrl+d': byPage(0.5),
    'ctrl+u': byPage(-0.5),
    'home g': () => goToFile(reader, 0),
    'end G': () => last() >= 0 && reader.jump({ file: last(), row: inTree ? 0 : pages.rowsOf(last()).length - 1 }),
    'tab J': round(1),
    'shift+tab K': round(-1),
    ']': go(HUNK, 1, 'That is the last hunk.'),
    '[': go(HUNK, -1, 'That is the first hunk.'),
    '}': go(NOTE, 1, 'There is no finding or comment.'),
    '{': go(NOTE, -1, 'There is no finding or comment.'),
  };
}

function setSearch(reader: Reader, text: string): void {
  reader.search = text ? new Search(text) : undefined;
  reader.relayOut();
}

export function searchingKeys(reader: Reader, ask: (entry: Entry) => void): KeyActions {
  async function find(direction: 1 | -1): Promise<string | undefined> {
    const { search, review } = reader;
    if (!search) return 'Press / to search.';
    const found = await seek(reader, await search.quarryIn(review), direction);
    return found ? undefined : `"${search.text}" is not in these changes.`;
  }
  function submit(text: string): unknown {
    setSearch(reader, text);
    return find(1);
  }
  return {
    '/': () => ask({ title: 'Search', prompt: '/', value: '', hints: 'enter find   esc cancel', submit }),
    n: () => find(1),
    N: () => find(-1),
  };
}

/** Esc ends a selection, or else a search, or else the review. */
export function goBack(reader: Reader, close?: () => void): void {
  if (reader.isSelecting) reader.setSelecting(false);
  else if (reader.search) setSearch(reader, '');
  else close?.();
}

function markSeen(reader: Reader, file: ReviewFile): string | undefined {
  const { review, pages, cursor } = reader;
  pages.setFolded(file);
  review.setSeen([file], !file.seen);
  if (file.seen) return undefined;
  const unseen = [...review.files.keys()].filter((index) => !review.files[index]?.seen);
  goToFile(reader, unseen.find((index) => index > cursor.file) ?? unseen[0] ?? cursor.file);
  return unseen.length === 0 ? 'Every file is seen. C commits.' : undefined;
}

function open(reader: Reader, file: ReviewFile, ask: (entry: Entry) => void): unknown {
  const { row, pages, review } = reader;
  if (row?.kind === 'comment') return ask(commentEntry(review, row.placed));
  if (row?.kind === 'remark' && row.opens === 'large') return review.load(file.bytePath, true);
  if (row?.kind === 'gap' && row.hidden.from === row.hidden.to)
    return 'This file is too large to show more of. e opens it.';
  if (row?.kind === 'gap') pages.reveal(file, row);
  if (row?.kind === 'file' || (row?.kind === 'remark' && row.opens)) pages.setFolded(file, !pages.isFolded(file));
  return reader.relayOut();
}

/** The comment under the cursor, or else the one that stands right beneath it, as one does that was just written. */
function commentAt({ pages, cursor }: Reader): Comment | undefined {
  const rows = pages.rowsOf(cursor.file).slice(cursor.row, cursor.row + 2);
  return rows.flatMap((row) => (row.kind === 'comment' ? row.placed.comment : []))[0];
}

/** The line to open an editor at: the cursor's, or else the next that is shown. */
function lineToEdit({ pages, cursor, subject }: Reader): number {
  const rows = pages.rowsOf(cursor.file).filter(({ kind }) => kind === 'code');
  const from = subject?.line ?? 0;
  return (subject?.kind === 'code' ? subject : (rows.find(({ line }) => line >= from) ?? rows.at(-1)))?.line ?? 1;
}

/** The keys that act on what is under the cursor. */
export function actingKeys(reader: Reader, actions: Actions, ask: (entry: Entry) => void): KeyActions {
  const { review, pages } = reader;
  const onFile = (act: (file: ReviewFile) => unknown) => () => reader.file && act(reader.file);
  const lineAtCursor = (): number[] => linesOn(reader.subject ? [reader.subject] : []);
  const onComment = (act: (comment: Comment) => unknown) => () => {
    const comment = commentAt(reader);
    return comment ? act(comment) : 'Move to a comment first. } goes to the next one.';
  };
  const onFinding = (act: (file: ReviewFile, finding: Finding) => unknown) =>
    onFile((file) =>
      reader.row?.kind === 'finding'
        ? act(file, reader.row.finding)
        : 'Move to a finding first. } goes to the next one.',
    );
  const changeContext = (direction: 1 | -1) => () => {
    const lines = pages.changeContext(direction);
    reader.relayOut();
    return lines ? `${lines} lines of context.` : 'Whole files.';
  };
  return {
    enter: onFile((file) => open(reader, file, ask)),
    '+ =': changeContext(1),
    '-': changeContext(-1),
    async w() {
      review.ignoresSpace = !review.ignoresSpace;
      await actions.refresh();
      return `Changes of white space are ${review.ignoresSpace ? 'hidden' : 'shown'}.`;
    },
    R: () => actions.refresh(),
    'v V': () => reader.setSelecting(!reader.isSelecting),
    c: onFile((file) => {
      review.requireRoomForComment();
      const comment = review.draft(file, reader.isSelecting ? linesOn(reader.selection) : lineAtCursor());
      const entry = commentEntry(review, { comment });
      function submit(text: string): void {
        reader.setSelecting(false);
        entry.submit(text);
      }
      ask({ ...entry, submit });
    }),
    'd delete': onComment((comment) => actions.deleteComment(comment)),
    p: onComment((comment) => actions.keepAsPreference(comment)),
    P: onComment((comment) => ask(ruleEntry(actions, comment))),
    a: onFinding((_, finding) => actions.accept(finding)),
    b: onFinding((file, finding) => actions.sendBack(file, finding, lineAtCursor())),
    m: onFile((file) => markSeen(reader, file)),
    M() {
      for (const file of review.files) pages.setFolded(file);
      review.setSeen(review.files, !review.files.every(({ seen }) => seen));
    },
    x: onFile((file) => actions.revertHunk(file)),
    X: onFile((file) => actions.revertFile(file)),
    u: () => actions.undo(),
    e: onFile((file) => actions.edit(file, lineToEdit(reader))),
  };
}
