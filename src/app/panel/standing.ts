import { watchRestores } from '../../engine/checkpoints/news.ts';
import { readHead } from '../../engine/platform/head.ts';
import { Outcomes } from '../../engine/review/outcomes.ts';
import type { Session } from '../../engine/session/session.ts';
import type { Panel } from './panel.ts';
import type { State } from './state.ts';

/** What an earlier verdict says of the files that a session starts with. `undefined` if nothing speaks against them. */
async function standingAtLaunch(session: Session): Promise<State['standing']> {
  const last = session.history.timeline().find(({ kind, undoneAt }) => kind !== 'manual' && !undoneAt);
  if (!last) return undefined;
  const { trees } = new Outcomes(session.workspace);
  const [{ tree }, { commit }] = await Promise.all([session.history.store.snapshot(), readHead(session.workspace)]);
  const [own, left] = [trees.get(tree), trees.get(last.after.tree)];
  if (own) return own === 'passed' || own === 'accepted' ? undefined : own;
  // The user has edited since. That clears nothing that the last turn left in doubt, but a commit does.
  const isCleared = left === 'passed' || left === 'accepted' || commit !== (last.gitAfter ?? last.git)?.commit;
  return isCleared ? undefined : 'unchecked';
}

async function showRestored({ session, store }: Panel): Promise<void> {
  if (session.busy) return;
  const { tree } = await session.history.store.snapshot();
  const outcome = new Outcomes(session.workspace).trees.get(tree) ?? 'unchecked';
  if (session.busy || store.state.verdict?.tree === tree) return;
  store.set({ verdict: undefined, standing: outcome === 'accepted' ? undefined : outcome });
}

/**
 * Keeps the footer from reading "ready" or "passed" over files that a launch or a restore came back to, whichever
 * process restored them.
 */
export async function followStanding(panel: Panel): Promise<void> {
  const { session, store, closing } = panel;
  const show = (): void => void showRestored(panel).catch(() => {});
  session.on(({ type }) => type === 'restored' && show());
  const standing = await standingAtLaunch(session);
  if (standing && !session.busy) store.set({ standing });
  await session.history.store.open();
  watchRestores(session.history.store.shadow.dir, closing, show);
}
