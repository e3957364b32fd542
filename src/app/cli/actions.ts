import { SetupError } from '../../engine/platform/errors.ts';
import type { Handler } from '../features/types.ts';

/** A command's first argument, which must be one of `actions` if it is given. */
export function actionOf<T extends string>(
  command: string,
  [given]: readonly string[],
  actions: readonly T[],
): T | undefined {
  const action = actions.find((each) => each === given?.toLowerCase());
  if (given === undefined || action) return action;
  throw new SetupError(`${command} has no "${given}". Use one of: ${actions.join(', ')}.`);
}

/** A handler that its first argument chooses among `actions`. Without an argument, the first of them runs. */
export function byAction(command: string, actions: Readonly<Record<string, Handler>>): Handler {
  return (context) => {
    const names = Object.keys(actions);
    const handler = actions[actionOf(command, context.args, names) ?? names[0] ?? ''] as Handler;
    return handler({ ...context, args: context.args.slice(1) });
  };
}
