import { BoardSource } from '../../../engine/factory/observe/board.ts';
import { dashboardUrl, describeAccess, runningServices } from '../../../engine/factory/observe/stack.ts';
import { withDatabase } from '../../../engine/factory/state/database.ts';
import { runProcess } from '../../../engine/platform/process.ts';
import { count } from '../../../engine/platform/text.ts';
import { cost } from '../../cli/columns.ts';
import { openBoard } from '../sessions/open-board.ts';
import type { Handler } from '../types.ts';

/** Some openers stay for as long as the browser does, so the opener is left running in a session of its own. */
const OPEN = process.platform === 'darwin' ? 'open "$0"' : 'setsid -f xdg-open "$0" >/dev/null 2>&1';

export const observe: Handler = async (context) => {
  const { workspace, options } = context;
  const services = options.board || options.json ? [] : await runningServices(workspace).catch((): string[] => []);
  if (services.includes('grafana')) {
    await runProcess(['sh', '-c', OPEN, dashboardUrl(workspace)], workspace);
    return { text: describeAccess(workspace) };
  }
  if (process.stdin.isTTY && process.stdout.isTTY && !options.json) return openBoard(context);
  return withDatabase(workspace, (database) => {
    const { totals } = new BoardSource(database).overview();
    const { tasks, costUsd, fixRounds, repeatedLessons } = totals;
    const figures = [
      count(tasks, 'task'),
      cost(costUsd),
      count(fixRounds, 'fix round'),
      count(repeatedLessons, 'repeated lesson'),
    ];
    return { text: figures.join(', '), data: totals };
  });
};
