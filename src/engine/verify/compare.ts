import type { Failure } from './types.ts';

/** Positions and counts that messages quote, as in "already declared on line 12". */
const POSITION = /\b(lines?|row|column) \d+|:\d+(?::\d+)?\b|\(\d+, ?\d+\)/gi;

/** Numbers that are no part of a name, addresses, and temporary paths, all of which may differ from run to run. */
const INCIDENTAL = /\/(?:tmp|var\/folders)\/[^\s'":]+|\b0x[\da-f]+|\b\d+(?:\.\d+)*(?:m?s)?\b/gi;

/** What makes two failures the same. Lines move, so they are left out; a test is known by its name. */
function identity(failure: Failure, ignored = POSITION): string {
  const { check, kind, file, suite, code, message, detail, opaque } = failure;
  if (isUnread(failure)) return JSON.stringify([check, code, `${message}\n${detail}`.replace(INCIDENTAL, '')]);
  const named = kind === 'test' && code && !/^(?:TS|E)\d+$/.test(code);
  return JSON.stringify([check, suite ?? file, code, named || opaque ? '' : message.replace(ignored, '')]);
}

/** Output that looks like a failure and was not understood, beside output that was. Only its text tells it apart. */
export const isUnread = ({ code, opaque }: Failure): boolean => opaque === true && code === 'unread';

/** Whether nothing at all could be read from the output that this stands for. */
export const isBlank = (failure: Failure): boolean => failure.opaque === true && !isUnread(failure);

/** From the surest way of pairing two failures to the least sure. */
const KEYS: readonly ((failure: Failure) => string)[] = [
  (failure) => `${identity(failure)}${failure.anchor}`,
  (failure) => `${identity(failure, INCIDENTAL)}${failure.anchor}`,
  (failure) => identity(failure),
  (failure) => identity(failure, INCIDENTAL),
];

/** Pairs each failure with a known one, if any is left. Of equal errors, those on equal source lines pair first. */
export function pair(failures: readonly Failure[], known: readonly Failure[]): Map<Failure, Failure> {
  const pairs = new Map<Failure, Failure>();
  for (const keyOf of KEYS) {
    const taken = new Set(pairs.values());
    const free = new Map<string, Failure[]>();
    for (const failure of known.filter((each) => !taken.has(each)).reverse()) {
      const key = keyOf(failure);
      (free.get(key) ?? free.set(key, []).get(key))?.push(failure);
    }
    for (const failure of failures) {
      const match = pairs.has(failure) ? undefined : free.get(keyOf(failure))?.pop();
      if (match) pairs.set(failure, match);
    }
  }
  return pairs;
}

/** The failures that `known` does not account for. Duplicates count, so a second equal error is new. */
export function without(failures: readonly Failure[], known: readonly Failure[]): Failure[] {
  const pairs = pair(failures, known);
  return failures.filter((failure) => !pairs.has(failure));
}

/** Failures as they read once files have been renamed. `renames` holds old paths by new. */
export function moved(failures: readonly Failure[], renames: ReadonlyMap<string, string>): Failure[] {
  const forward = new Map([...renames].map(([to, from]) => [from, to]));
  return failures.map((failure) => {
    const file = failure.file && forward.get(failure.file);
    return file ? { ...failure, file, message: failure.message.replaceAll(failure.file ?? '', () => file) } : failure;
  });
}

/** Equal for two rounds that got nowhere. A test that fails in another way has got somewhere. */
export function signatureOf(failures: readonly Failure[]): string {
  const each = failures.map((failure) => identity(failure) + failure.message.replace(POSITION, '$1'));
  return each.sort().join('\n');
}
