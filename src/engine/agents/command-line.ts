import { basename } from 'node:path';
import type { Argv } from '../platform/process.ts';
import { AGENT_PROFILES, profileOf, SCREEN_PROFILES } from './known.ts';
import type { ScreenProfile } from './profile.ts';

/** Programs that start another one, named among their arguments. */
const RUNNERS = new Set(['npx', 'npm', 'pnpm', 'pnpx', 'yarn', 'bun', 'bunx', 'node', 'env', 'nice', 'time']);

/** A runner's own words: flags, variables and subcommands. */
const RUNNER_WORD = /^(-.*|\w+=.*|exec|x|dlx)$/;

function agentNamed(word: string): string | undefined {
  const spec = word.replace(/(?<=.)@[^/]*$/, '');
  const program = basename(spec).replace(/\.exe$/, '');
  return AGENT_PROFILES.find(
    ({ name, packages }) => program === name || packages.some((each) => spec === each || word.includes(`/${each}/`)),
  )?.name;
}

/** The known agent that a command starts, and the index of the word that names it. */
export function recognise(command: Argv): { name: string; at: number } | undefined {
  for (const [at, word] of command.entries()) {
    const before = command[at - 1];
    if (at > 0 && (RUNNER_WORD.test(word) || before === '-p' || before === '--package')) continue;
    const name = agentNamed(word);
    if (name) return { name, at };
    if (!RUNNERS.has(basename(word))) return undefined;
  }
  return undefined;
}

const PYTHON_RUNNER = /^(?:python[\d.]*|uvx?|pipx|poetry)$/;

/** The agent without hooks that a command starts, by itself or through a runner. */
export function screenProfileOf(command: Argv): ScreenProfile | undefined {
  const words = command.map((word) => basename(word));
  const [first = ''] = words;
  const named = RUNNERS.has(first) || PYTHON_RUNNER.test(first) ? words : [first];
  return SCREEN_PROFILES.find(({ name }) => named.includes(name));
}

/** The words that start the agent, and its own arguments. They follow its name, or else begin at the first flag. */
export function splitCommand(command: Argv): { program: Argv; args: string[] } {
  const firstFlag = command.findIndex((word, at) => at > 0 && word.startsWith('-'));
  const named = recognise(command)?.at ?? command.findIndex(agentNamed);
  const end = named >= 0 ? named + 1 : firstFlag < 0 ? command.length : firstFlag;
  return { program: [command[0], ...command.slice(1, end)], args: command.slice(end) };
}

/** Takes an option with a value out of `args`, in either spelling. The last value wins. */
export function takeOption(args: readonly string[], ...names: string[]): { value?: string; rest: string[] } {
  const rest: string[] = [];
  let value: string | undefined;
  for (let at = 0; at < args.length; at++) {
    const word = args[at] as string;
    const joined = names.find((name) => word.startsWith(`${name}=`));
    if (joined) value = word.slice(joined.length + 1);
    else if (names.includes(word)) value = args[++at];
    else rest.push(word);
  }
  return { value, rest };
}

/** Every known agent chooses a model by this flag. */
export function modelGiven(command: Argv): string | undefined {
  return takeOption(splitCommand(command).args, '--model', '-m').value;
}

export function withModel(command: Argv, model: string | undefined): Argv {
  if (!model) return command;
  const { program, args } = splitCommand(command);
  return [...program, '--model', model, ...takeOption(args, '--model', '-m').rest];
}

/** The command with only the options that say which model answers: no prompt, and no session to resume. */
export function bareCommand(command: Argv, agent: string): Argv {
  const { program, args } = splitCommand(command);
  const { providerOptions = [], providerSwitches = [] } = profileOf(agent) ?? {};
  const options = ['--model', '-m', ...providerOptions];
  const isKept = (word: string, at: number): boolean =>
    providerSwitches.includes(word) ||
    options.includes(word.split('=')[0] ?? '') ||
    options.includes(args[at - 1] ?? '');
  return [...program, ...args.filter(isKept)];
}
