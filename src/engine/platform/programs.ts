import which from 'which';
import { SetupError } from './errors.ts';
import type { Argv, Env } from './process.ts';

/** The full path of an executable, looked up on the PATH of `env`. */
export function findProgram(name: string, env: Env): string | undefined {
  return which.sync(name, { path: env.PATH, nothrow: true }) ?? undefined;
}

export function requireProgram([program]: Argv, env: Env): void {
  if (!findProgram(program, env)) throw new SetupError(`Cannot find "${program}". Install it, or try: reckoner demo`);
}
