import { existsSync, type Stats, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import type { ToolCall } from '../agents/events.ts';
import { findRenamed } from '../checkpoints/follow.ts';
import { guarded } from '../platform/notices.ts';
import { locateProject } from '../platform/project.ts';
import { isWithin, realPath } from '../platform/real-path.ts';
import { shellWords } from '../platform/shell-words.ts';
import type { Workspace } from '../platform/workspace.ts';
import { findAgentsWorktree } from '../worktrees/agents-own.ts';
import { environmentIn } from '../worktrees/environment.ts';
import type { SessionEvent } from './events.ts';
import { createParts, disposeParts, type Parts } from './parts.ts';
import type { TurnPolicy } from './turn-policy.ts';

/** These say how a tree stands, so only the one that the agent is in may speak. */
const OF_ONE_TREE = new Set<SessionEvent['type']>(['outstanding', 'verdict-shared']);

export interface PlacesOptions extends Pick<Parts, 'workspace' | 'emit' | 'ask'> {
  readonly policy: TurnPolicy;
  readonly closing: AbortSignal;
  inTurn(): boolean;
  onMove(): void;
}

/**
 * The work trees that a session's agent works in: the one that it was started in, and any worktree of that repository
 * which it goes to by itself, as with `claude --worktree`. Each has its own checkpoints, checks and guardrails.
 */
export class Places {
  home: Parts;
  /** Where the agent was last known to work, and what undo and the other commands act on. */
  here: Parts;
  /** The one that made the latest offer. */
  offering: Parts;
  private readonly away = new Map<string, Parts>();
  private readonly left: Parts[] = [];
  /** The home's top folder, as the disk knows it whatever its name. */
  private folder: Stats;
  private readonly began = Date.now();

  constructor(private readonly options: PlacesOptions) {
    this.home = this.create(options.workspace);
    this.folder = statSync(options.workspace.project.root);
    this.here = this.home;
    this.offering = this.home;
  }

  get all(): Parts[] {
    return [this.home, ...this.away.values()];
  }

  /** Between turns, goes along if the project's folder has been renamed. Its checkpoints then follow. */
  followRename(): void {
    const old = this.home;
    const { workspace } = old;
    const root = this.options.inTurn() ? undefined : findRenamed(workspace.project.root, this.folder);
    if (!root) return;
    const inside = join(root, relative(workspace.project.root, realPath(workspace.cwd)));
    const cwd = existsSync(inside) ? inside : root;
    const env = environmentIn(workspace.env, { root, origin: workspace.project.root });
    this.folder = statSync(root);
    this.home = this.createLikeHome({ ...workspace, cwd, env, project: locateProject(root) });
    this.home.learning.log.agent = old.learning.log.agent;
    this.left.push(old);
    this.home.history.succeed(old.history);
    this.moveTo(this.home);
    this.home.emit({
      type: 'notice',
      level: 'info',
      message: `The project is now at ${root}. An agent that cannot find it there needs a restart.`,
    });
  }

  /** The agent's hooks say that it is in this folder. */
  arrive(cwd: string): void {
    const found = findAgentsWorktree(this.home.workspace, cwd);
    this.moveTo(found ? this.open(found.root) : this.home);
  }

  moveTo(place: Parts): void {
    if (place === this.here) return;
    this.here = place;
    this.options.onMove();
  }

  /** Where a call works. A worktree that is older than the session counts only once the agent has gone there. */
  of({ paths, cwd, command }: ToolCall): Parts {
    const [verb, folder] = shellWords(command?.split(/&&|;|\n/, 1)[0] ?? '') ?? [];
    const path = cwd && verb === 'cd' && folder ? resolve(cwd, folder) : (paths[0] ?? cwd);
    if (!path) return this.here;
    const found = findAgentsWorktree(this.home.workspace, path);
    if (found && (this.away.has(found.root) || found.isNewerThan(this.began))) return this.open(found.root);
    // What reaches outside every tree is judged by the rules of the one that it starts from.
    return isWithin(realPath(path), this.home.workspace.project.root) ? this.home : this.here;
  }

  /** An agent may remove its worktree, even in the middle of a turn. */
  isGone(place: Parts): boolean {
    return place !== this.home && !existsSync(place.workspace.project.root);
  }

  /** Lets go of the worktrees that are gone, so that a new one of the same name starts afresh. */
  forgetGone(): void {
    for (const place of this.all.filter((each) => this.isGone(each))) {
      this.away.delete(place.workspace.project.root);
      this.left.push(place);
      if (place === this.here) this.moveTo(this.home);
    }
  }

  async dispose(): Promise<void> {
    await Promise.all([...this.all, ...this.left].map((place) => place.ready.then(() => disposeParts(place))));
  }

  private open(root: string): Parts {
    const known = this.away.get(root);
    if (known) return known;
    const { workspace: started } = this.home;
    const env = environmentIn(started.env, { root, origin: started.project.root });
    const place = this.createLikeHome({ ...started, cwd: root, env, project: locateProject(root) }, () =>
      this.providePackages(root),
    );
    this.away.set(root, place);
    return place;
  }

  private createLikeHome(workspace: Workspace, prepare?: () => Promise<void>): Parts {
    const { gate, verification } = this.home;
    const place = this.create(workspace, prepare);
    place.gate.takeOver(gate);
    place.verification.enabled = verification.enabled;
    place.verification.holdsFeedback = verification.holdsFeedback;
    return place;
  }

  /** Agents make their worktrees without packages, and no check could run in one. */
  private async providePackages(root: string): Promise<void> {
    const { workspace } = this.home;
    const [{ readDonor }, { copyPackages }] = await Promise.all([
      import('../worktrees/prepare.ts'),
      import('../worktrees/packages.ts'),
    ]);
    await copyPackages([await readDonor(workspace.project.root, workspace.env)], root, this.options.closing);
  }

  private create(workspace: Workspace, prepare?: () => Promise<void>): Parts {
    const { ask, policy, inTurn, closing } = this.options;
    const emit = (event: SessionEvent): void => {
      if (event.type === 'offer') this.offering = place;
      const isSilent =
        (OF_ONE_TREE.has(event.type) && place !== this.here) ||
        (prepare && event.type !== 'token' && this.isGone(place));
      if (!isSilent) this.options.emit(event);
    };
    const ready = prepare ? guarded(emit, 'verify', prepare, closing) : Promise.resolve();
    const place: Parts = createParts({ workspace, emit, ask, ready }, policy, inTurn);
    return place;
  }
}
