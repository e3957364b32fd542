import { explain } from './errors.ts';

/** A line for the user. */
export interface Notice {
  readonly type: 'notice';
  readonly level: 'info' | 'warning';
  readonly message: string;
}

/** The parts of a session that can fail on their own while the agent goes on. */
export type Part = 'checkpoints' | 'verify' | 'memory' | 'guardrails' | 'hooks' | 'tools';

export interface Fault {
  readonly type: 'fault';
  readonly part: Part;
  readonly message: string;
}

/** How a part of the engine tells what happens in it. It never throws. */
export type Emit<Event = never> = (event: Event | Notice | Fault) => void;

/** Something that only the user can decide. */
export interface Question {
  readonly title: string;
  readonly lines: readonly string[];
  readonly choices: readonly { readonly key: string; readonly label: string }[];
}

/** Resolves to the key that was chosen, or to `undefined` if the question was dismissed or `signal` withdrew it. */
export type Ask = (question: Question, signal: AbortSignal) => Promise<string | undefined>;

/** Runs work of a part. If it fails, that is reported, and the caller goes on without its result. */
export async function guarded<T>(
  emit: Emit,
  part: Part,
  work: () => Promise<T> | T,
  signal?: AbortSignal,
): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!signal?.aborted) emit({ type: 'fault', part, message: explain(error) });
    return undefined;
  }
}
