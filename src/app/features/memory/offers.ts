import type { OfferEvent } from '../../../engine/memory/offers.ts';
import type { Action } from '../types.ts';

export const answerOffer =
  (answer: 'yes' | 'no'): Action =>
  async ({ session, store }) => {
    const said = await session.answerOffer(answer);
    if (said) store.say(said);
  };

/** An offer in the footer, with the keys that answer it. */
export function offerWithKeys({ message, yes, no }: OfferEvent, chordFor: (name: string) => string): string {
  return [message, yes && `${chordFor('keep')} ${yes.label}`, no && `${chordFor('drop')} ${no.label}`]
    .filter(Boolean)
    .join(' · ');
}

/** An offer where there is no cockpit, with the commands that answer it. */
export function offerWithCommands({ message, yes, no }: Omit<OfferEvent, 'type'>): string {
  const ways = [yes, no].flatMap((choice) =>
    choice?.command ? `  reckoner ${choice.command}  # ${choice.label}` : [],
  );
  return [message, ...ways].join('\n');
}
