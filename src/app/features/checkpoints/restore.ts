import { relative, resolve } from 'node:path';
import { findCheckpoint } from '../../../engine/checkpoints/find.ts';
import type { Direction, Preview } from '../../../engine/checkpoints/preview.ts';
import type { TurnRecord } from '../../../engine/checkpoints/turns.ts';
import { SetupError } from '../../../engine/platform/errors.ts';
import { realPath } from '../../../engine/platform/real-path.ts';
import { oneLine } from '../../../engine/platform/text.ts';
import type { Workspace } from '../../../engine/platform/workspace.ts';
import { findGreen } from '../../../engine/review/outcomes.ts';
import type { CommandResult, Handler } from '../types.ts';

const AUTHORS = { agent: 'the agent', user: 'not the agent', both: 'the agent and you', unknown: '' };

export function restore(direction: Direction): Handler {
  return ({ workspace, options, withSession }) =>
    withSession(async (session): Promise<CommandResult> => {
      // Whoever repeats an undo that was cut short wants that one finished, not the turn before it undone as well.
      const finished = await session.history.recover();
      if (finished && direction === 'undo') return { text: finished, data: { done: true, message: finished } };

      const { to } = options;
      const skip = Boolean(options.skip);
      if (skip && (to || options.dryRun))
        throw new SetupError('--skip changes no file. Give it without other options.');
      const request =
        typeof to === 'string'
          ? ({ direction: 'return', turn: findPoint(workspace, session.history.timeline(), to) } as const)
          : session.history.nextRestore(direction);
      const busy = session.history.refusal(request);
      if (busy) return refused(`Nothing was changed: ${busy}`);
      if (!request) return refused(await session.history.nothingToRestore(direction));
      const force = Boolean(options.force);
      const except = [options.except ?? []].flat() as string[];
      const leaveOut =
        except.length > 0 ? pathsIn(await session.history.previewRestore(request, { force }), except, workspace) : [];
      if (options.dryRun) return show(await session.history.previewRestore(request, { leaveOut, force }));

      const outcome = await session.history.restore(request, { leaveOut, force, skip });
      const hint = outcome.conflicts ? ' Add --except PATH to leave one as it is, or --force to overwrite it.' : '';
      return { text: outcome.message + hint, data: outcome, exitCode: outcome.done ? 0 : 1 };
    });
}

function findPoint(workspace: Workspace, timeline: readonly TurnRecord[], to: string): TurnRecord {
  return to.toLowerCase() === 'green' ? findGreen(workspace, timeline) : findCheckpoint(timeline, to);
}

function refused(message: string): CommandResult {
  return { text: message, data: { done: false, message }, exitCode: 1 };
}

/** A mistyped path would be restored after all, so one that matches nothing is an error. */
function pathsIn({ steps, refusal }: Preview, given: readonly string[], { cwd, project }: Workspace): string[] {
  if (refusal) return [];
  const isStep = (path: string): boolean => steps.some((step) => `${step.path}/`.startsWith(`${path}/`));
  return given.map((path) => {
    const found = [realPath(cwd), project.root].map((from) => relative(project.root, resolve(from, path))).find(isStep);
    if (!found) throw new SetupError(`${path} is not among the paths to restore. See them with --dry-run.`);
    return found;
  });
}

function show({ title, steps, warnings, refusal }: Preview): CommandResult {
  if (refusal) return refused(`Nothing would be changed: ${refusal}`);
  const lines = steps.map(({ action, path, author, uncertain, note }) => {
    const remark = [uncertain ? 'author uncertain' : AUTHORS[author], note].filter(Boolean).join(': ');
    return `  ${action.padEnd(9)}${oneLine(path)}${remark && `  (${remark})`}`;
  });
  const text = [title, ...(lines.length > 0 ? lines : ['  no file would change']), ...warnings].join('\n');
  return { text, data: { title, steps, warnings } };
}
