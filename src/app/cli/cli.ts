import { SetupError } from '../../engine/platform/errors.ts';
import { wellFormedJson } from '../../engine/platform/json.ts';
import { onDamagedFile } from '../../engine/platform/json-file.ts';
import { locateWorkspace } from '../../engine/platform/locate.ts';
import type { Env } from '../../engine/platform/process.ts';
import { rememberedSettings } from '../../engine/platform/settings/remembered.ts';
import { plainText } from '../../engine/platform/text.ts';
import { POLICIES } from '../../engine/session/turn-policy.ts';
import { commandsFor, runHandler, withMenuKeys } from '../features/catalog.ts';
import { FEATURES } from '../features/registry.ts';
import type { Command, CommandContext } from '../features/types.ts';
import { parseInvocation } from './parse.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Runs one command line and returns its exit code. */
export async function runCli(argv: readonly string[], cwd: string, env: Env): Promise<number> {
  const print = (text: string): void => {
    if (text) process.stdout.write(`${plainText(text)}\n`);
  };
  const commands = commandsFor(FEATURES, 'cli');
  const named = ({ name }: Command): boolean => name === argv[0];
  if (!commands.some(named) && commandsFor(FEATURES, 'cockpit').some(named)) {
    throw new SetupError(`/${argv[0]} works inside the cockpit: press Ctrl+\\, then /. See reckoner --help.`);
  }
  const invocation = parseInvocation(argv, commands, env);
  if ('help' in invocation) {
    print(invocation.help);
    return 0;
  }
  const { command, ...given } = invocation;
  const found = locateWorkspace(cwd, env);
  const settings = await rememberedSettings(found.home, found.project.root);
  const workspace = { ...found, settings: withMenuKeys(settings, FEATURES) };
  let interruption: AbortController | undefined;
  const context: CommandContext = {
    ...given,
    workspace,
    commands,
    print,
    // Only a command that can wind down takes over the signals. Any other just ends.
    get signal() {
      if (!interruption) {
        interruption = new AbortController();
        for (const name of SIGNALS) process.once(name, () => interruption?.abort(new Error(`Stopped by ${name}.`)));
      }
      return interruption.signal;
    },
    async withSession(work) {
      const { Session } = await import('../../engine/session/session.ts');
      const session = new Session(workspace, POLICIES.run);
      context.signal.addEventListener('abort', () => session.cancel());
      try {
        return await work(session);
      } finally {
        await session.dispose();
      }
    },
  };
  // The cockpit's screen is not ours to write on. It tells of damaged files in its footer.
  if (command.name !== 'cockpit') onDamagedFile((message) => process.stderr.write(`${plainText(message)}\n`));
  const report = await runHandler(command, context);
  if (given.options.json) process.stdout.write(`${wellFormedJson(report.data ?? { message: report.text })}\n`);
  else print(report.text);
  return report.exitCode ?? 0;
}
