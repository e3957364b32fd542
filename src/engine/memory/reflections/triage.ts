import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { excerpt } from '../../platform/excerpt.ts';
import { readText } from '../../platform/files.ts';
import { termsOf } from '../terms.ts';
import { isEveryday } from '../vocabulary.ts';
import { isValid, parseReflection, type Sections, says } from './document.ts';

export interface Triaged {
  readonly path: string;
  /** What the retro cites it by. */
  readonly name: string;
  readonly sections: Sections;
  readonly weight: 'recent' | 'older' | 'evidence only' | 'invalid';
}

/** Much the same words, in several reflections. */
export interface Pattern {
  readonly text: string;
  readonly names: readonly string[];
  readonly strength: 'strong' | 'moderate';
}

/** This bounds the price of a retro. The others stay pending for the next. */
export const MAX_REFLECTIONS = 30;

const DAY_MS = 24 * 60 * 60 * 1000;
const [RECENT_DAYS, OLDER_DAYS] = [7, 21];
const STRONG = 4;
const ALIKE = 0.5;
const MAX_LINES = 12;

/** Newest first. A reflection is as old as the date in its name, since a checkout resets the times of files. */
export function triage(paths: readonly string[], now: number): Triaged[] {
  const dated = paths.map((path) => ({
    path,
    time: Date.parse(/^\d{4}-\d\d-\d\d/.exec(basename(path))?.[0] ?? '') || statSync(path).mtimeMs,
  }));
  return dated
    .sort((a, b) => b.time - a.time || b.path.localeCompare(a.path))
    .map(({ path, time }) => {
      const sections = parseReflection(readText(path) ?? '');
      const days = (now - time) / DAY_MS;
      const weight = days < RECENT_DAYS ? 'recent' : days <= OLDER_DAYS ? 'older' : 'evidence only';
      return { path, name: basename(path, '.md'), sections, weight: isValid(sections) ? weight : 'invalid' };
    });
}

/** The mistakes, lessons and actions that come up in two reflections or more, commonest first. */
export function findPatterns(reflections: readonly Triaged[]): Pattern[] {
  const groups: { text: string; terms: Set<string>; names: Set<string> }[] = [];
  for (const { name, sections } of reflections.filter(({ weight }) => weight !== 'invalid')) {
    const notes = sections.Notes?.replace(/^(?:#.*)?\n/gm, '');
    const texts = [
      notes,
      sections['Mistakes and corrections'],
      sections['Lesson learned'],
      sections['Action items'],
    ].filter(says);
    for (const line of texts.flatMap((text) => text.split('\n').slice(0, MAX_LINES))) {
      const terms = new Set(termsOf(line).filter((term) => !isEveryday(term)));
      if (terms.size < 2) continue;
      const group = groups.find((each) => {
        const shared = [...terms].filter((term) => each.terms.has(term)).length;
        return shared / (terms.size + each.terms.size - shared) >= ALIKE;
      });
      if (group) group.names.add(name);
      else groups.push({ text: excerpt(line.replace(/^\s*(?:[-*]|\d+\.) /, ''), 200), terms, names: new Set([name]) });
    }
  }
  return groups
    .filter(({ names }) => names.size > 1)
    .sort((a, b) => b.names.size - a.names.size)
    .map(({ text, names }) => ({ text, names: [...names], strength: names.size >= STRONG ? 'strong' : 'moderate' }));
}
