import type { ReactElement } from 'react';
import { useEffect, useReducer, useState } from 'react';
import { Board } from '../../../components/board.tsx';
import { Colors } from '../../../components/text.tsx';
import type { BoardSource } from '../../../engine/factory/observe/board.ts';
import { plainText } from '../../../engine/platform/text.ts';
import type { Workspace } from '../../../engine/platform/workspace.ts';
import type { Size } from '../../../engine/terminal/geometry.ts';
import { HostTerminal } from '../../../engine/terminal/host-terminal.ts';
import { parseKeys } from '../../../engine/terminal/keys.ts';
import { InkRoot } from '../../panel/ink-root.tsx';
import { onGround } from '../../panel/layer.ts';
import { currentTheme } from '../../panel/themes.ts';

const REFRESH_MS = 500;

interface LiveBoardProps {
  readonly source: BoardSource;
  readonly size: Size;
  onQuit(): void;
}

function LiveBoard({ source, size, onQuit }: LiveBoardProps): ReactElement {
  const [, refresh] = useReducer((ticks: number) => ticks + 1, 0);
  // Until the user picks a task, the board follows the newest.
  const [chosen, choose] = useState<string>();
  useEffect(() => {
    const timer = setInterval(refresh, REFRESH_MS);
    return () => clearInterval(timer);
  }, []);
  const { tasks, totals } = source.overview();
  const selected = Math.max(
    0,
    tasks.findIndex(({ id }) => id === chosen),
  );
  const task = tasks[selected];
  return (
    <Board
      totals={totals}
      tasks={tasks}
      selected={selected}
      detail={task && source.detail(task)}
      size={size}
      onSelect={(at) => choose(tasks[at]?.id)}
      onQuit={onQuit}
    />
  );
}

/** Shows the board full screen until the user leaves it. */
export async function showBoard(source: BoardSource, workspace: Workspace, signal: AbortSignal): Promise<void> {
  const host = new HostTerminal(process.stdin, process.stdout, workspace.env);
  const { colors } = currentTheme(workspace);
  let shown = '';
  let root: InkRoot | undefined;

  function frame(text: string): void {
    if (text === shown) return;
    shown = text;
    const painted = workspace.env.NO_COLOR ? plainText(text) : onGround(text, host.size.rows, colors.background);
    const rows = painted.split('\n').map((line, y) => `\x1b[${y + 1}H\x1b[K${line}`);
    host.write(`\x1b[?2026h\x1b[?25l${rows.join('')}\x1b[m\x1b[?2026l`);
  }

  host.enter();
  try {
    await new Promise<unknown>((quit, error) => {
      const board = new InkRoot({ frame, error });
      const mount = (): void => {
        const view = <LiveBoard source={source} size={host.size} onQuit={() => quit(undefined)} />;
        board.render(<Colors value={colors}>{view}</Colors>, host.size.cols);
      };
      root = board;
      signal.addEventListener('abort', quit);
      host.output.on('resize', mount);
      host.input.on('data', (chunk: Buffer) => {
        for (const key of parseKeys(chunk.toString('latin1'), true).keys) board.press(key);
      });
      mount();
    });
  } finally {
    root?.dispose();
    host.leave();
  }
}
