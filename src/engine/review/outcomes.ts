import { join } from 'node:path';
import { storeDirectory } from '../checkpoints/location.ts';
import type { TurnRecord } from '../checkpoints/turns.ts';
import { SetupError } from '../platform/errors.ts';
import { readBranch } from '../platform/head.ts';
import { JsonFile, type JsonFormat } from '../platform/json-file.ts';
import type { Workspace } from '../platform/workspace.ts';
import type { Verdict } from '../verify/types.ts';

/** A verdict, or `accepted` for failures that the user has taken as expected. */
export type Outcome = Verdict['status'] | 'accepted';

interface Stored {
  /** The last word on each tree that was checked, oldest first. */
  trees: [tree: string, outcome: Outcome][];
  /** Who ran each turn, oldest first. */
  agents: [turnId: string, agent: string][];
}

const FORMAT: JsonFormat<Stored> = { version: 1, isWhole: ({ trees, agents }) => [trees, agents].every(Array.isArray) };

/** Several times as many as there are checkpoints by default. */
const MAX_ROWS = 2000;

const withRow = <T>(rows: readonly [string, T][], key: string, value: T): [string, T][] =>
  [...rows.filter(([each]) => each !== key), [key, value] as [string, T]].slice(-MAX_ROWS);

/** What the timeline knows beyond its checkpoints: what the checks said of each tree, and which agent ran each turn. */
export class Outcomes {
  private readonly file: JsonFile<Stored>;

  constructor({ home, project }: Workspace) {
    this.file = new JsonFile(join(storeDirectory(home, project.root), 'outcomes.json'), FORMAT);
  }

  get trees(): ReadonlyMap<string, Outcome> {
    return new Map(this.file.read()?.trees);
  }

  get agents(): ReadonlyMap<string, string> {
    return new Map(this.file.read()?.agents);
  }

  judged({ tree, status }: Verdict): void {
    // A turn that checks nothing says nothing against an earlier verdict on the same files.
    if (!tree || (status === 'unchecked' && this.trees.has(tree))) return;
    this.change((stored) => ({ trees: withRow(stored.trees, tree, status) }));
  }

  /** The user has accepted what the last verdict found. Changes to the checks then pass, and failures still do not. */
  accepted(): void {
    const [tree = '', outcome] = this.file.read()?.trees.at(-1) ?? [];
    if (outcome !== 'review' && outcome !== 'failed') return;
    this.change((stored) => ({
      trees: withRow<Outcome>(stored.trees, tree, outcome === 'review' ? 'passed' : 'accepted'),
    }));
  }

  ran(turnId: string, agent: string): void {
    this.change((stored) => ({ agents: withRow(stored.agents, turnId, agent) }));
  }

  private change(next: (stored: Stored) => Partial<Stored>): void {
    this.file.update({ trees: [], agents: [] }, (stored) => Object.assign(stored, next(stored)));
  }
}

/**
 * The last files that passed on this branch, as a checkpoint to go back to. `timeline` is newest first. The user may have
 * run the checks between turns, so the start of a turn counts too.
 */
export function findGreen(workspace: Workspace, timeline: readonly TurnRecord[]): TurnRecord {
  const { trees } = new Outcomes(workspace);
  const branch = readBranch(workspace.project);
  for (const [at, turn] of timeline.entries()) {
    const { kind, before, after, git, gitAfter = git, prompt, undoneAt } = turn;
    if (trees.get(after.tree) === 'passed' && !undoneAt && gitAfter?.branch === branch) {
      if (kind === 'manual') return turn;
      const time = timeline[at - 1]?.time ?? turn.time;
      return { ...turn, kind: 'manual', prompt: `after ${prompt}`, time, before: after, git: gitAfter };
    }
    if (trees.get(before.tree) === 'passed' && git?.branch === branch) {
      const maker = timeline.find((each) => each.kind === 'turn' && each.after.tree === before.tree);
      return { ...turn, kind: 'manual', prompt: maker ? `after ${maker.prompt}` : `before ${prompt}` };
    }
  }
  throw new SetupError('No checkpoint of this branch has passed the checks. Choose one from reckoner checkpoints.');
}
