import { isDeepStrictEqual } from 'node:util';
import chalk from 'chalk';
import type { ReactElement } from 'react';
import type { FooterProps, Slots } from '../../components/footer.tsx';
import { Footer } from '../../components/footer.tsx';
import type { Phase } from '../../components/gauges.ts';
import { field, well } from '../../components/gauges.ts';
import type { Span } from '../../components/phrase.ts';
import type { Status } from '../../components/status.ts';
import { layoutFor } from '../cockpit/layout.ts';
import { InkRoot } from './ink-root.tsx';
import { LayerLink } from './layer.ts';
import { inPanel } from './mount.tsx';
import { Observable } from './observable.ts';
import type { Panel } from './panel.ts';
import { useObserved, usePanel } from './use-panel.ts';

type Part = keyof Slots;

/** What the footer shows at one moment. */
export interface FooterFrame {
  readonly status: Status;
  readonly phase: Phase;
  readonly cols: number;
}

const movingPart = (part: Part, { status, phase }: FooterFrame): Span | undefined =>
  (part === 'field' ? field(status.activity, phase.field) : well(status.room, phase.crest))[0];

interface Props {
  readonly frames: Observable<FooterFrame>;
}

function LiveFooter({ frames, onSlots }: Props & Pick<FooterProps, 'onSlots'>): ReactElement {
  const status = useObserved(frames, (frame) => frame.status);
  const cols = useObserved(frames, (frame) => frame.cols);
  return (
    <Footer status={status} cols={cols} variant={usePanel().session.workspace.settings.footer} onSlots={onSlots} />
  );
}

/**
 * The footer, and over it the field and the water. Those few cells change eight times a second for as long as an agent
 * works. Through Ink that took 2% of a core, so they are coloured directly.
 */
export class FooterLayer {
  private readonly frames: Observable<FooterFrame>;
  private readonly footer: InkRoot;
  private readonly link: LayerLink;
  private readonly parts: (readonly [Part, LayerLink])[];
  private slots: Slots = {};

  constructor(
    private readonly panel: Panel,
    first: FooterFrame,
  ) {
    const listeners = { frame: () => this.paint(), error: (error: unknown) => panel.store.fault('panel', error) };
    this.frames = new Observable(first);
    this.footer = new InkRoot(listeners);
    this.link = new LayerLink('footer', 1, panel.post);
    this.parts = (['field', 'well'] as const).map((part) => [part, new LayerLink(`footer-${part}`, 1, panel.post)]);
    this.mount();
  }

  update(frame: FooterFrame): void {
    const last = this.frames.value;
    // An equal status keeps its identity, so that the footer is not drawn again.
    this.frames.set(isDeepStrictEqual(frame.status, last.status) ? { ...frame, status: last.status } : frame);
    if (frame.cols !== last.cols) this.mount();
    this.paintParts();
  }

  /** Also for when only its place or its ground has changed. */
  paint(): void {
    const { size, theme } = this.panel.store.state;
    const rect = layoutFor(size).footer;
    this.link.show(rect, this.footer.text, theme.colors.raised);
    this.paintParts();
  }

  private paintParts(): void {
    const { size, theme } = this.panel.store.state;
    for (const [part, link] of this.parts) {
      const slot = this.slots[part];
      const span = movingPart(part, this.frames.value);
      if (slot && span) {
        const rect = { x: slot.x, y: layoutFor(size).footer.y + slot.y, cols: span.text.length, rows: 1 };
        link.show(rect, chalk.hex(theme.colors[span.tone])(span.text), theme.colors.raised);
      } else link.hide();
    }
  }

  private mount(): void {
    const onSlots = (slots: Slots): void => {
      this.slots = slots;
    };
    this.footer.render(
      inPanel(this.panel, <LiveFooter frames={this.frames} onSlots={onSlots} />),
      this.frames.value.cols,
    );
  }
}
