import { redact } from '../../platform/redact.ts';
import { clip, oneLine } from '../../platform/text.ts';
import { firstSentence, MAX_SUBJECT } from '../../worktrees/commit.ts';

const MAX_LABEL = 200;

/** The words with which GitHub closes an issue. */
const CLOSES =
  /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +(?:issue +)?((?:[\w.-]+\/[\w.-]+)?#\d+|https:\/\/[\w.-]+\/[\w.-]+\/[\w.-]+\/issues\/\d+)\b/gi;

const ORDERS_CHANGE =
  /^(?:please |can you |could you )?(?:add|bump|change|convert|correct|create|delete|document|drop|extract|fix|implement|introduce|migrate|move|refactor|remove|rename|repair|replace|rewrite|split|support|update|upgrade)\b/i;

export const tidyLabel = (label: string): string => clip(oneLine(redact(label)), MAX_LABEL);

/** What a prompt is called: its first line, or where that is too long for a subject, its first sentence. */
export function labelOf(prompt: string): string {
  const [firstLine = ''] = redact(prompt).trim().split('\n', 1);
  const line = firstLine.replace(/^#+ /, '');
  return tidyLabel(line.length > MAX_SUBJECT ? firstSentence(line) : line);
}

/** Any other prompt may be a mere question. */
export const ordersChange = (prompt: string): boolean => ORDERS_CHANGE.test(prompt.trim());

/** The issues that a text says it closes, as in `#12`. */
export function issuesClosedBy(text: string): string[] {
  return [...new Set([...text.matchAll(CLOSES)].map(([, reference = '']) => reference))];
}

/** For a commit's message. Only the pull request closes issues, since only it knows whether the work is whole. */
export const closingNothing = (text: string): string => text.replace(CLOSES, 'see $1');
