import { TARGET_KINDS, type Target } from '../../../engine/memory/entry.ts';
import { forbiddenBy } from '../../../engine/memory/instructions/stance.ts';
import { callsRemovedBy } from '../../../engine/memory/rules/propose.ts';
import { oneLine } from '../../../engine/platform/text.ts';
import type { Comment } from '../../../engine/review/notes.ts';
import { describePlace, type PlacedComment } from '../../../engine/review/prompt.ts';
import type { Review } from '../../../engine/review/review.ts';
import type { Actions } from './actions.ts';
import type { Entry } from './entry-line.tsx';

const ASKS: Readonly<Record<Target['kind'], string>> = {
  command: 'Refuse commands that start so',
  path: 'Refuse to write these files',
  pattern: 'Fail a turn that adds this code',
};

/** Writes a comment, or edits one. An edited comment waits to be sent again. */
export function commentEntry(review: Review, placed: PlacedComment): Entry {
  const { comment } = placed;
  return {
    title: `Comment on ${describePlace(placed)}`,
    prompt: '›',
    value: oneLine(comment.text),
    hints: 'enter save   esc cancel',
    submit: (text) => review.saveComments([{ ...comment, text, sentAt: undefined }]),
  };
}

/** What a comment may mean to forbid: what it says, a call on its lines, or else its file. */
function suggestionsFor({ text, anchor, path }: Comment): Target[] {
  const code = (anchor?.code ?? []).flatMap((line) => (line.startsWith('-') ? [] : line.slice(1)));
  const calls = callsRemovedBy([{ path, removed: code, added: [] }]);
  const named = calls.find((call) => text.includes(/\w+(?=!?\()/.exec(call)?.[0] ?? call));
  const pattern = { kind: 'pattern', text: named ?? calls[0] ?? code[0]?.trim() ?? '' } as const;
  const file = { kind: 'path', text: `/${path}` } as const;
  return [forbiddenBy(text, []) ?? [], anchor ? [pattern, file] : [file, pattern]].flat();
}

/** Asks what a rule with a comment's words should forbid. */
export function ruleEntry(actions: Actions, comment: Comment, wanted?: Target['kind']): Entry {
  const suggestions = suggestionsFor(comment);
  const kind = wanted ?? suggestions[0]?.kind ?? 'path';
  const next = TARGET_KINDS[(TARGET_KINDS.indexOf(kind) + 1) % TARGET_KINDS.length];
  return {
    title: ASKS[kind],
    prompt: `${kind} ›`,
    value: suggestions.find((each) => each.kind === kind)?.text ?? '',
    hints: `enter enforce   tab ${next}   esc cancel`,
    other: () => ruleEntry(actions, comment, next),
    submit: (text) => actions.keepAsRule(comment, { kind, text }),
  };
}
