import { existsSync } from 'node:fs';
import { locateStore } from '../../../engine/checkpoints/location.ts';
import { readTurns, type TurnRecord } from '../../../engine/checkpoints/turns.ts';
import { placesOf } from '../../../engine/factory/places.ts';
import { SetupError } from '../../../engine/platform/errors.ts';
import { commitOf, gitAt } from '../../../engine/platform/git.ts';
import { directoryKey } from '../../../engine/platform/project.ts';
import { clip, oneLine } from '../../../engine/platform/text.ts';
import type { Workspace } from '../../../engine/platform/workspace.ts';
import { NotesFile } from '../../../engine/review/notes.ts';
import {
  parseGitRange,
  parseOwnRange,
  type Range,
  rangeOfBranch,
  rangeOfSession,
} from '../../../engine/review/ranges.ts';
import { worktreeFile } from '../../../engine/worktrees/record.ts';
import { listSessions, type SessionRecord } from '../../sessions/records.ts';

/** What a review is of. */
export interface Target {
  readonly workspace: Workspace;
  readonly range: Range;
  /** The session whose work it is, and whose agent gets the comments. */
  readonly session?: SessionRecord;
  /** The id of the task whose branch it is. */
  readonly task?: string;
}

export const timelineOf = ({ home, project }: Workspace): TurnRecord[] => readTurns(locateStore(home, project));

export function notesOf({ workspace: { home, project }, task }: Target): NotesFile {
  return new NotesFile(home, task ?? directoryKey(project.root));
}

/** The sessions of a work tree, oldest first. */
export function sessionsIn({ home, project }: Workspace): SessionRecord[] {
  return listSessions(home).filter(({ path }) => path === project.root);
}

/** A session in a worktree has done all that its branch holds. */
async function ofSession(here: Workspace, session: SessionRecord): Promise<Target> {
  const { name, path, firstTurn, startedAt } = session;
  if (!existsSync(path)) throw new SetupError(`${path}, where ${name} worked, is gone.`);
  const { openWorkspace } = await import('../../../engine/platform/workspace.ts');
  const workspace = path === here.project.root ? here : openWorkspace(path, here.env);
  const { base } = worktreeFile(here.home, path).read() ?? {};
  if (base) return { workspace, range: await rangeOfBranch(workspace, base), session };
  const range = firstTurn && rangeOfSession(timelineOf(workspace), firstTurn, startedAt);
  if (!range) throw new SetupError(`${name} has changed no file yet.`);
  return { workspace, range, session };
}

/** `undefined` if there is no such task, unless the word can mean nothing else. */
async function ofTask(workspace: Workspace, word: string): Promise<Target | undefined> {
  if (!/^reck-|^[\da-z]{4,}$/i.test(word) || !existsSync(placesOf(workspace).database)) return undefined;
  const { withDatabase } = await import('../../../engine/factory/state/database.ts');
  const found = await withDatabase(workspace, (database) => {
    const task = database.task(word);
    return {
      ...task,
      repository: database.repo(task.repo).path,
      review: database.stored(task.id, 'checked')?.review ?? [],
    };
  }).catch((error) => (error instanceof SetupError && !/^reck-/i.test(word) ? undefined : Promise.reject(error)));
  if (!found) return undefined;
  const { id, label, branch, baseCommit, repository, review } = found;
  const git = gitAt(repository, workspace.env, undefined, repository);
  const to = await commitOf(git, `refs/heads/${branch}`);
  if (!baseCommit || !to) throw new SetupError(`${id} has no branch to review. See reckoner status ${id}.`);
  return {
    workspace,
    task: id,
    range: { kind: 'git', title: `${id}: ${label}`, from: baseCommit, to, task: { repository, review } },
  };
}

interface Asker {
  /** The session in whose cockpit the words were typed. */
  readonly own?: SessionRecord;
  /** A revision means what it means to `git diff`, and comes before a session of that name. */
  readonly asGit?: boolean;
}

/** What these words name. Without any, it is all since the user last looked. */
export async function findTarget(
  workspace: Workspace,
  words: readonly string[],
  { own, asGit }: Asker = {},
): Promise<Target> {
  const here = { workspace, session: own };
  const text = words.join(' ');
  if (text === '') return { ...here, range: { kind: 'unseen', firstTurn: own?.firstTurn } };
  if (text === 'session') {
    const session = own ?? sessionsIn(workspace).at(-1);
    if (!session) throw new SetupError('No session works in this project. Name a range: see reckoner review --help.');
    return ofSession(workspace, session);
  }
  const named = listSessions(workspace.home).find(({ name }) => name.toLowerCase() === text.toLowerCase());
  const range =
    (await parseOwnRange(workspace, timelineOf(workspace), text)) ??
    (words.length > 2 || (named && !asGit) ? undefined : await parseGitRange(workspace, words, !asGit));
  if (range) return { ...here, range };
  const other = named ? await ofSession(workspace, named) : await ofTask(workspace, text);
  if (other) return other;
  throw new SetupError(
    `There is no checkpoint "${clip(oneLine(text), 60)}", and no revision, session or task of that name. See reckoner checkpoints.`,
  );
}
