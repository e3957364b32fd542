import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../engine/platform/errors.ts';
import { oneLine } from '../../engine/platform/text.ts';
import type { AgentPty } from '../../engine/terminal/agent-pty.ts';
import { notification } from '../../engine/terminal/announcements.ts';
import { detectDepth } from '../../engine/terminal/colour.ts';
import { EmbeddedTerminal } from '../../engine/terminal/embedded.ts';
import type { HostTerminal } from '../../engine/terminal/host-terminal.ts';
import { KeyReader } from '../../engine/terminal/key-reader.ts';
import { describeKey } from '../../engine/terminal/keys.ts';
import { Palette } from '../../engine/terminal/palette.ts';
import { lastWords } from '../../engine/terminal/screen-text.ts';
import { chosenThemeName, DEFAULT_THEME } from '../panel/choices.ts';
import { AgentView } from './agent-view.ts';
import { KeyRouter } from './key-router.ts';
import { layoutFor } from './layout.ts';
import { PanelThread } from './panel-thread.ts';
import type { FromPanel, PanelStart, ToPanel } from './protocol.ts';
import { surviveFaults } from './safety-net.ts';
import { Sampler } from './sampler.ts';
import type { TerminalOwner } from './terminal-owner.ts';
import { Typing } from './typing.ts';

/** The agent is resized once the window has kept its size for this long. */
const RESIZE_MS = 120;
/** At the exit, how long to wait for answers of the terminal's that would otherwise be typed into the shell. */
const ANSWERS_MS = 500;

/** Connects the keyboard, the agent's terminal and the panel thread. */
export class MainThread {
  private readonly terminal: EmbeddedTerminal;
  private readonly palette: Palette;
  private readonly panel: PanelThread;
  private readonly sampler: Sampler;
  private readonly typing: Typing;
  private readonly agentView: AgentView;
  private readonly router: KeyRouter;
  private readonly reader = new KeyReader((keys) => this.router.route(keys));
  private readonly layers = new Set<string>();
  private resizing?: NodeJS.Timeout;
  private fault?: string;

  constructor(
    private readonly host: HostTerminal,
    private readonly agent: AgentPty,
    private readonly owner: TerminalOwner,
    private readonly start: PanelStart,
  ) {
    const { settings, env } = start.launch.workspace;
    const { scrollback, mouse, colours } = settings.terminal;
    const tell = (message: ToPanel): void => this.panel.tell(message);
    this.palette = new Palette(colours === 'auto' ? detectDepth(env) : colours, Boolean(env.NO_COLOR));
    const options = { size: layoutFor(start.size).agent, scrollback, mouse, palette: this.palette };
    this.terminal = new EmbeddedTerminal(host, agent, options);
    this.panel = new PanelThread(start, { message: (each) => this.obey(each), failure: (error) => this.fail(error) });
    this.sampler = new Sampler(this.terminal, (screen) => tell({ type: 'screen', screen }));
    this.typing = new Typing({ send: (keys) => this.terminal.send(keys), sample: () => this.sampler.take(), tell });
    this.agentView = new AgentView(host, this.terminal, this.typing);
    this.router = new KeyRouter({
      agentView: (keys) => this.agentView.take(keys),
      panel: (key, serial) => tell({ type: 'key', key, serial }),
      report: (raw) => this.terminal.hear(raw),
    });
    const { leader, mode, orient } = settings.keys;
    this.router.setHotkeys([...leader, ...mode, ...orient]);
  }

  /** Resolves to the agent's exit code, with the terminal restored. */
  async run(): Promise<number> {
    const { host, terminal, owner } = this;
    const read = (chunk: Buffer): void => this.reader.read(chunk);
    const resize = (): void => this.resize();
    host.input.on('data', read).resume();
    host.output.on('resize', resize);
    owner.onReturn = resize;
    if (host.size.cols !== this.start.size.cols || host.size.rows !== this.start.size.rows) resize();
    const stopSurviving = surviveFaults((error) => {
      this.panel.tell({ type: 'fault', message: messageOf(error) });
      terminal.redraw();
    });
    terminal.start();
    setImmediate(() => this.startPanel());

    const code = await this.agent.exited;
    stopSurviving();
    this.panel.start();
    await owner.alone();
    for (let waited = 0; host.facts.unanswered > 0 && waited < ANSWERS_MS; waited += 10) await delay(10);
    host.input.off('data', read);
    host.output.off('resize', resize);
    clearTimeout(this.resizing);
    for (const part of [this.reader, this.typing, this.sampler, terminal]) part.dispose();
    // An agent that dies on the alternate screen leaves the reason there.
    if (terminal.screen.alternate && (code === 0 || owner.quitting)) terminal.screen.write('\x1b[?1049l');
    owner.end(lastWords(terminal.screen, this.palette));
    await this.panel.close();
    return code;
  }

  /** The theme is read here too, since an agent may give up on its colour queries before the panel is up. */
  private async startPanel(): Promise<void> {
    const { workspace } = this.start.launch;
    this.panel.start();
    try {
      // The default theme leaves the agent's colours alone, and loading themes would hold up the first frame.
      if (chosenThemeName(workspace) === DEFAULT_THEME) return;
      const { currentTheme, tubeFor } = await import('../panel/themes.ts');
      this.terminal.setTube(tubeFor(workspace, currentTheme(workspace)));
    } catch {
      // The panel meets the same fault, and reports it.
    }
  }

  private obey(message: FromPanel): void {
    const { terminal, router, typing, host } = this;
    switch (message.type) {
      case 'layer':
        this.layers.add(message.id);
        terminal.setLayer(message.id, message.layer);
        break;
      case 'tube':
        terminal.setTube(message.tube);
        break;
      case 'veil':
        terminal.setVeil(message.on);
        break;
      case 'hotkeys':
        router.setHotkeys(message.keys);
        break;
      case 'capture':
        router.capture(message.captured, message.serial);
        terminal.showCursor(!message.captured);
        break;
      case 'pass':
        this.agentView.take([message.key]);
        break;
      case 'scrollback':
        this.agentView.history.open();
        break;
      case 'notify':
        host.write(router.focused ? '' : notification(message.text, host.env));
        break;
      case 'lend':
        void this.owner
          .lend(message.command, this.start.launch.workspace.cwd)
          .then((result) => this.panel.tell({ type: 'returned', ...result }));
        break;
      case 'paste':
        terminal.paste(message.text);
        break;
      case 'enter':
        terminal.send([describeKey('\r')]);
        break;
      case 'hold':
        typing.holdEnter(message.enter);
        break;
      case 'release':
        typing.release();
        break;
      case 'sampling':
        this.sampler.everyMs = message.everyMs;
        break;
      case 'sample':
        this.sampler.take();
        break;
      case 'quit':
        this.owner.quit();
        break;
    }
  }

  private resize(): void {
    const { size } = this.host;
    this.terminal.redraw();
    this.panel.tell({ type: 'resize', size });
    this.showFault();
    clearTimeout(this.resizing);
    this.resizing = setTimeout(() => this.terminal.resizeAgent(layoutFor(size).agent), RESIZE_MS);
  }

  private fail(error: unknown): void {
    this.fault = `Reckoner stopped, and the agent runs on without it: ${oneLine(messageOf(error))}`;
    this.router.release();
    this.typing.holdEnter(false);
    this.typing.release(true);
    this.sampler.everyMs = 0;
    for (const id of this.layers) this.terminal.setLayer(id, undefined);
    this.terminal.showCursor(true);
    this.terminal.setVeil(false);
    this.showFault();
  }

  private showFault(): void {
    if (this.fault) this.terminal.setLayer('fault', { rect: layoutFor(this.host.size).footer, z: 1, text: this.fault });
  }
}
