import { explain, SetupError } from '../../../engine/platform/errors.ts';
import { oneLine } from '../../../engine/platform/text.ts';
import { openWorkspace } from '../../../engine/platform/workspace.ts';
import { loadInk } from '../../panel/load-ink.ts';

const stop = new AbortController();
for (const signal of ['SIGTERM', 'SIGHUP']) process.on(signal, () => stop.abort());
// The terminal sends this only while an editor has it.
process.on('SIGINT', () => {});

try {
  const { showFullReview } = await loadInk(() => import('./full-review.tsx'));
  await showFullReview(openWorkspace(process.cwd(), process.env), process.argv.slice(2), stop.signal);
  process.exit();
} catch (error) {
  process.stderr.write(`reckoner: ${oneLine(explain(error))}\n`);
  process.exit(error instanceof SetupError ? 2 : 1);
}
