import { CommanderError, Command as Parser } from 'commander';
import { SetupError } from '../../engine/platform/errors.ts';
import type { Command, Given } from '../features/types.ts';

declare const RECKONER_VERSION: string;

export type Invocation = { readonly help: string } | (Given & { readonly command: Command });

/** Runs when no command is named. */
const DEFAULT_COMMAND = 'cockpit';

const EXAMPLES = `Examples:
  reckoner demo                                      see the loop work, with no key
  reckoner -- pi                                     run pi in the cockpit
  reckoner run --prompt "fix the build" -- claude    one turn, without a screen
  reckoner task . --prompt "add a search box"        from intent to pull request`;

/** Reads a command line. Everything after `--` is the agent's, and is left as it is. */
export function parseInvocation(argv: readonly string[], commands: readonly Command[]): Invocation {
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
    .description('Runs a coding agent in a cockpit that checkpoints, verifies and remembers every turn.')
    .usage('[--plan] -- AGENT [ARGS]\n       reckoner COMMAND [OPTIONS]')
    .version(RECKONER_VERSION)
    .option('--verbose', 'say more about what is happening')
    .option('--json', 'print the report as JSON')
    .addHelpText('after', `\n${EXAMPLES}`)
    .exitOverride()
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ writeOut: (text) => (help += text), writeErr: () => {} });
  for (const command of chosen ? [chosen] : commands) {
    const entry = parser
      .command(command.name)
      .description(command.summary)
      .aliases(command.aliases ?? []);
    if (command.args) entry.arguments(command.args);
    for (const [flags, description] of Object.entries(command.options ?? {})) entry.option(flags, description);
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
    if (error.exitCode !== 0) throw new SetupError(explain(error, first));
  }
  return invocation ?? { help: help.trimEnd() };
}

function explain({ code, message }: CommanderError, first = ''): string {
  const problem = message.replace(/^error: /, '').replace(/[^.)]$/, '$&.');
  if (code !== 'commander.unknownCommand') return `${problem} See --help.`;
  return `${problem} To start an agent: reckoner -- ${first}`;
}
