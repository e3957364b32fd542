import { count } from '../../engine/platform/text.ts';
import { HOLD_REASONS } from '../../engine/session/after-verdict.ts';
import type { SessionEvent } from '../../engine/session/events.ts';
import { describeVerdict } from '../../engine/verify/describe.ts';
import { offerWithCommands } from '../features/memory/offers.ts';

/** The line that a run without a screen prints for an event, if it prints one. */
export function narrate(event: SessionEvent): string | undefined {
  switch (event.type) {
    case 'injected': {
      const given = event.injection.trace.filter(({ included }) => included);
      const lessons = given.filter(({ entry }) => entry.category === 'mistakes').length;
      const notes = given.length - lessons;
      const counts = [lessons > 0 && count(lessons, 'lesson'), notes > 0 && count(notes, 'note')].filter(Boolean);
      return given.length > 0 ? `memory: ${counts.join(' and ')} injected` : undefined;
    }
    case 'vetoed':
      return `vetoed ${event.call.name}: ${event.reason}`;
    case 'verify-end':
      return event.verdict && describeVerdict(event.verdict);
    case 'held':
      return event.reason && `stopped: ${HOLD_REASONS[event.reason]}`;
    case 'feedback':
      return `fix round ${event.round}`;
    case 'lesson':
      return `lesson (${event.entry.resolved ? 'fixed' : 'unresolved'}): ${event.entry.summary}`;
    case 'moved':
      return event.away ? `The agent works in its worktree ${event.root}. Run undo and diff there.` : undefined;
    case 'offer':
      return offerWithCommands(event);
    case 'notice':
      return event.message;
    case 'fault':
      return `${event.part} failed: ${event.message}`;
    default:
      return undefined;
  }
}
