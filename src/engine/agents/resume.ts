import { existsSync } from 'node:fs';
import type { Argv } from '../platform/process.ts';
import { isWithin } from '../platform/real-path.ts';
import { splitCommand } from './command-line.ts';
import { profileOf } from './known.ts';

/** An id is passed as an argument, and must not read as a flag. */
const CONVERSATION_ID = /^[\w/][^\0\n]*$/;

/** Whether `resumeCommand` would go on with this conversation. */
export function canResume(agent: string | undefined, conversation: string | undefined): boolean {
  return profileOf(agent)?.resuming !== undefined && CONVERSATION_ID.test(conversation ?? '');
}

/** The command without the words by which it chooses a conversation. */
export function withoutResuming(command: Argv, agent: string | undefined): Argv {
  const resuming = profileOf(agent)?.resuming;
  if (!resuming) return command;
  const { program, args } = splitCommand(command);
  const options = [resuming.by, ...resuming.options];
  const isOld = (word: string, at: number): boolean =>
    resuming.switches.includes(word) ||
    options.includes(word.split('=')[0] ?? '') ||
    (options.includes(args[at - 1] ?? '') && !word.startsWith('-'));
  return [...program, ...args.filter((word, at) => !isOld(word, at))];
}

/** The command that goes on with a conversation, in place of any that it named. Otherwise the command as it is. */
export function resumeCommand(command: Argv, agent: string | undefined, conversation: string | undefined): Argv {
  const resuming = profileOf(agent)?.resuming;
  if (!resuming || !canResume(agent, conversation)) return command;
  const { program, args } = splitCommand(withoutResuming(command, agent));
  return [...program, resuming.by, conversation as string, ...args];
}

/** The flags with which agents take a first prompt. */
const PROMPT_FLAGS = ['--prompt', '--prompt-interactive', '-i', '--'];

/** The command without a first prompt that it gave the agent, so that starting it again does not repeat the work. */
export function withoutPrompt(command: Argv, prompt: string): Argv {
  const { program, args } = splitCommand(command);
  const isPrompt = (word = ''): boolean => word.replace(/^--prompt[\w-]*=/, '').trim() === prompt.trim();
  const kept = args.filter((word, at) => !isPrompt(word) && !(PROMPT_FLAGS.includes(word) && isPrompt(args[at + 1])));
  return prompt.trim() ? [...program, ...kept] : command;
}

/**
 * How to start an agent again that may have made a worktree for itself, at `folder`. Given its flag once more it would
 * make another, where it cannot find its conversation. So it starts in the first, without the flag.
 */
export function backInWorktree(
  command: Argv,
  agent: string | undefined,
  cwd: string,
  folder = cwd,
): { command: Argv; cwd: string } {
  const { flags = [], takesName = false } = profileOf(agent)?.ownWorktree ?? {};
  const { program, args } = splitCommand(command);
  const isOfFlag = (word: string, at: number): boolean =>
    flags.includes(word.split('=')[0] ?? '') ||
    (takesName && flags.includes(args[at - 1] ?? '') && !word.startsWith('-'));
  if (!args.some(isOfFlag) || isWithin(cwd, folder) || !existsSync(folder)) return { command, cwd };
  return { command: [...program, ...args.filter((word, at) => !isOfFlag(word, at))], cwd: folder };
}
