import { structuredPatch } from 'diff';
import { findTarget, notesOf } from '../../src/app/features/review/target.ts';
import { parseHunks } from '../../src/engine/platform/diff.ts';
import { Review } from '../../src/engine/review/review.ts';
import { loadSyntax } from '../../src/engine/review/syntax.ts';
import { defer } from './cleanup.ts';
import { openHistory } from './history.ts';
import { createSandbox } from './sandbox.ts';

export const numbered = (count: number) => Array.from({ length: count }, (_, at) => `line ${at + 1}\n`).join('');

/** The lines of a patch that has all of both texts. */
export function wholePatch(before: string, after: string) {
  const [hunk] = structuredPatch('a', 'b', before, after, '', '', { context: 1e6 }).hunks;
  const lines =
    hunk?.lines ??
    after
      .split('\n')
      .slice(0, -1)
      .map((line) => ` ${line}`);
  return parseHunks(`@@ -1 +1 @@\n${lines.join('\n')}\n`)[0].lines;
}

/** A project with checkpoints, and reviews of it without a screen. */
export function createReviewed(files: Record<string, string | Buffer> = {}) {
  const sandbox = createSandbox(files);
  const session = openHistory(sandbox, { hooked: true });
  async function open(...words: string[]) {
    const target = await findTarget(sandbox.workspace(), words);
    const review = await Review.open(session.history.store, notesOf(target), target.range, loadSyntax);
    defer(() => review.scope.comparison.dispose?.());
    for (const { bytePath } of review.files) await review.load(bytePath);
    return review;
  }
  const turn = (prompt: string, written: Record<string, string>) =>
    session.turn(async () => {
      for (const [path, text] of Object.entries(written)) await session.edit(path, text);
    }, prompt);
  const paths = async (...words: string[]) => (await open(...words)).files.map(({ path }) => path);
  return { sandbox, session, open, turn, paths };
}
