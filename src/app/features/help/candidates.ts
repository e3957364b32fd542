import type { Database } from '../../../engine/factory/state/database.ts';
import { clip, oneLine } from '../../../engine/platform/text.ts';
import type { Workspace } from '../../../engine/platform/workspace.ts';
import { DEFAULT_COMMAND } from '../../cli/parse.ts';
import type { Command } from '../types.ts';

type Candidate = readonly [word: string, description: string];

/** Of tasks and of checkpoints, the newest. */
const MAX_NAMES = 50;
const MAX_DESCRIPTION = 70;

const EVERYWHERE = {
  '--json': 'print the report as JSON',
  '--verbose': 'say more',
  '--help': 'tell more of this command',
};

async function fromDatabase(workspace: Workspace, read: (database: Database) => Candidate[]): Promise<Candidate[]> {
  return (await import('../../../engine/factory/state/database.ts')).withDatabase(workspace, read);
}

/** What a placeholder such as `<session>` stands for. */
const NAMES: Readonly<Record<string, (workspace: Workspace) => Promise<Candidate[]>>> = {
  async session({ home }) {
    const { listSessions } = await import('../../sessions/records.ts');
    return listSessions(home).map(({ name, agent, state }) => [name, `${agent}, ${state}`]);
  },
  task: (workspace) =>
    fromDatabase(workspace, (database) => database.tasks({ limit: MAX_NAMES }).map(({ id, label }) => [id, label])),
  repo: (workspace) =>
    fromDatabase(workspace, (database) => database.repos().map(({ name, defaultBranch }) => [name, defaultBranch])),
  async checkpoint({ home, project }) {
    const [{ readTurns }, { locateStore }, { shortId }] = await Promise.all([
      import('../../../engine/checkpoints/turns.ts'),
      import('../../../engine/checkpoints/location.ts'),
      import('../../../engine/checkpoints/find.ts'),
    ]);
    return readTurns(locateStore(home, project))
      .slice(-MAX_NAMES)
      .map((turn) => [shortId(turn), turn.prompt]);
  },
};

/** Placeholders that stand beside others, as in `[range|session]`, and are not words to type. */
const FREE_TEXT = ['range', 'revision'];

/** For `<session>`, the sessions. For `[run|last]`, those words. */
async function expand(placeholder: string | undefined, workspace: Workspace): Promise<Candidate[]> {
  const choices = placeholder?.replace(/^[[<]|(\.\.\.)?[\]>]$/g, '').split('|') ?? [];
  const areWords = choices.length > 1;
  const found = choices.map(async (choice): Promise<Candidate[]> => {
    const names = Object.hasOwn(NAMES, choice) ? NAMES[choice] : undefined;
    return names?.(workspace) ?? (areWords && !FREE_TEXT.includes(choice) ? [[choice, '']] : []);
  });
  return (await Promise.all(found)).flat();
}

/** What may stand in place of the last of `words`, which are all that was typed after `reckoner`. */
export async function candidatesFor(
  words: readonly string[],
  commands: readonly Command[],
  workspace: Workspace,
): Promise<Candidate[]> {
  const [before, typed = ''] = [words.slice(0, -1), words.at(-1)];
  if (before.includes('--')) return [];
  const name = before.find((word) => !Object.hasOwn(EVERYWHERE, word));
  const named = commands.find((each) => each.name === name || each.aliases?.includes(name ?? ''));
  const command = named ?? commands.find((each) => each.name === DEFAULT_COMMAND);
  const options = Object.entries({ ...command?.options, ...EVERYWHERE });
  const valueTakenBy = (flag = ''): string | undefined =>
    options.find(([flags]) => flags.split(/[ ,]+/).includes(flag))?.[0].match(/<.*>/)?.[0];

  async function all(): Promise<Candidate[]> {
    if (valueTakenBy(before.at(-1))) return expand(valueTakenBy(before.at(-1)), workspace);
    if (typed.startsWith('-'))
      return options.map(([flags, description]) => [/--[\w-]+/.exec(flags)?.[0] ?? flags, description]);
    if (name === undefined) return commands.map((each) => [each.name, each.summary]);
    const given = before.filter((word, at) => !word.startsWith('-') && !valueTakenBy(before[at - 1]));
    return expand(named?.args?.split(' ')[given.length - 1], workspace);
  }
  return (await all())
    .filter(([word]) => word.startsWith(typed))
    .map(([word, description]) => [word, clip(oneLine(description), MAX_DESCRIPTION)]);
}
