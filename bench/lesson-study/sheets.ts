import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Entry } from '../../src/engine/memory/entry.ts';
import { clip, fenced } from '../../src/engine/platform/text.ts';

/** What a labeller gets: the questions, and for each repository its entries and injections. Nothing says why. */

interface PlayedTurn {
  readonly prompt: string;
  readonly correction?: string;
  readonly run?: readonly string[];
  readonly wrong?: readonly (readonly [path: string, right: string, wrong: string])[];
  readonly diff: string;
  readonly stable: string;
  /** What came beside the prompt, with a tool's result or in place of one. */
  readonly told: readonly string[];
}

export interface Played {
  readonly name: string;
  readonly sessions: (readonly PlayedTurn[])[];
  readonly entries: readonly Entry[];
}

const MAX_DIFF = 2500;

const QUESTIONS = `# Questions

Each other file here is about one repository. A coding agent worked on it in sessions of three turns, and a memory
kept notes and showed some of them to later turns. Judge from these files alone, and write labels.md with one line for
each id: \`ID yes\` or \`ID no\`, then a few words of reason.

- **Kept entries (L).** Is it worth keeping: would it help a capable newcomer in some later session on this repository?
  Say no to what is wrong, what any programmer knows, or what only records one slip. If an earlier entry of the same
  repository already teaches the same thing, write \`ID duplicate OTHER-ID\`.
- **Injected text (I).** Is it useful where it was shown: does it bear on the code written, or the commands run, in
  that turn, so that a newcomer doing the turn would be better off for having read it? Text shown for a whole session
  is useful if that holds for one of its turns.

Then find each turn whose mistake (what it first wrote, a command that had to be replaced, or what the user corrected)
has the same cause as one in an earlier session, so that one good note would have prevented it. Do so whether or not
anything was kept. Write a line for each, which ends with the text that warned of it in that session, by that turn:
\`REPEAT repository | session | first words of the prompt | the cause | I-ID or none\`.
`;

/** The fixed principles and the state of the workspace are told whatever memory holds. */
const NOT_MEMORY = /^(?:Read before acting|Project |Now: |HEAD |$)/;

/** Each entry of an injected text. The first under a heading carries the heading's characters. */
function itemsOf(text: string): string[] {
  return text
    .split(/\n\n(?=[A-Z])/)
    .filter((section) => !NOT_MEMORY.test(section))
    .flatMap((section) => {
      const [heading = '', first, ...others] = section.split(/\n(?=- \S)/);
      return [first ? `${heading}\n${first}` : heading, ...others];
    });
}

export function writeSheets(folder: string, { name, sessions, entries }: Played): void {
  const [repository] = name.split(' ');
  let items = 0;
  const shown = (text: string): string[] =>
    itemsOf(text).map((item) => `${repository}-I${++items} (${item.length} characters)\n${fenced(item)}`);
  const kept = entries
    .filter(({ proposed }) => !proposed)
    .toReversed()
    .map(({ category, summary, symptom, fix }, at) => {
      const text = [summary, symptom, fix].filter(Boolean).join('\n\n');
      return `${repository}-L${at + 1} (${category})\n${fenced(text)}`;
    });
  const injected = sessions.flatMap((turns, at) => {
    const standing = shown(turns[0]?.stable ?? '');
    return [
      `## Session ${at + 1}`,
      ...(standing.length > 0 ? ['Shown for the whole session:', ...standing] : []),
      ...turns.flatMap(({ prompt, correction, run, wrong = [], diff, stable, told }, turn) => {
        const before = itemsOf(turns[turn - 1]?.stable ?? stable);
        const added = itemsOf(stable).filter((item) => !before.some((each) => each.endsWith(item)));
        const here = [...added, ...told].flatMap(shown);
        const facts = [
          correction && `The user then said: ${correction}`,
          run && `Commands tried: ${run.join(' ; ')}`,
          ...wrong.map(
            ([path, right, first]) =>
              `In ${path} it first wrote ${JSON.stringify(first)} for ${JSON.stringify(right)}.`,
          ),
          (here.length > 0 || stable.includes('\n- ')) && `The turn's diff:\n${fenced(clip(diff, MAX_DIFF), 'diff')}`,
        ];
        return [`### Prompt: ${prompt}`, ...here, ...facts.flatMap((each) => each || [])];
      }),
    ];
  });
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'QUESTIONS.md'), QUESTIONS);
  writeFileSync(join(folder, `${repository}.md`), [`# ${name}`, '## Kept entries', ...kept, ...injected].join('\n\n'));
}
