import { open } from 'node:fs/promises';

/** Usage is written after each model request, so it is near the end however long the transcript grows. */
const TAIL_BYTES = 256 * 1024;

/** What `read` makes of the last line of an agent's transcript that it has a use for. Only lines that match `hint` are parsed. */
export async function latestIn<T>(
  path: string,
  hint: RegExp,
  read: (line: never) => T | undefined,
): Promise<T | undefined> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const length = Math.min(size, TAIL_BYTES);
    const { buffer } = await file.read(Buffer.alloc(length), 0, length, size - length);
    // The first line may be cut, and the last one still being written.
    const lines = buffer
      .toString()
      .split('\n')
      .slice(size > length ? 1 : 0, -1);
    for (const line of lines.reverse()) {
      const found = hint.test(line) ? read(JSON.parse(line) as never) : undefined;
      if (found !== undefined) return found;
    }
    return undefined;
  } finally {
    await file.close();
  }
}
