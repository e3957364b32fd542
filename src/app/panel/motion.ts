import type { Activity } from '../../components/braille.ts';
import type { Phase } from '../../components/gauges.ts';
import type { ToolKind } from '../../engine/agents/events.ts';
import type { SessionEvent } from '../../engine/session/events.ts';
import type { State } from './state.ts';

export const TOOL_ACTIVITIES: Readonly<Record<ToolKind, Activity>> = {
  read: 'reading',
  search: 'searching',
  edit: 'editing',
  shell: 'running',
  fetch: 'fetching',
  recall: 'recalling',
  other: 'running',
};

const FRAME_MS = 125;
/** How long a chunk of text, or a tool that was over in an instant, stays on show. */
const AFTERGLOW_MS = 700;
/** A wait can last all night, so its motion comes to rest. */
const WAITING_FRAMES = 48;
/** The frame that stands for each motion when motion is reduced. */
const STILL: Phase = { field: 6, crest: 0 };

/** What the field shows, and how far it has moved. It holds a timer only while something is going on. */
export class Motion {
  private shown: Activity = 'idle';
  private frame = 0;
  private chunks = 0;
  private glow?: { readonly activity: Activity; readonly until: number };
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly reduced: boolean,
    private readonly onFrame: () => void,
  ) {}

  /** Whether another frame is on its way. */
  get moving(): boolean {
    return this.timer !== undefined;
  }

  hear(event: SessionEvent): void {
    const until = performance.now() + AFTERGLOW_MS;
    if (event.type === 'token') {
      this.chunks++;
      this.glow = { activity: 'answering', until };
    } else if (event.type === 'tool-start') this.glow = { activity: TOOL_ACTIVITIES[event.call.kind], until };
    else if (event.type === 'edit') this.glow = { activity: 'editing', until };
    else if (event.type === 'turn-start' || event.type === 'verify-start') this.glow = undefined;
  }

  /** Reads the motion for a frame, and asks for the next frame if there will be one. */
  read(state: State, asking: boolean): { activity: Activity; phase: Phase } {
    const activity = asking ? 'waiting' : this.activityOf(state);
    if (activity !== this.shown) [this.shown, this.frame] = [activity, 0];
    if (activity === 'idle' || (activity === 'waiting' && this.frame >= WAITING_FRAMES)) this.rest();
    else this.timer ??= setTimeout(() => this.tick(), FRAME_MS);
    const field = activity === 'answering' ? this.chunks : this.frame;
    return { activity, phase: this.reduced ? STILL : { field, crest: this.chunks } };
  }

  private activityOf({ waiting, compacting, verifying, provisional, working, tools }: State): Activity {
    if (verifying && !provisional) return 'verifying';
    if (waiting) return 'waiting';
    if (compacting) return 'compacting';
    if (!working) return 'idle';
    const tool = tools.at(-1);
    if (tool) return TOOL_ACTIVITIES[tool.kind];
    return this.glow && performance.now() < this.glow.until ? this.glow.activity : 'thinking';
  }

  private tick(): void {
    this.timer = undefined;
    this.frame++;
    this.onFrame();
  }

  private rest(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }
}
