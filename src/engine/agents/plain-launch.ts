import type { Launch, LaunchContext } from './adapter.ts';
import { screenProfileOf } from './command-line.ts';
import { writeLaunchFile } from './hooks/http-server.ts';

/** The headless run of a command that has no adapter. */
export function plainLaunch(context: LaunchContext, prompt: string): Launch {
  const { command } = context;
  const promptFlags = screenProfileOf(command)?.promptFlags;
  if (!promptFlags) return { command, env: {}, input: `${prompt}\n` };
  return { command: [...command, ...promptFlags(writeLaunchFile(context, 'prompt.md', prompt))], env: {} };
}
