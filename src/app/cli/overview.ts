import type { Command } from '../features/types.ts';

/** What commands are for, in the order in which a newcomer meets them. */
export const JOBS = {
  sessions: 'Run agents',
  review: 'Review, undo and land their work',
  checks: 'Check and guard',
  memory: 'Teach them',
  tasks: 'Hand over whole tasks',
  tools: 'Look around',
  setup: 'Set up',
} as const;

export type Job = keyof typeof JOBS;

const COLUMNS = 100;
const INDENT = ' '.repeat(13);

const OPENING = `Reckoner runs coding agents in a cockpit that checkpoints, verifies and remembers every turn.

  reckoner demo                     see it work, with no key
  reckoner -- pi                    start an agent: pi, claude, codex or any other CLI
  reckoner --worktree -- claude     start one in a tree of its own
  reckoner                          the board of all your sessions`;

const CLOSING = 'reckoner COMMAND --help tells more. Every command takes --json and --verbose. See also --version.';

/** The first page of help: for each job a line for the few commands that most people need, then the names of the rest. */
export function overview(commands: readonly Command[]): string {
  const sections = Object.entries(JOBS).map(([job, title]) => {
    const own = commands.filter((command) => command.job === job);
    const leading = own.flatMap(({ name, lead }) => (lead ? `  ${name.padEnd(INDENT.length - 2)}${lead}` : []));
    const rest = own.flatMap(({ name, lead }) => (lead ? [] : name)).join(', ');
    const rows = `${leading.length > 0 ? 'also ' : ''}${rest}`.match(
      new RegExp(`\\S.{0,${COLUMNS - INDENT.length - 1}}(?= |$)`, 'g'),
    );
    return [
      title,
      ...leading,
      ...(rest && rows ? rows.map((row) => (leading.length > 0 ? INDENT : '  ') + row) : []),
    ].join('\n');
  });
  return [OPENING, ...sections, CLOSING].join('\n\n');
}
