import type { Activity } from '../../../components/braille.ts';
import { type TaskProgress, taskLine } from '../../../components/task-line.ts';
import type { Palette } from '../../../components/theme.ts';
import type { TaskEvent } from '../../../engine/factory/task/events.ts';
import type { Workspace } from '../../../engine/platform/workspace.ts';
import { cost, duration } from '../../cli/columns.ts';
import { TOOL_ACTIVITIES } from '../../panel/motion.ts';
import { currentTheme } from '../../panel/themes.ts';

const FRAME_MS = 125;
/** Room for the terminal to echo ^C without starting a new row. */
const MARGIN = 3;
const ERASE_LINE = '\r\x1b[2K';

const STATE_ACTIVITIES: Readonly<Record<string, Activity>> = {
  provisioning: 'fetching',
  running: 'thinking',
  linting: 'verifying',
};

const WAITING: Partial<TaskProgress> = { state: 'waiting', activity: 'fetching' };

/** One line under a task's output that shows what it is doing. It moves from the first event until `dispose`. */
export class LiveLine {
  private readonly colors: Palette;
  private readonly began = Date.now();
  private progress: TaskProgress = { id: '', state: 'pending', activity: 'fetching' };
  private waits = false;
  private timer?: NodeJS.Timeout;

  constructor(workspace: Workspace) {
    this.colors = currentTheme(workspace).colors;
  }

  hear(event: TaskEvent): void {
    this.progress = { ...this.progress, ...changeFor(event) };
    this.waits = event.type === 'notice' ? (event.waits ?? this.waits) : false;
    this.timer ??= setInterval(() => this.draw(), FRAME_MS);
  }

  /** Makes room for a line that is to stay. */
  clear(): void {
    if (this.timer) process.stdout.write(ERASE_LINE);
  }

  dispose(): void {
    this.clear();
    clearInterval(this.timer);
    this.timer = undefined;
  }

  private draw(): void {
    const elapsed = Date.now() - this.began;
    const progress = { ...this.progress, ...(this.waits && WAITING), elapsed: duration(elapsed) };
    const line = taskLine(
      progress,
      Math.floor(elapsed / FRAME_MS),
      (process.stdout.columns || 80) - MARGIN,
      this.colors,
    );
    process.stdout.write(`\r${line}\x1b[K`);
  }
}

function changeFor(event: TaskEvent): Partial<TaskProgress> {
  if (event.type === 'begun' || event.type === 'under-way') return { id: event.id };
  if (event.type === 'cost') return { cost: cost(event.costUsd) };
  if (event.type === 'state')
    return { state: event.to, activity: STATE_ACTIVITIES[event.to] ?? 'running', step: undefined };
  if (event.type === 'step-start') return { step: event, activity: 'running' };
  if (event.type !== 'session') return {};
  const inner = event.event;
  if (inner.type === 'tool-start') return { activity: TOOL_ACTIVITIES[inner.call.kind] };
  if (inner.type === 'token') return { activity: 'answering' };
  if (inner.type === 'verify-start') return { activity: 'verifying' };
  return ['tool-end', 'turn-start', 'feedback'].includes(inner.type) ? { activity: 'thinking' } : {};
}
