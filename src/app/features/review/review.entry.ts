import { explain, SetupError } from '../../../engine/platform/errors.ts';
import { oneLine } from '../../../engine/platform/text.ts';
import { openWorkspace } from '../../../engine/platform/workspace.ts';
import { showFullReview } from './full-review.tsx';

const stop = new AbortController();
for (const signal of ['SIGTERM', 'SIGHUP']) process.on(signal, () => stop.abort());
// The terminal sends this only while an editor has it.
process.on('SIGINT', () => {});

try {
  await showFullReview(openWorkspace(process.cwd(), process.env), process.argv.slice(2), stop.signal);
  process.exit();
} catch (error) {
  process.stderr.write(`reckoner: ${oneLine(explain(error))}\n`);
  process.exit(error instanceof SetupError ? 2 : 1);
}
