import { BoardSource } from '../../../engine/factory/observe/board.ts';
import { withDatabase } from '../../../engine/factory/state/database.ts';
import { openWorkspace } from '../../../engine/platform/workspace.ts';
import { showBoard } from './live-board.tsx';

const stop = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stop.abort());

const workspace = openWorkspace(process.cwd(), process.env);
await withDatabase(workspace, (database) => showBoard(new BoardSource(database), workspace, stop.signal));
