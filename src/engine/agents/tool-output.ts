import { endOf, startOf } from '../platform/text.ts';

const KEPT = 1000;

/** An error stands at one end of a tool's output or the other. The cuts fall between lines, so that no secret is halved. */
export function toolOutput(output: unknown): string | undefined {
  if (typeof output !== 'string') return undefined;
  if (output.length <= 2 * KEPT) return output;
  const start = startOf(output, KEPT);
  const end = endOf(output, KEPT);
  return `${start.slice(0, start.lastIndexOf('\n') + 1)}…${end.includes('\n') ? end.slice(end.indexOf('\n')) : ''}`;
}
