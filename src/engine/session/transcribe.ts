import { relative } from 'node:path';
import type { ToolCall } from '../agents/events.ts';
import { headline } from '../memory/render.ts';
import { describeFailure } from '../verify/describe.ts';
import { isDecided } from '../verify/verdict.ts';
import type { SessionEvent } from './events.ts';

/** An event as a transcript holds it, or `undefined` if it says nothing about the work. */
export function transcribe(event: SessionEvent, root: string): [type: string, properties: object] | undefined {
  const tool = ({ name, paths, command }: ToolCall): object => ({
    name,
    command,
    paths: paths.map((path) => relative(root, path)),
  });
  switch (event.type) {
    case 'turn-start':
      return [event.type, { prompt: event.prompt }];
    case 'turn-end':
      return [event.type, { outcome: event.outcome, rounds: event.rounds, reply: event.reply }];
    case 'tool-start':
      return ['tool', tool(event.call)];
    case 'tool-end':
      return event.failed ? ['tool-failed', { error: event.error }] : undefined;
    case 'vetoed':
      return ['refused', { ...tool(event.call), reason: event.reason }];
    case 'changed':
      return [event.type, { paths: event.paths }];
    case 'verify-end': {
      if (!event.verdict || !isDecided(event.verdict)) return undefined;
      const { status, introduced } = event.verdict;
      return ['verdict', { status, failures: introduced.slice(0, 50).map(describeFailure) }];
    }
    case 'feedback':
      return [event.type, { round: event.round }];
    case 'accepted':
      return [event.type, { count: event.failures.length }];
    case 'lesson':
      return [event.type, { summary: event.entry.summary, fix: event.entry.fix, times: event.entry.repeatCount }];
    case 'injected': {
      const entries = event.injection.trace.flatMap(({ entry, included }) => (included ? headline(entry, 200) : []));
      return entries.length > 0 ? [event.type, { entries }] : undefined;
    }
    case 'restored':
      return [event.direction, { files: event.paths.slice(0, 5).join(', ') }];
    case 'steps':
      return [event.type, { open: event.steps.flatMap(({ text, done }) => (done ? [] : text)) }];
    case 'compaction':
      return [event.type, { active: event.active }];
    default:
      return undefined;
  }
}
