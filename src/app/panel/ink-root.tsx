import { Readable, Writable } from 'node:stream';
import chalk from 'chalk';
import type { Instance } from 'ink';
import { Box, render } from 'ink';
import type { ReactNode } from 'react';
import { Component } from 'react';
import { PLACE_MARK } from '../../components/painted.tsx';
import { type Root, RootContext } from '../../components/root.ts';
import type { Key } from '../../engine/terminal/keys.ts';
import { inkInput, pointerOf } from './ink-input.ts';
import { Observable } from './observable.ts';
import { useObserved } from './use-panel.ts';

/** After a key, an effect may set state, whose render has effects of its own. Ink's focus takes this many rounds. */
const SETTLING_ROUNDS = 3;

interface BoundaryProps {
  readonly children: ReactNode;
  onError(error: unknown): void;
}

/** Ink's own boundary would draw a stack trace and end the root. */
class Boundary extends Component<BoundaryProps, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override componentDidCatch(error: unknown): void {
    this.props.onError(error);
  }

  override render(): ReactNode {
    return this.state.failed ? null : this.props.children;
  }
}

/** With `debug`, Ink writes each frame whole, with no cursor movement and no delay. */
function mount(tree: ReactNode, stdout: Writable, stdin: Readable): Instance {
  return render(tree, {
    stdin: stdin as NodeJS.ReadStream,
    stdout: stdout as NodeJS.WriteStream,
    debug: true,
    exitOnCtrlC: false,
    patchConsole: false,
    isScreenReaderEnabled: false,
  });
}

let emptyRoot: Instance | undefined;

/** Has React do its urgent work now, in every root. Any `rerender` does that, but also draws all of its own root again. */
function flushReact(): void {
  const nowhere = (): Writable =>
    Object.assign(new Writable({ write: (_text, _encoding, done) => done() }), { columns: 1 });
  emptyRoot ??= mount(null, nowhere(), new Readable());
  emptyRoot.rerender(null);
}

/** A change in a store is urgent work, and React takes along whatever else is waiting in the same root. */
function Urgency({ nudges }: { readonly nudges: Observable<number> }): null {
  useObserved(nudges, (count) => count);
  return null;
}

export interface RootListeners {
  /** Of several frames in a row, only the last is given. */
  frame(text: string): void;
  /** A view has thrown, and shows nothing from now on. */
  error(error: unknown): void;
}

/** A mounted Ink application on streams of its own. Its frames go to a listener, and its keys come from `press`. */
export class InkRoot {
  /** The latest frame. */
  text = '';
  /** The same, without its painted rows. */
  private drawn = '';
  private painted = { rows: [] as readonly string[], cols: 0 };
  private holds = 0;
  private readonly held: Key[] = [];
  private readonly services: Root = {
    paint: (rows, cols) => {
      this.painted = { rows, cols };
      this.drew(this.drawn);
    },
    holdKeys: (work) => {
      this.holds++;
      const release = (): void => {
        this.holds--;
        while (this.holds === 0 && this.held.length > 0 && !this.disposed) this.press(this.held.shift() as Key);
      };
      work.then(release, release);
    },
  };
  private readonly stdin = Object.assign(new Readable({ read() {} }), {
    isTTY: true,
    setRawMode() {},
    ref() {},
    unref() {},
  });
  private readonly stdout;
  private readonly nudges = new Observable(0);
  private app?: Instance;
  private pending = false;
  private disposed = false;

  constructor(private readonly listeners: RootListeners) {
    // Ink draws in true colour, and the compositor fits that to the terminal.
    chalk.level = 3;
    const write = (text: string, _encoding: unknown, done: () => void): void => {
      this.drew(text);
      done();
    };
    this.stdout = Object.assign(new Writable({ decodeStrings: false, write }), { columns: 1 });
  }

  render(view: ReactNode, cols: number): void {
    this.stdout.columns = cols;
    // Ink lays out again when its tree changes, which the box sees to when only the width has.
    const tree = (
      <Boundary onError={this.listeners.error}>
        <Urgency nudges={this.nudges} />
        <Box width={cols} flexDirection="column">
          <RootContext value={this.services}>{view}</RootContext>
        </Box>
      </Boundary>
    );
    if (this.app) this.app.rerender(tree);
    else this.app = mount(tree, this.stdout, this.stdin);
    this.settle();
  }

  /** When this returns, the view has taken the key and is ready for the next, unless it holds keys. Ctrl+C never waits. */
  press(key: Key): void {
    if (this.holds > 0 && key.name !== 'ctrl+c') {
      this.held.push(key);
      return;
    }
    const input = inkInput(key);
    const pointer = key.mouse && pointerOf(key.mouse);
    if (!input && !pointer) return;
    this.settle();
    if (pointer && this.services.onPointer) this.services.onPointer(pointer);
    else if (input) {
      this.stdin.push(input);
      this.stdin.emit('readable');
    }
    this.settle();
  }

  dispose(): void {
    this.disposed = true;
    // Ink draws once more as it unmounts, so there had better be nothing to draw.
    this.app?.rerender(null);
    this.app?.unmount();
  }

  /** Has React finish now what it would do in later tasks. A round with nothing to do draws nothing. */
  private settle(): void {
    for (let round = 0; round < SETTLING_ROUNDS && !this.disposed; round++) {
      this.nudges.set(this.nudges.value + 1);
      flushReact();
    }
  }

  private drew(text: string): void {
    if (this.disposed) return;
    const { rows, cols } = this.painted;
    const places = new RegExp(`${PLACE_MARK} {0,${Math.max(0, cols - 1)}}`, 'g');
    let row = 0;
    this.drawn = text;
    this.text = text.replace(places, () => rows[row++] ?? ' '.repeat(cols));
    if (this.pending) return;
    this.pending = true;
    queueMicrotask(() => {
      this.pending = false;
      if (!this.disposed) this.listeners.frame(this.text);
    });
  }
}
