import type { ReactElement } from 'react';
import { Shelves } from '../../components/lesson.tsx';
import { Sheet } from '../../components/sheet.tsx';
import { Marked } from '../../components/text.tsx';
import type { Key } from '../../engine/terminal/keys.ts';
import { leaderKeysOf } from '../features/catalog.ts';
import type { FooterFrame } from './footer-layer.tsx';
import { FooterLayer } from './footer-layer.tsx';
import type { KeyTargets } from './keyboard.ts';
import { Keyboard } from './keyboard.ts';
import { LayerLink } from './layer.ts';
import { Motion } from './motion.ts';
import { OverlayLayer } from './overlay-layer.tsx';
import type { Overlay } from './overlays.ts';
import { NARROW } from './overlays.ts';
import type { Panel } from './panel.ts';
import { questionOverlay } from './question-view.tsx';
import type { QuestionQueue } from './questions.ts';
import { layoutOf, type State } from './state.ts';
import { statusOf } from './status.ts';
import { TurnSummary } from './turn-summary.tsx';
import { usePanelState } from './use-panel.ts';

/** The docked pane while the agent has the keyboard. */
function RestingPane(): ReactElement {
  const cards = usePanelState((state) => state.cards);
  const calling = usePanelState((state) => state.calling);
  const foot = (
    <>
      <TurnSummary />
      {calling.length > 0 && <Marked mark="●" tone="warning">{`Waiting for you: ${calling.join(', ')}`}</Marked>}
    </>
  );
  return (
    <Sheet label="lessons" aside={String(cards.length || '')} foot={foot} hints={[]}>
      <Shelves cards={cards} />
    </Sheet>
  );
}

const RESTING_PANE: Overlay = { ...NARROW, stance: 'pane', view: <RestingPane /> };

/** Keeps the footer, the pane, the overlays and the questions mounted, each where the window has room for it. */
export class Instruments implements KeyTargets {
  private readonly motion: Motion;
  private readonly footer: FooterLayer;
  private readonly layers: Readonly<Record<'resting' | 'docked' | 'floating' | 'question', OverlayLayer>>;
  private asked?: { readonly id: number; readonly overlay: Overlay };
  private placed?: Pick<State, 'size' | 'theme'>;
  private veiled = false;
  private soon?: NodeJS.Immediate;

  constructor(
    private readonly panel: Panel,
    private readonly questions: QuestionQueue,
  ) {
    const { store, overlays, session, post } = panel;
    const layer = (id: string, z: number, close?: (overlay: Overlay) => void): OverlayLayer =>
      new OverlayLayer(panel, new LayerLink(id, z, post), close);
    const close = (overlay: Overlay): void => overlays.close(overlay);
    this.layers = {
      resting: layer('pane', 1),
      docked: layer('pane-open', 1, close),
      floating: layer('overlay', 2, close),
      question: layer('question', 3, () => this.asked && session.answer(this.asked.id)),
    };
    this.motion = new Motion(session.workspace.settings.reduced_motion, () => {
      if (!store.state.attached) return;
      if (store.state === store.shown.value) this.footer.update(this.footerFrame());
      else store.publish();
    });
    store.publishesSoon = () => this.motion.moving && store.state.attached;
    this.footer = new FooterLayer(panel, this.footerFrame());

    const drawSoon = (): void => {
      this.soon ??= setImmediate(() => this.draw());
    };
    session.on((event) => {
      this.motion.hear(event);
      // The footer must not still say idle once the agent has begun.
      if (event.type === 'turn-start') drawSoon();
    });
    store.shown.subscribe(() => {
      const { size, theme, attached } = store.state;
      if (!attached) return;
      this.footer.update(this.footerFrame());
      if (size !== this.placed?.size || theme !== this.placed.theme) drawSoon();
    });
    overlays.stack.subscribe(drawSoon);
    questions.asking.subscribe(drawSoon);
    this.draw();
  }

  overlay(key: Key): void {
    // The overlay may have been opened since the last drawing.
    if (this.soon) this.draw();
    const docked = this.panel.overlays.top?.stance === 'pane' && layoutOf(this.panel.store.state).pane;
    this.layers[docked ? 'docked' : 'floating'].press(key);
  }

  question(key: Key): void {
    this.layers.question.press(key);
  }

  draw(): void {
    const { store, overlays } = this.panel;
    const { layers } = this;
    this.placed = store.state;
    store.publish();
    clearImmediate(this.soon);
    this.soon = undefined;

    if (!store.state.attached) return;
    const hasPane = layoutOf(store.state).pane !== undefined;
    const stack = overlays.stack.value;
    const docked = stack.filter(({ stance }) => hasPane && stance === 'pane');
    const floating = overlays.top && !docked.includes(overlays.top) ? overlays.top : undefined;
    layers.floating.update(
      stack.filter((overlay) => !docked.includes(overlay)),
      floating,
    );
    layers.docked.update(docked, docked.at(-1));
    layers.resting.update(hasPane ? [RESTING_PANE] : [], hasPane && docked.length === 0 ? RESTING_PANE : undefined);
    const question = this.questionOverlay();
    const { armed, covered } = this.questions.asking.value;
    layers.question.update(question ? [question] : [], covered ? undefined : question);

    const veiled = armed || (floating !== undefined && floating.stance !== 'low' && !floating.unveiled);
    if (veiled !== this.veiled) this.panel.post({ type: 'veil', on: veiled });
    this.veiled = veiled;
    this.footer.update(this.footerFrame());
    this.footer.paint();
  }

  private questionOverlay(): Overlay | undefined {
    const { asking } = this.questions;
    const [first] = asking.value.queue;
    if (first?.id !== this.asked?.id) {
      this.asked = first && { id: first.id, overlay: questionOverlay(first.id, first.question, asking) };
    }
    return this.asked?.overlay;
  }

  private footerFrame(): FooterFrame {
    const { store, session } = this.panel;
    const state = store.shown.value;
    const { activity, phase } = this.motion.read(state, this.questions.current !== undefined);
    return {
      status: statusOf(state, activity, session.workspace, this.panel.record().agentName),
      phase,
      cols: state.size.cols,
    };
  }
}

/** Mounts the instruments, and returns the keyboard that works them. */
export async function startInstruments(panel: Panel, questions: QuestionQueue): Promise<Keyboard> {
  // A question that is waiting must not show before there is a keyboard, or its answer would go to the agent.
  questions.cover(true);
  const instruments = new Instruments(panel, questions);
  // Every key's view is loaded now, so that no key has to wait, and none can overtake another.
  const keys = leaderKeysOf(panel.features);
  const actions = await Promise.all(keys.map(async (key) => [key, await key.load()] as const));
  for (const { prepare } of keys) (await prepare?.())?.(panel);
  const onDigit = await keys.find(({ digits }) => digits)?.digits?.();
  return new Keyboard(panel, questions, new Map(actions), instruments, onDigit);
}
