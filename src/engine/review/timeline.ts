import { readLog } from '../checkpoints/git/position.ts';
import type { Shadow } from '../checkpoints/shadow.ts';
import type { TurnRecord } from '../checkpoints/turns.ts';
import type { Workspace } from '../platform/workspace.ts';
import { type Counts, sumCounts } from './comparison.ts';
import { type Outcome, Outcomes } from './outcomes.ts';
import { countTurnLines } from './turn-changes.ts';

/** Something that git did between turns. */
interface GitEvent {
  readonly turn?: undefined;
  readonly time: number;
  readonly text: string;
  /** The commit that was made, if one was. */
  readonly commit?: string;
}

export interface TurnEntry {
  readonly turn: TurnRecord;
  /** What the checks said of the files that it left, if they ran on them. */
  readonly outcome?: Outcome;
  readonly agent?: string;
  readonly size?: Counts;
}

export type StoryEntry = TurnEntry | GitEvent;

/** Counting a turn's lines means reading its files, so it is done for the latest alone. */
const MAX_SIZED = 100;
/** Far more than a timeline has turns. */
const MAX_MOVES = 1000;

function describe(commit: string, subject: string, move: string): Omit<GitEvent, 'time'> | undefined {
  const [, action = '', detail = ''] = /^(.*?): (.*)$/.exec(move) ?? [];
  const [, from, to] = /^moving from (\S+) to (\S+)$/.exec(detail) ?? [];
  const short = (name = ''): string => name.replace(/^([\da-f]{7})[\da-f]{33,}$/, '$1');
  if (action === 'checkout') return from === to ? undefined : { text: `switched from ${short(from)} to ${short(to)}` };
  if (/^(commit|cherry-pick|revert)/.test(action)) return { commit, text: subject };
  // A rebase logs each of its steps, and a stash a reset that goes nowhere.
  if (/\((?!finish)\w+\)$/.test(action) || move === 'reset: moving to HEAD') return undefined;
  return {
    text:
      action === 'reset'
        ? `reset to ${short(detail.replace('moving to ', ''))}`
        : action.replace(' (finish)', '') || move,
  };
}

/** The commits, branch changes, merges and the like since a time, newest first. */
async function readGitEvents(workspace: Workspace, since: number): Promise<GitEvent[]> {
  if (!workspace.project.gitDir) return [];
  const lines = await readLog(
    workspace,
    '-g',
    `-${MAX_MOVES}`,
    '--date=unix',
    '--format=%H%x00%gd%x00%gs%x00%s',
    'HEAD',
  );
  return lines.flatMap((line) => {
    const [commit = '', when = '', move = '', subject = ''] = line.split('\0');
    const event = describe(commit, subject, move);
    const time = 1000 * Number(/\{(\d+)\}/.exec(when)?.[1]);
    return event && time + 1000 > since ? { ...event, time } : [];
  });
}

/** Git's clock has only seconds, so within one it is where HEAD stood that tells which came first. */
function isAfter({ time, commit, text }: GitEvent, turn: TurnRecord): boolean {
  if (time > turn.time || time + 1000 <= turn.time) return time > turn.time;
  return commit ? commit !== turn.git?.commit : !text.endsWith(` to ${turn.git?.branch}`);
}

/** The entries of a timeline, which is newest first, with what is known of each and what git did between them. */
export async function readStory(workspace: Workspace, timeline: readonly TurnRecord[]): Promise<StoryEntry[]> {
  const oldest = timeline.at(-1);
  if (!oldest) return [];
  const { trees, agents } = new Outcomes(workspace);
  const events = await readGitEvents(workspace, oldest.time);
  return timeline.flatMap((turn) => {
    const earlier = events.findIndex((event) => !isAfter(event, turn));
    const entry = { turn, outcome: trees.get(turn.after.tree), agent: agents.get(turn.id) };
    return [...events.splice(0, earlier < 0 ? events.length : earlier), entry];
  });
}

/** The same with the size of each turn. If a checkpoint has lost its files, they go without. */
export async function withSizes(shadow: Shadow, story: readonly StoryEntry[]): Promise<StoryEntry[]> {
  const turns = story.flatMap(({ turn }) => turn ?? []).slice(0, MAX_SIZED);
  const lines = await countTurnLines(shadow, turns).catch(() => undefined);
  return story.map((entry) => {
    const counts = entry.turn && lines?.get(entry.turn.id);
    return counts ? { ...entry, size: sumCounts(counts.values()) } : entry;
  });
}
