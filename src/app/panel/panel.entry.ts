import { basename, relative } from 'node:path';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import type { AgentTerminal } from '../../engine/agents/connection.ts';
import { canResume } from '../../engine/agents/resume.ts';
import { onDamagedFile } from '../../engine/platform/json-file.ts';
import { clip, oneLine } from '../../engine/platform/text.ts';
import type { SessionEvent } from '../../engine/session/events.ts';
import { Session } from '../../engine/session/session.ts';
import { POLICIES } from '../../engine/session/turn-policy.ts';
import { readLast } from '../../engine/verify/last.ts';
import { recordTrust } from '../../engine/verify/trust.ts';
import type { AgentExit, FromPanel, PanelStart, ToPanel } from '../cockpit/protocol.ts';
import { chordFor, commandsFor, keyClash, withMenuKeys } from '../features/catalog.ts';
import { offerWithKeys } from '../features/memory/offers.ts';
import { FEATURES } from '../features/registry.ts';
import { shelve } from './cards.ts';
import { readChoices } from './choices.ts';
import { DetachedLife } from './detached.ts';
import type { Keyboard } from './keyboard.ts';
import { loadInk } from './load-ink.ts';
import { Overlays } from './overlays.ts';
import type { Panel } from './panel.ts';
import { QuestionQueue } from './questions.ts';
import { reduce } from './reduce.ts';
import { followStanding } from './standing.ts';
import { initialState, withoutStaleNotice } from './state.ts';
import { Store } from './store.ts';
import { chosenTheme, findTheme, loadThemes, onTerminal, tubeFor } from './themes.ts';

const port = parentPort as MessagePort;
const start = workerData as PanelStart;
const settings = withMenuKeys(start.launch.workspace.settings, FEATURES);
const workspace = { ...start.launch.workspace, settings };
const post = (message: FromPanel): void => port.postMessage(message);

const SAMPLE_MS = 100;

const warnings: string[] = [];
const stopCollecting = onDamagedFile((message) => warnings.push(message));
const themes = loadThemes(workspace.home);
const { theme, problem } = chosenTheme(workspace, themes);
const session = new Session(workspace, POLICIES.cockpit);
const store = new Store(
  initialState({
    size: start.request.size,
    theme,
    showsPane: settings.pane,
    verifyEnabled: session.checking.verifies,
    guardrails: session.guards(),
  }),
);
const questions = new QuestionQueue();
const ending = new AbortController();
let background: string | undefined;
let onReturned = (): void => {};

const panel: Panel = {
  session,
  store,
  post,
  features: FEATURES,
  overlays: new Overlays(),
  agent: start.record.agent,
  record: () => life.record,
  closing: ending.signal,
  themes: () => loadThemes(workspace.home),
  wear(worn) {
    store.set({ theme: onTerminal(worn, background) });
    post({ type: 'tube', tube: tubeFor(workspace, worn) });
  },
  lend(command) {
    post({ type: 'lend', command });
    return new Promise((resolve) => {
      onReturned = resolve;
    });
  },
  async run(line) {
    await instruments();
    await (await import('./run-line.tsx')).runLine(panel, line);
  },
};

const life: DetachedLife = new DetachedLife(panel, start, questions);

/** The agent is connected before Ink is loaded, so that its first prompt does not wait for the instruments. */
async function connect(): Promise<void> {
  const terminal: AgentTerminal = {
    paste: (text) => post({ type: 'paste', text }),
    enter: (asUser) => post({ type: 'enter', asUser }),
    sample: () => post({ type: 'sample' }),
    setSampling: (on) => post({ type: 'sampling', everyMs: on ? SAMPLE_MS : 0 }),
    setHolding: (on) => post({ type: 'hold', enter: on }),
  };
  const list = (): { name: string; summary: string }[] =>
    commandsFor(FEATURES, 'cockpit').flatMap(({ name, aliases = [], summary }) =>
      [name, ...aliases].map((each) => ({ name: each, summary })),
    );
  await session.terminal.connect({
    launch: start.launch,
    agentName: start.record.agentName,
    terminal,
    commands: { list, run: panel.run },
  });
  if (start.request.approves) await store.attempt(() => recordTrust(workspace, session.checking.checks()));
  void session.prepare();
  // Checkpoints that cannot be taken are a fault of their own.
  followStanding(panel).catch(() => {});
  life.begin();
  port.on('message', receive);
}

async function loadInstruments(): Promise<Keyboard> {
  const { startInstruments } = await loadInk(() => import('./instruments.tsx'));
  showLessons();
  return startInstruments(panel, questions);
}

let keyboard: Promise<Keyboard> | undefined;

/** A session that nobody has looked at does without Ink, and its memory. */
function instruments(): Promise<Keyboard> {
  keyboard ??= loadInstruments().catch(giveUp);
  return keyboard;
}

/** Without instruments no key could be answered. Ending the thread gives them all to the agent, and says why. */
function giveUp(error: unknown): never {
  process.removeAllListeners('uncaughtException');
  throw error;
}

/** Shows the cost and the verdict that the session had when it stopped. */
function comeBack(): void {
  const { costUsd, verdict: status, conversation } = start.record;
  const { verdict } = status ? readLast(workspace) : {};
  store.set({
    usage: { costUsd },
    verdict: verdict?.status === status ? verdict : undefined,
    failing: session.checking.outstanding().length,
  });
  if (start.request.again === 'resume' && !canResume(start.record.agentName, conversation)) {
    store.say(`${panel.agent} has no conversation to resume, so it starts afresh.`, 'warning');
  }
}

let lessonsDue = false;

function showLessons(): void {
  if (lessonsDue) return;
  lessonsDue = true;
  setImmediate(() => {
    lessonsDue = false;
    try {
      store.set({ cards: shelve(session.memory.entries(), store.state) });
    } catch (error) {
      store.fault('memory', error);
    }
  });
}

function ring(what: string): void {
  if (!settings.notify || ending.signal.aborted) return;
  post({ type: 'notify', text: clip(oneLine(`${panel.agent} in ${basename(workspace.project.root)}: ${what}`), 120) });
}

/** An edit tool names its files long before the turn's checkpoint does. */
function noteEdit(paths: readonly string[]): void {
  const inside = paths.map((path) => relative(workspace.project.root, path)).filter((path) => !path.startsWith('../'));
  store.set({ files: [...new Set([...store.state.files, ...inside])] });
}

function follow(heard: SessionEvent): void {
  const event = life.withEarlierCost(heard);
  const { type } = event;
  store.update((state) => reduce(state, event, Date.now()));
  questions.hear(event);
  life.hear(event);
  if (type === 'injected' || type === 'lesson' || type === 'memory-changed') showLessons();
  if (type === 'tool-start' && event.call.kind === 'edit') noteEdit(event.call.paths);
  if (type === 'offer')
    store.say(
      offerWithKeys(event, (name) => chordFor(name, settings.keys)),
      'accent',
    );
  if (type === 'question') ring(event.question.title);
  if (type === 'waiting' && event.waiting) ring('waiting for you');
  if (type !== 'turn-end' || event.outcome === 'aborted') return;
  ring(
    event.outcome === 'error' ? 'stopped with an error' : store.state.failing > 0 ? 'done, but checks fail' : 'done',
  );
}

async function close(exit: AgentExit): Promise<void> {
  ending.abort();
  await store.attempt(() => session.dispose());
  await life.end(exit);
  // The replies to those who were waiting go out first.
  setImmediate(() => process.exit());
}

function receive(message: ToPanel): void {
  if (message.type === 'key') void instruments().then((ready) => ready.press(message.key, message.serial));
  else if (message.type === 'screen') session.terminal.sampled(message.screen);
  else if (message.type === 'held') void session.terminal.enterHeld().finally(() => post({ type: 'release' }));
  else if (message.type === 'fault') store.fault('terminal', message.message);
  else if (message.type === 'close') void close(message.exit);
  else if (message.type === 'request')
    void life.answer(message.request).then((reply) => post({ type: 'reply', serial: message.serial, reply }));
  else if (message.type === 'attached') {
    life.setAttached(message.attached, message.notice);
    if (message.attached) void instruments();
  } else if (message.type === 'typed') {
    questions.disarm();
    store.update((state) => withoutStaleNotice(state, Date.now()));
    session.terminal.typed(message.text, message.keys, message.time);
  } else if (message.type === 'background') {
    const { name, followsTerminal } = store.state.theme;
    background = message.colour;
    if (followsTerminal) panel.wear(findTheme(themes, name));
  } else if (message.type === 'resize') {
    store.set({ size: message.size });
    store.publish();
  } else if (message.type === 'returned') {
    onReturned();
    showLessons();
    const cause = message.error ?? (message.code !== 0 && `exit code ${message.code}`);
    if (cause) store.say(`The editor failed (${cause}). Check $VISUAL and $EDITOR.`, 'error');
  }
}

panel.wear(theme);
// Whatever goes wrong from here on is shown, and the session goes on.
process.on('uncaughtException', (error) => store.fault('panel', error));
session.on(follow);
void store.attempt(() => readChoices(workspace.home));
stopCollecting();
onDamagedFile((message) => store.say(message, 'warning'));
for (const warning of [start.request.warnings?.join(' '), ...warnings, problem, keyClash(settings.keys)])
  if (warning) store.say(warning, 'warning');
if (start.request.again) comeBack();
if (start.request.plan) session.setMode('plan');
void connect().catch(giveUp);
