import { JsonFile } from '../../engine/platform/json-file.ts';
import { clip, count, oneLine } from '../../engine/platform/text.ts';
import { sessionPaths } from './paths.ts';

/** A prompt that the agent has not been given yet, as it is stored. */
export interface Queued {
  readonly text: string;
  /** Redaction changed it, so it is no longer what the user wrote. */
  readonly masked: boolean;
}

export interface StoredQueue {
  readonly prompts: readonly Queued[];
}

/** They are kept apart from the session's record, which is written far more often, and has to stay small. */
export function queueFile(home: string, id: string): JsonFile<StoredQueue> {
  return new JsonFile(sessionPaths(home, id).queue, {
    version: 1,
    isWhole: ({ prompts }) => Array.isArray(prompts) && prompts.every((each) => typeof each?.text === 'string'),
  });
}

export const readQueued = (home: string, id: string): readonly Queued[] => queueFile(home, id).read()?.prompts ?? [];

/** A line on what a session has queued, if it has anything. */
export function queuedLines(home: string, id: string): string[] {
  const queued = readQueued(home, id);
  return queued
    .slice(0, 1)
    .map(({ text }) => `${count(queued.length, 'prompt')} queued. Next: ${clip(oneLine(text), 60)}`);
}
