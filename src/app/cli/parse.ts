import { CommanderError, Command as Parser } from 'commander';
import { SetupError } from '../../engine/platform/errors.ts';
import type { Env } from '../../engine/platform/process.ts';
import { findProgram } from '../../engine/platform/programs.ts';
import type { Command, Given } from '../features/types.ts';
import { overview } from './overview.ts';

declare const RECKONER_VERSION: string;

export type Invocation = { readonly help: string } | (Given & { readonly command: Command });

/** Runs when no command is named. */
export const DEFAULT_COMMAND = 'cockpit';

/** Reads a command line. Everything after `--` is the agent's, and is left as it is. */
export function parseInvocation(argv: readonly string[], commands: readonly Command[], env: Env = {}): Invocation {
  const split = argv.includes('--') ? argv.indexOf('--') : argv.length;
  const [program, ...agentArgs] = argv.slice(split + 1);
  const words = argv.slice(0, split);
  const first = words.find((word) => word !== '--verbose' && word !== '--json');
  const named = first !== undefined && (!first.startsWith('-') || /^(-h|--help|-V|--version)$/.test(first));
  // Only the help and a mistyped name need every command, and each one takes time to set up.
  const chosen = commands.find(({ name }) => name === (named ? first : DEFAULT_COMMAND));
  let help = '';
  let invocation: Invocation | undefined;

  const parser = new Parser('reckoner')
    .version(RECKONER_VERSION)
    .option('--verbose', 'say more about what is happening')
    .option('--json', 'print the report as JSON')
    .exitOverride()
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ writeOut: (text) => (help += text), writeErr: () => {} });
  parser.helpInformation = () => overview(commands);
  for (const command of chosen ? [chosen] : commands) {
    const entry = parser
      .command(command.name)
      .description(command.summary)
      .aliases(command.aliases ?? []);
    if (command.args) entry.arguments(command.args);
    for (const [flags, description] of Object.entries(command.options ?? {})) {
      if (command.refusesRepeats) entry.option(flags, description, onlyOnce(flags));
      else entry.option(flags, description);
    }
    const examples = command.examples?.map((example) => `  reckoner ${example}`).join('\n');
    if (examples) entry.addHelpText('after', `\nExamples:\n${examples}`);
    entry.action(() => {
      const agent = program === undefined ? undefined : ([program, ...agentArgs] as const);
      invocation = { command, args: entry.args, options: entry.optsWithGlobals(), agent };
    });
  }

  try {
    parser.parse(named ? words : [DEFAULT_COMMAND, ...words], { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode !== 0) throw new SetupError(explain(error, env, first));
  }
  return invocation ?? { help: help.trimEnd() };
}

function explain({ code, message }: CommanderError, env: Env, first = ''): string {
  const problem = message.replace(/^error: /, '').replace(/[^.)]$/, '$&.');
  if (code !== 'commander.unknownCommand') return `${problem} See --help.`;
  const asAgent = `To start an agent: reckoner -- ${first}`;
  if (findProgram(first, env)) return `${first} is a program, and no command of Reckoner's. ${asAgent}`;
  return problem.endsWith(')') ? problem : `${problem} See --help. ${asAgent}`;
}

/** The parser would keep the last value, and drop the others without a word. */
function onlyOnce(flags: string): (value: string, earlier?: string) => string {
  return (value, earlier) => {
    if (earlier !== undefined) throw new SetupError(`${flags} is given twice, and takes one value. Give it once.`);
    return value;
  };
}
