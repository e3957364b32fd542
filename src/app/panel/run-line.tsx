import type { ReactElement } from 'react';
import { useEffect, useRef } from 'react';
import stringWidth from 'string-width';
import { useKeys } from '../../components/keys.ts';
import type { ScrollHandle } from '../../components/scroll-view.tsx';
import { ScrollView } from '../../components/scroll-view.tsx';
import { CLOSE, Sheet } from '../../components/sheet.tsx';
import { Paragraphs } from '../../components/text.tsx';
import { messageOf } from '../../engine/platform/errors.ts';
import { plainText, startOf } from '../../engine/platform/text.ts';
import { commandsFor } from '../features/catalog.ts';
import type { CommandResult } from '../features/types.ts';
import { Observable } from './observable.ts';
import type { Overlay } from './overlays.ts';
import type { Panel } from './panel.ts';
import type { Call } from './run-command.ts';
import { parseLine, runCall, splitWords } from './run-command.ts';
import { useObserved } from './use-panel.ts';

/** A command that takes longer than this shows that it is running. */
const PATIENCE_MS = 250;

/** Runs a command line and shows the result. It never rejects. */
export async function runLine(panel: Panel, typed: string): Promise<void> {
  const words = splitWords(typed.trim().replace(/^\//, ''));
  try {
    await dispatch(panel, words);
  } catch (error) {
    present(panel, words.join(' '), failure(error));
  }
}

async function dispatch(panel: Panel, words: readonly string[]): Promise<unknown> {
  const [name = '', ...args] = words;
  const line = words.join(' ');
  const commands = commandsFor(panel.features, 'line');
  const view = commands.find((each) => each.name === name || each.aliases?.includes(name))?.view?.(args);
  if (view) return (await view())(panel);
  const call = await parseLine(words, commands);
  return 'help' in call ? present(panel, line, { text: call.help }) : runWatched(panel, call, line);
}

const failure = (error: unknown): CommandResult => ({ text: messageOf(error), exitCode: 2 });

/** What fits in the footer goes there, and the rest opens, unless the user has gone back to the agent. */
function present({ store, overlays }: Panel, line: string, result: CommandResult, awaited = true): void {
  const text = result.text.trim() || `/${line} is done.`;
  const fits = !text.includes('\n') && stringWidth(text) <= store.state.size.cols - 4;
  if (awaited && !fits) overlays.show(resultViewer(line, result));
  else store.say(text, result.exitCode === 2 ? 'error' : result.exitCode ? 'warning' : 'text');
}

/** A line as a command printed it. One in capitals is a heading. */
function OutputLine({ line = '' }: { readonly line?: string }): ReactElement {
  return <Paragraphs text={line} tone={/^[A-Z][A-Z ]{2,}$/.test(line) ? 'dim' : 'text'} />;
}

function resultViewer(line: string, { text, exitCode }: CommandResult): Overlay {
  const lines = plainText(text).trimEnd().split('\n');
  const widest = lines.slice(0, 500).reduce((most, each) => Math.max(most, stringWidth(startOf(each, 120))), 54);
  const view = (
    <Sheet
      label={exitCode ? '✗ command' : 'command'}
      title={`/${line}`}
      tone={exitCode ? 'error' : undefined}
      hints={[CLOSE]}
    >
      <ScrollView count={lines.length} item={(at) => <OutputLine line={lines[at]} />} />
    </Sheet>
  );
  return { cols: Math.min(widest + 8, 120), view };
}

interface ProgressProps {
  readonly line: string;
  readonly printed: Observable<readonly string[]>;
  stop(): void;
}

function Progress({ line, printed, stop }: ProgressProps): ReactElement {
  const lines = useObserved(printed, (value) => value);
  const scroll = useRef<ScrollHandle>(null);
  useEffect(() => scroll.current?.jump(lines.length), [lines]);
  useKeys({ 'ctrl+c': stop });
  return (
    <Sheet
      label="running"
      title={`/${line}`}
      closeKeys="escape q"
      hints={[
        ['ctrl+c', 'stop'],
        ['esc', 'close, and let it run'],
      ]}
    >
      <ScrollView ref={scroll} count={lines.length + 1} item={(at) => <OutputLine line={lines[at] ?? '…'} />} />
    </Sheet>
  );
}

async function runWatched(panel: Panel, call: Call, line: string): Promise<void> {
  const { overlays, closing } = panel;
  const stopping = new AbortController();
  const printed = new Observable<readonly string[]>([]);
  const print = (text: string): void => printed.set([...printed.value, ...plainText(text).split('\n')]);
  const stop = (): void => stopping.abort(new Error(`Stopped /${line}.`));
  const progress: Overlay = { cols: 96, view: <Progress line={line} printed={printed} stop={stop} /> };
  let slow = false;
  const timer = setTimeout(() => {
    slow = true;
    overlays.push(progress);
  }, PATIENCE_MS);
  const result = await runCall(call, panel, AbortSignal.any([stopping.signal, closing]), print).catch(failure);
  const awaited = !slow || overlays.has(progress);
  clearTimeout(timer);
  overlays.close(progress);
  present(panel, line, awaited ? { ...result, text: [...printed.value, result.text].join('\n') } : result, awaited);
}
