import type { Socket } from 'node:net';
import { messageOf } from '../../engine/platform/errors.ts';
import type { Env } from '../../engine/platform/process.ts';
import { oneLine } from '../../engine/platform/text.ts';
import type { AgentPty } from '../../engine/terminal/agent-pty.ts';
import { notification } from '../../engine/terminal/announcements.ts';
import { detectDepth } from '../../engine/terminal/colour.ts';
import { EmbeddedTerminal } from '../../engine/terminal/embedded.ts';
import { HostTerminal } from '../../engine/terminal/host-terminal.ts';
import { KeyReader } from '../../engine/terminal/key-reader.ts';
import { describeKey, type Key } from '../../engine/terminal/keys.ts';
import { Palette } from '../../engine/terminal/palette.ts';
import { lastWords, screenText } from '../../engine/terminal/screen-text.ts';
import { chosenThemeName, DEFAULT_THEME } from '../panel/choices.ts';
import type { FromClient, Reply, Request } from '../sessions/wire.ts';
import { sendLine } from '../sessions/wire.ts';
import { AgentView } from './agent-view.ts';
import { Clients } from './clients.ts';
import type { ControlServer } from './control-server.ts';
import { Ending } from './ending.ts';
import { KeyRouter } from './key-router.ts';
import { layoutFor } from './layout.ts';
import { PanelThread } from './panel-thread.ts';
import type { FromPanel, PanelStart, ToPanel } from './protocol.ts';
import type { Registration } from './registration.ts';
import { resumeHint } from './resume-hint.ts';
import { surviveFaults } from './safety-net.ts';
import { Sampler } from './sampler.ts';
import { followSshAgent } from './ssh-agent.ts';
import { Typing } from './typing.ts';

/** The agent is resized once the window has kept its size for this long. */
const RESIZE_MS = 120;
/** How long the agent's output waits for the client that started the session. */
const FIRST_CLIENT_MS = 5000;

/** Connects the client's keyboard, the agent's terminal and the panel thread. */
export class MainThread {
  private readonly host: HostTerminal;
  private readonly clients: Clients;
  private readonly ending: Ending;
  private readonly terminal: EmbeddedTerminal;
  private readonly panel: PanelThread;
  private readonly sampler: Sampler;
  private readonly typing: Typing;
  private readonly agentView: AgentView;
  private readonly router: KeyRouter;
  private readonly reader = new KeyReader((keys) => this.router.route(keys));
  private readonly layers = new Set<string>();
  private palette: Palette;
  private showsPane: boolean;
  private resizing?: NodeJS.Timeout;
  private fault?: string;
  private onShown?: () => void;
  /** The agent has stopped itself, as on Ctrl+Z, and goes on when the client is back or gone. */
  private suspended = false;

  constructor(
    private readonly agent: AgentPty,
    private readonly server: ControlServer,
    private readonly registration: Registration,
    private readonly start: PanelStart,
  ) {
    const { settings, env } = start.launch.workspace;
    const { size } = start.request;
    const { scrollback, mouse } = settings.terminal;
    const tell = (message: ToPanel): void => this.panel.tell(message);
    this.host = new HostTerminal(size, env);
    this.ending = new Ending(agent);
    this.palette = this.paletteFor(env);
    this.showsPane = settings.pane;
    const options = { size: layoutFor(size, this.showsPane).agent, scrollback, mouse, palette: this.palette };
    this.terminal = new EmbeddedTerminal(this.host, agent, options);
    this.panel = new PanelThread(start, { message: (each) => this.obey(each), failure: (error) => this.fail(error) });
    this.sampler = new Sampler(this.terminal, (screen) => tell({ type: 'screen', screen }));
    this.typing = new Typing({ send: (keys) => this.send(keys), sample: () => this.sampler.take(), tell });
    this.agentView = new AgentView(this.host, this.terminal, this.typing);
    this.router = new KeyRouter({
      agentView: (keys) => this.agentView.take(keys),
      panel: (key, serial) => {
        this.terminal.askForBaseKeys(settings.keys.leader.includes(key.name) && !this.terminal.modes.wantsBaseKeys);
        tell({ type: 'key', key, serial });
      },
      report: (raw) => this.hearOfTerminal(raw),
    });
    const { leader, mode, orient } = settings.keys;
    this.router.setHotkeys([...leader, ...mode, ...orient]);
    this.clients = new Clients(this.host, {
      arrived: (theirs, notice) => this.welcome(theirs, notice),
      shown: () => this.show(),
      typed: (bytes) => this.reader.read(bytes),
      message: (message) => this.hear(message),
      left: () => this.goOnAlone(),
    });
  }

  /** Resolves once the agent has exited, the terminal is restored, and the client has been told. */
  async run(): Promise<void> {
    const { terminal, clients, ending } = this;
    const stopSurviving = surviveFaults((error) => {
      this.panel.tell({ type: 'fault', message: messageOf(error) });
      terminal.redraw();
    });
    process.on('SIGTSTP', () => void this.suspend());
    await new Promise<void>((resolve) => {
      this.onShown = resolve;
      this.server.serve((request, socket) => this.serve(request, socket));
      setTimeout(resolve, this.start.request.awaitsClient ? FIRST_CLIENT_MS : 0).unref();
    });
    terminal.start();
    if (!clients.attached) this.goOnAlone();
    setImmediate(() => this.startPanel());

    const code = await this.agent.exited;
    stopSurviving();
    this.server.close();
    this.panel.start();
    const watched = clients.attached;
    const untidy = !(await clients.close());
    clearTimeout(this.resizing);
    for (const part of [this.reader, this.typing, this.sampler, terminal]) part.dispose();
    // An agent that dies on the alternate screen leaves the reason there.
    if (terminal.screen.alternate && (code === 0 || ending.reason)) terminal.screen.write('\x1b[?1049l');
    const last = lastWords(terminal.screen, this.palette);
    ending.sweep();
    await this.panel.close({ code, unasked: !ending.reason, screen: this.screenAsText() });
    const listed = await ending.staysListed(watched, this.start);
    const words = Buffer.concat([last, Buffer.from(resumeHint(this.start.request, listed))]).toString('base64');
    this.registration.leave(listed);
    await clients.end(ending.reason === 'restart' ? { type: 'restarting' } : { type: 'ended', code, words, untidy });
  }

  /** The theme is read here too, since an agent may give up on its colour queries before the panel is up. */
  private async startPanel(): Promise<void> {
    const { workspace } = this.start.launch;
    this.panel.start();
    try {
      // The default theme leaves the agent's colours alone, and loading themes would hold up the first frame.
      const themes = chosenThemeName(workspace) === DEFAULT_THEME ? undefined : await import('../panel/themes.ts');
      this.terminal.setTube(themes?.tubeFor(workspace, themes.currentTheme(workspace)));
    } catch {
      // The panel meets the same fault, and reports it.
    }
  }

  private serve(request: Request, socket: Socket): void {
    if (request.type === 'attach') this.clients.attach(request, socket);
    else if (request.type === 'screen') this.clients.show(request, socket);
    else this.answer(request, socket);
  }

  private answer(request: Exclude<Request, { client: string }>, socket: Socket): void {
    const reply = (answer: Reply): void => {
      sendLine(socket, answer);
      socket.end();
    };
    socket.resume();
    if (request.type === 'peek') reply({ text: this.screenAsText() });
    else if (request.type !== 'stop') void this.panel.ask(request).then(reply);
    else {
      this.ending.begin(request.restarting ? 'restart' : 'quit');
      reply({});
    }
  }

  private screenAsText(): string {
    return screenText(this.terminal.screen)
      .lines.map((line) => line.trimEnd())
      .join('\n')
      .trimEnd();
  }

  private paletteFor(env: Env): Palette {
    const { colours } = this.start.launch.workspace.settings.terminal;
    return new Palette(colours === 'auto' ? detectDepth(env) : colours, Boolean(env.NO_COLOR));
  }

  private welcome(env: Env, notice?: string): void {
    this.palette = this.paletteFor(env);
    this.terminal.adapt(this.palette);
    this.router.focused = true;
    followSshAgent(this.start.launch.runtimeDir, env);
    this.panel.tell({ type: 'background', colour: this.host.facts.background });
    this.panel.tell({ type: 'attached', attached: true, notice });
  }

  private hearOfTerminal(report: string): void {
    const { facts } = this.host;
    const before = facts.background;
    this.terminal.hear(report);
    if (facts.background !== before) this.panel.tell({ type: 'background', colour: facts.background });
  }

  private show(): void {
    this.resize();
    this.resizeAgent();
    this.wake();
    this.onShown?.();
  }

  private goOnAlone(): void {
    this.wake();
    this.panel.tell({ type: 'attached', attached: false });
    if (this.start.request.ephemeral) this.ending.begin('quit');
  }

  private hear(message: FromClient): void {
    if (message.type === 'suspend') void this.suspend();
    else if (message.type === 'quit') this.ending.begin('signal');
    else if (message.type === 'returned') this.panel.tell(message);
    else if (message.type === 'resize') {
      this.host.size = message.size;
      this.resize();
    }
  }

  private send(keys: readonly Key[]): void {
    this.terminal.send(keys);
    // Ctrl+C is what a user tries on an agent that some other key has stopped.
    const key = keys.find(({ name, released }) => !released && (name === 'ctrl+z' || name === 'ctrl+c'));
    if (!key) return;
    void this.agent.stopsUnnoticed(key.name === 'ctrl+z').then(async (stopped) => {
      if (stopped && !this.suspended) await this.suspend();
    });
  }

  private async suspend(): Promise<void> {
    this.suspended = true;
    if (!(await this.clients.handBack({ type: 'suspend' }))) this.wake();
  }

  private wake(): void {
    if (this.suspended) this.agent.wake();
    this.suspended = false;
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
      case 'pane':
        this.showsPane = message.shown;
        this.resizeAgent();
        terminal.redraw();
        break;
      case 'veil':
        terminal.setVeil(message.on);
        break;
      case 'hotkeys':
        router.setHotkeys(message.keys);
        break;
      case 'take-keys':
        router.take();
        break;
      case 'capture':
        router.capture(message.captured, message.serial);
        if (!message.captured) terminal.askForBaseKeys(false);
        terminal.showCursor(!message.captured);
        break;
      case 'pass':
        this.agentView.take([terminal.inAgentsEncoding(message.key)]);
        break;
      case 'scrollback':
        this.agentView.history.open();
        break;
      case 'notify':
        host.write(router.focused && !message.always ? '' : notification(message.text, host.env));
        break;
      case 'lend':
        void this.clients.handBack({ type: 'lend', command: message.command, cwd: this.start.launch.workspace.cwd });
        break;
      case 'paste':
        terminal.paste(message.text);
        break;
      case 'enter':
        if (message.asUser) typing.type([describeKey('\r')]);
        else terminal.send([describeKey('\r')]);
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
      case 'depart':
        void this.clients.dismiss(message.departure);
        break;
      case 'quit':
        this.ending.begin(message.idle ? 'idle' : 'quit');
        break;
    }
  }

  private resize(): void {
    const { size } = this.host;
    this.terminal.redraw();
    this.panel.tell({ type: 'resize', size });
    this.showFault();
    clearTimeout(this.resizing);
    this.resizing = setTimeout(() => this.resizeAgent(), RESIZE_MS);
  }

  private resizeAgent(): void {
    this.terminal.resizeAgent(layoutFor(this.host.size, this.showsPane).agent);
  }

  private fail(error: unknown): void {
    this.fault = `Reckoner stopped, and the agent runs on without it: ${oneLine(messageOf(error))}`;
    this.router.release();
    this.terminal.askForBaseKeys(false);
    this.typing.holdEnter(false);
    this.typing.release(true);
    this.sampler.everyMs = 0;
    for (const id of this.layers) this.terminal.setLayer(id, undefined);
    this.terminal.showCursor(true);
    this.terminal.setVeil(false);
    this.showFault();
    this.registration.note({ state: 'waiting', question: undefined, said: this.fault });
  }

  private showFault(): void {
    if (this.fault) this.terminal.setLayer('fault', { rect: layoutFor(this.host.size).footer, z: 1, text: this.fault });
  }
}
