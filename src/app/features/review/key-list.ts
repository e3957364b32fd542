import type { KeyRows } from '../types.ts';

export const REVIEW_KEYS: KeyRows = [
  ['tab shift+tab', 'Go to the next or the previous file; so do J and K'],
  ['] [', 'Go to the next or the previous hunk'],
  ['} {', 'Go to the next or the previous finding or comment'],
  ['h l', 'Move between the file tree and the code'],
  ['/ n N', 'Search; go to the next or the previous match'],
  ['enter', 'Show hidden lines, fold or unfold a file, or edit a comment'],
  ['+ -', 'Show more or less context'],
  ['| f w', 'Switch side by side, the file tree, or changes of white space'],
  ['r R', 'Choose another range; read the files again'],
  ['e', 'Open the file at the line in your editor'],
  ['m M', 'Mark the file as seen and go on; mark all'],
  ['v', 'Start or end a selection of lines'],
  ['c', "Comment on the line, the selection, or from a file's name the file"],
  ['d', 'Delete the comment'],
  ['p P', 'Keep the comment as a preference; as a rule'],
  ['s', 'Send the comments to the agent'],
  ['a b', 'Accept the finding; send it back with the comments'],
  ['x X u', 'Revert the hunk or the selection; the file; undo that'],
  ['C', 'Commit'],
];
