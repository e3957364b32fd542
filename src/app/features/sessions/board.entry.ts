import { openWorkspace } from '../../../engine/platform/workspace.ts';
import { showFullBoard } from './full-board.tsx';

const stop = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stop.abort());

const departure = await showFullBoard(openWorkspace(process.cwd(), process.env), stop.signal);
process.send?.(departure, () => process.exit());
