import { SetupError } from '../../engine/platform/errors.ts';
import { shellWords } from '../../engine/platform/shell-words.ts';
import { commandsFor, runHandler } from '../features/catalog.ts';
import type { Command, CommandResult, Given } from '../features/types.ts';
import type { Panel } from './panel.ts';

export type Call = Given & { readonly command: Command };

/** Quotes group words as in a shell. Nothing is expanded, and an apostrophe inside a word, as in "don't", is part of it. */
export function splitWords(line: string): string[] {
  const literal = line.replace(/(?<=\p{L})'(?=\p{L})/gu, '\uffff');
  const words = shellWords(`: ${literal}`)?.slice(1) ?? literal.split(/\s+/).filter(Boolean);
  return words.map((word) => word.replaceAll('\uffff', "'"));
}

/** Reads the words of a line that was typed in the cockpit. */
export async function parseLine(
  words: readonly string[],
  commands: readonly Command[],
): Promise<Call | { readonly help: string }> {
  const [name = ''] = words;
  if (!commands.some((each) => each.name === name || each.aliases?.includes(name))) {
    throw new SetupError(`There is no command /${name}. /help lists them.`);
  }
  const { parseInvocation } = await import('../cli/parse.ts');
  try {
    const invocation = parseInvocation(words, commands);
    return 'help' in invocation ? { help: invocation.help.replaceAll('reckoner ', '/') } : invocation;
  } catch (error) {
    throw error instanceof SetupError
      ? new SetupError(error.message.replace('reckoner --help', `/${name} --help`))
      : error;
  }
}

/** Runs a command's handler against the running session. */
export async function runCall(
  { command, ...given }: Call,
  { session, features }: Panel,
  signal: AbortSignal,
  print: (text: string) => void,
): Promise<CommandResult> {
  const report = await runHandler(command, {
    ...given,
    workspace: session.workspace,
    commands: commandsFor(features, 'cockpit'),
    cockpit: session,
    signal,
    print,
    withSession: (work) => work(session),
  });
  return given.options.json
    ? { ...report, text: JSON.stringify(report.data ?? { message: report.text }, null, 2) }
    : report;
}
