import type { Emit } from '../platform/notices.ts';

export interface OfferChoice {
  /** What it does, as in "enforces it". */
  readonly label: string;
  /** The command that does the same, for when nobody is at a cockpit. */
  readonly command?: string;
  /** Resolves to what the user is told. */
  act(): Promise<string>;
}

/** Something that memory did or could do, which one key takes up or takes back. It never interrupts. */
export interface Offer {
  readonly message: string;
  readonly yes?: OfferChoice;
  readonly no?: OfferChoice;
}

export interface OfferEvent {
  readonly type: 'offer';
  readonly message: string;
  readonly yes?: Omit<OfferChoice, 'act'>;
  readonly no?: Omit<OfferChoice, 'act'>;
}

/** Holds the latest offer until it is answered, or the next one comes. */
export class Offers {
  private open?: Offer;

  constructor(private readonly emit: Emit<OfferEvent>) {}

  make(offer: Offer): void {
    const shown = (choice?: OfferChoice): OfferEvent['yes'] =>
      choice && { label: choice.label, command: choice.command };
    this.open = offer;
    this.emit({ type: 'offer', message: offer.message, yes: shown(offer.yes), no: shown(offer.no) });
  }

  /** Resolves to what the user is told. */
  async answer(answer: 'yes' | 'no'): Promise<string> {
    const offer = this.open;
    if (!offer || (answer === 'yes' && !offer.yes)) return 'Memory has nothing on offer.';
    this.open = undefined;
    return (await offer[answer]?.act()) ?? 'Not kept.';
  }
}
