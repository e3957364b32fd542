import { FrameContext } from '../../../components/sheet.tsx';
import { Colors } from '../../../components/text.tsx';
import { plainText } from '../../../engine/platform/text.ts';
import type { Workspace } from '../../../engine/platform/workspace.ts';
import { HostTerminal } from '../../../engine/terminal/host-terminal.ts';
import { KeyReader } from '../../../engine/terminal/key-reader.ts';
import { InkRoot } from '../../panel/ink-root.tsx';
import { onGround } from '../../panel/layer.ts';
import { currentTheme } from '../../panel/themes.ts';
import { terminalSize } from '../../sessions/attachment.ts';
import type { Departure } from '../../sessions/wire.ts';
import { LiveBoard } from './live-board.tsx';

/** Shows the board on the whole terminal, outside any session. Resolves to where the user wants to go from it. */
export async function showFullBoard(workspace: Workspace, signal: AbortSignal): Promise<Departure> {
  const { stdin, stdout } = process;
  const host = new HostTerminal(terminalSize(), workspace.env);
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

  stdin.setRawMode(true);
  host.enter(stdout);
  try {
    return await new Promise<Departure>((go, error) => {
      const board = new InkRoot({ frame, error });
      const close = (): void => go({ type: 'detach' });
      const reader = new KeyReader((keys) => {
        for (const key of keys) board.press(key);
      });
      const mount = (): void => {
        host.size = { cols: stdout.columns, rows: stdout.rows };
        const view = (
          <FrameContext value={{ ...host.size, steady: true, close }}>
            <LiveBoard workspace={workspace} onGo={go} />
          </FrameContext>
        );
        board.render(<Colors value={colors}>{view}</Colors>, host.size.cols);
      };
      root = board;
      signal.addEventListener('abort', close);
      stdout.on('resize', mount);
      stdin.on('data', (chunk: Buffer) => reader.read(chunk));
      mount();
    });
  } finally {
    root?.dispose();
    host.leave();
    stdin.setRawMode(false).pause();
  }
}
