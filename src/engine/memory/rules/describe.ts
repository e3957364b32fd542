import { clip, oneLine } from '../../platform/text.ts';
import type { Target } from '../entry.ts';

/** What a rule does, to follow "it". */
export function describeTarget({ kind, text }: Target, files: readonly string[] = []): string {
  const quoted = `\`${clip(oneLine(text), 60)}\``;
  if (kind === 'pattern') return `rejects ${quoted}${files.length > 0 ? ` in ${files.join(', ')}` : ''}`;
  return kind === 'command' ? `refuses ${quoted}` : `protects ${quoted}`;
}
