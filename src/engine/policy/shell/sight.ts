import { isStream } from '../places.ts';
import type { Guardrail } from '../rules.ts';
import { type Effect, isWrite, type Where } from './effect.ts';

/** What these guard is lost wherever the command runs. The others are about this machine and its files. */
const REACH_FAR: readonly Guardrail[] = ['destroy', 'infrastructure', 'history', 'settings'];

/** What is left of an effect of a command that `outer` runs out of plain sight. */
export function seenFrom(effect: Effect, sight: NonNullable<Where['sight']>, outer: readonly string[]): Effect[] {
  const { kind, cwd } = effect;
  if (kind === 'runs') return [effect];
  if (kind === 'risk' && (REACH_FAR.includes(effect.rule) || (effect.rule === 'kill' && sight !== 'elsewhere')))
    return [effect];
  if (sight === 'guessed') return [];
  if (kind === 'guess') return [effect];
  // No sandbox here reaches into a container.
  if (kind === 'tool-read' || kind === 'prepares') return sight === 'elsewhere' ? [] : [effect];
  // A container often has the project mounted as its working directory.
  if (kind === 'read' || kind === 'mention') return sight === 'elsewhere' ? [{ ...effect, kind: 'mention' }] : [];
  if (kind === 'search' || (isWrite(effect) && isStream(effect.path))) return [];
  return [{ kind: 'unknown', cwd, argv: sight === 'scripted' ? outer : effect.argv }];
}
