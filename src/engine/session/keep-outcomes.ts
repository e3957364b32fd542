import { basename } from 'node:path';
import { type Emit, guarded } from '../platform/notices.ts';
import type { Workspace } from '../platform/workspace.ts';
import { Outcomes } from '../review/outcomes.ts';
import type { SessionEvent } from './events.ts';

/** A listener that keeps each verdict, and the agent of each turn that changes a file, for the timeline. */
export function keepOutcomes(workspace: () => Workspace, emit: Emit): (event: SessionEvent) => void {
  const keep = (write: (outcomes: Outcomes) => void): void =>
    void guarded(emit, 'checkpoints', () => write(new Outcomes(workspace())));
  let agent = '';
  let turnId = '';
  return (event) => {
    if (event.type === 'agent') agent = event.name ?? basename(event.command[0]);
    else if (event.type === 'turn-start') turnId = event.id;
    else if (event.type === 'changed') keep((outcomes) => outcomes.ran(turnId, agent));
    else if (event.type === 'verify-end') keep((outcomes) => event.verdict && outcomes.judged(event.verdict));
    else if (event.type === 'accepted') keep((outcomes) => outcomes.accepted());
  };
}
