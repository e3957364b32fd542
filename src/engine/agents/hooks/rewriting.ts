import { once } from '../../platform/once.ts';
import { runProcess } from '../../platform/process.ts';
import { isAtLeast, versionIn } from '../../platform/version.ts';
import type { LaunchContext } from '../adapter.ts';
import { recognise, splitCommand } from '../command-line.ts';
import { profileOf } from '../known.ts';
import type { ToolInput } from '../tool-calls.ts';
import { hasOtherToolHook } from './other-hooks.ts';

const VERSION_TIMEOUT_MS = 20_000;

/** Whether the agent would run another command in place of this call's. It never rejects. */
export type Rewriting = (tool: string, input: ToolInput) => Promise<boolean>;

/** The end of such a command is not reported, so the agent could not be told why it failed. */
const outlastsCall = (input: ToolInput): boolean =>
  Boolean(input.run_in_background || input.is_background || input.detach) || input.mode === 'async';

/**
 * An agent that does not know of rewrites runs the command as it was. So this says yes only for a program that is
 * known by its name, and is no older than a version that the tests have run. It asks for the version when first needed.
 */
export function rewritingOf(context: LaunchContext): Rewriting {
  const { command } = context;
  const { cwd, env } = context.workspace;
  const profile = profileOf(recognise(command)?.name);
  const isRecent = once(async () => {
    const asking = [...splitCommand(command).program, '--version'] as const;
    const { code, stdout, stderr } = await runProcess(asking, { cwd, env, timeoutMs: VERSION_TIMEOUT_MS });
    const version = code === 0 && versionIn(stdout.toString() || stderr.toString());
    return Boolean(version && profile?.tested.some((tested) => isAtLeast(version, tested)));
  });

  return async (tool, input) => {
    if (tool !== profile?.rewritableTool || typeof input.command !== 'string' || outlastsCall(input)) return false;
    // Of two hooks that rewrite a command, either may win.
    return isRecent()
      .then((recent) => recent && !hasOtherToolHook(context, profile.name))
      .catch(() => false);
  };
}
