import { readFileSync, writeSync } from 'node:fs';
import { explain } from '../engine/platform/errors.ts';
import { runCockpit } from './cockpit/cockpit.ts';
import type { Reply, StartRequest } from './sessions/wire.ts';

/** A session's process. It has no terminal of its own, and whoever started it listens only for the first line. */

let answered = false;

function answer(reply: Reply): void {
  answered = true;
  try {
    writeSync(1, `${JSON.stringify(reply)}\n`);
  } catch {
    // Whoever started it has gone, and can find it on the list.
  }
}

runCockpit(JSON.parse(readFileSync(0, 'utf8')) as StartRequest, (name) => answer({ text: name })).then(
  () => process.exit(),
  (error: unknown) => {
    if (answered) console.error(error);
    else answer({ error: explain(error) });
    process.exit(1);
  },
);
