import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { writeAtomic } from '../../platform/durable.ts';
import { createIgnored } from '../edit-file.ts';
import { storable } from '../format.ts';
import type { MemoryFolders } from '../places.ts';
import { formatReflection, type Sections } from './document.ts';
import { sessionOf } from './transcript.ts';

/** A session has one reflection. A later one, by a model or after more work, replaces it. */
export async function saveReflection(
  places: MemoryFolders,
  transcript: string,
  sections: Sections,
  author: string,
): Promise<void> {
  const [directory] = places.reflections;
  const session = sessionOf(transcript);
  const text = formatReflection(sections, { Date: session.slice(0, 17), 'Written by': author });
  // A project that was deleted must not come back as a folder that holds only this.
  if (!existsSync(dirname(dirname(directory)))) return;
  createIgnored(directory);
  await writeAtomic(join(directory, `${session}.md`), `${storable(text)}\n`);
}
