import { join } from 'node:path';
import type { Wanted } from '../../../engine/checkpoints/restore-plan.ts';
import type { RestoreRequest } from '../../../engine/checkpoints/reversal.ts';
import type { Target as RuleTarget } from '../../../engine/memory/entry.ts';
import { storable } from '../../../engine/memory/format.ts';
import { keepPreference } from '../../../engine/memory/instructions/preferences.ts';
import { describeTarget } from '../../../engine/memory/rules/describe.ts';
import { SetupError } from '../../../engine/platform/errors.ts';
import { askProject } from '../../../engine/platform/git.ts';
import { count } from '../../../engine/platform/text.ts';
import { pathspecsOf } from '../../../engine/review/comparison.ts';
import { deliverComments } from '../../../engine/review/deliver.ts';
import { type Finding, isOfReview, objectionTo, readFindings } from '../../../engine/review/findings.ts';
import type { Comment } from '../../../engine/review/notes.ts';
import { isChange, isPlainFile } from '../../../engine/review/patch.ts';
import { revertFile, revertLines, revertRequest } from '../../../engine/review/revert.ts';
import type { Review, ReviewFile } from '../../../engine/review/review.ts';
import { editorCommand } from '../memory/edit-file.ts';
import { addCheckedRule } from '../rules/add.ts';
import { requirePerson } from '../verify/accept.ts';
import type { Host } from './host.ts';
import type { Row } from './layout.ts';
import type { Reader } from './reader.ts';

/** The indexes of the patch's lines on these rows, in order. */
export function linesOn(rows: readonly Row[]): number[] {
  return rows.flatMap((row) => (row.kind === 'code' ? row.lines : [])).sort((a, b) => a - b);
}

/** What a review does to the project, its memory and its agent. Each resolves to what the user is told. */
export class Actions {
  /** What takes back each revert and each deletion of a comment, oldest first. */
  private readonly undos: (() => Promise<string>)[] = [];

  constructor(
    private readonly host: Host,
    private readonly reader: Reader,
  ) {}

  private get review(): Review {
    return this.reader.review;
  }

  async refresh(): Promise<void> {
    const { review, reader } = this;
    await review.refresh(reader.pathsInSight);
    void review.count();
    if (this.host.live) await this.settleAccepted();
  }

  async send(): Promise<string> {
    const { review, host } = this;
    const { drafts } = review;
    if (!host.target.task && drafts.some(({ comment }) => isOfReview(comment.finding)))
      (await host.session()).checking.reviewSentBack();
    const said = await deliverComments(review, (prompt) => host.send(prompt));
    const isBlocked = !host.target.task && host.live?.host.hasDraft;
    return `${count(drafts.length, 'comment')}: ${isBlocked ? 'they go once you send or clear what you have typed.' : said}`;
  }

  /** The selection, or else the hunk under the cursor. */
  async revertHunk(file: ReviewFile): Promise<string> {
    const { reader, host } = this;
    const { subject: row, isSelecting } = reader;
    const { content, before, after } = file;
    const hunk = row?.kind === 'code' || row?.kind === 'gap' ? content?.patch.hunks[row.hunk ?? -1] : undefined;
    const inHunk = hunk ? Array.from({ length: hunk.to - hunk.from }, (_, at) => hunk.from + at) : [];
    const lines = content?.patch.lines ?? [];
    const chosen = (isSelecting ? linesOn(reader.selection) : inHunk).filter((at) => lines[at] && isChange(lines[at]));
    if (!content || chosen.length === 0)
      throw new SetupError('No change is under the cursor. X reverts the whole file.');
    const isAll = chosen.length === lines.filter(isChange).length && content.patch.extent !== 'cut';
    if (isAll && !(isPlainFile(before?.mode) && isPlainFile(after?.mode))) return this.revertFile(file);
    const place = `${file.path}:${lines[chosen[0] ?? 0]?.newLine}`;
    const what = `${isSelecting ? count(chosen.length, 'line') : 'the hunk'} at ${place}`;
    return this.revert(file, what, () => revertLines(host.store, file, content.patch, chosen));
  }

  async revertFile(file: ReviewFile): Promise<string> {
    const { review, host } = this;
    if (file.unchanged) throw new SetupError(`${file.path} has no change to revert.`);
    await review.load(file.bytePath);
    const shown = review.file(file.bytePath)?.content?.version ?? '';
    return this.revert(file, `the changes to ${file.path}`, () => revertFile(host.store, review.scope, file, shown));
  }

  deleteComment(comment: Comment): string {
    this.review.saveComments([{ ...comment, text: '' }]);
    this.undos.push(async () => {
      this.review.saveComments([comment]);
      return 'The comment is back.';
    });
    return 'Deleted the comment. u brings it back.';
  }

  async undo(): Promise<string> {
    const last = this.undos.at(-1);
    if (!last) throw new SetupError('Nothing was reverted in this review. reckoner undo takes back a turn.');
    const said = await last();
    this.undos.pop();
    return said;
  }

  /** A change to the checks is settled once all of them are, since the checks can only be taken as a whole. */
  async accept(finding: Finding): Promise<string> {
    const { host, review } = this;
    this.requireWorkTree();
    const session = await host.session();
    requirePerson({ workspace: session.workspace, cockpit: host.surface.cockpit?.session }, session);
    if (finding.kind === 'failure' && readFindings(session.workspace).length === 1) session.checking.accept();
    else if (finding.kind === 'failure') session.checking.acceptFailure(finding.failure);
    else review.notes.change(({ accepted }) => accepted.push(finding.key));
    this.dropObjection(finding);
    await this.settleAccepted();
    await this.refresh();
    const left = review.files.flatMap(({ findings }) => findings).length;
    return `Accepted as expected. ${left > 0 ? `${count(left, 'finding')} to go.` : 'Nothing else waits.'}`;
  }

  sendBack(file: ReviewFile, finding: Finding, lines: readonly number[]): string {
    this.dropObjection(finding);
    this.review.saveComments([{ ...this.review.draft(file, lines), text: objectionTo(finding), finding: finding.key }]);
    return 'It goes back with your comments. s sends them.';
  }

  async keepAsPreference({ text }: Comment): Promise<string> {
    const { message } = await keepPreference((await this.host.session()).memory, storable(text), []);
    return `${message} as a preference, for every session.`;
  }

  async keepAsRule({ text }: Comment, target: RuleTarget): Promise<string> {
    await addCheckedRule((await this.host.session()).memory, { say: text, target });
    return `A rule now ${describeTarget(target)}, for every agent.`;
  }

  async edit({ path, bytePath }: ReviewFile, line: number): Promise<undefined> {
    const { store, surface } = this.host;
    this.requireWorkTree();
    if (!store.disk.find(bytePath)) throw new SetupError(`${path} is not among the files as they are now.`);
    await surface.lend(editorCommand(store.workspace.env, join(store.disk.root, path), Math.max(1, line)));
    await this.refresh();
  }

  requireWorkTree(): void {
    const { task } = this.host.target;
    if (task)
      throw new SetupError(`These files are on the branch of ${task}. Comment on them, and s has it do another round.`);
  }

  private dropObjection({ key }: Finding): void {
    const objections = this.review.drafts.filter(({ comment }) => comment.finding === key);
    this.review.saveComments(objections.map(({ comment }) => ({ ...comment, text: '' })));
  }

  private async settleAccepted(): Promise<void> {
    const { notes, store } = this.review;
    const { accepted } = notes.read();
    if (accepted.length === 0) return;
    const keys = readFindings(store.workspace).map(({ key }) => key);
    const isSettled = keys.every((key) => accepted.includes(key));
    if (isSettled && keys.length > 0) (await this.host.session()).checking.accept();
    notes.change((stored) => {
      stored.accepted = isSettled ? [] : accepted.filter((key) => keys.includes(key));
    });
  }

  private async restore(request: RestoreRequest): Promise<string> {
    const { live } = this.host;
    const session = await this.host.session();
    const hadFailures = session.checking.outstanding().length > 0;
    const { done, message } = await session.history.restore(request);
    if (!done) throw new SetupError(message);
    await this.refresh();
    // Only the checks can say whether a failure went with the change, or came back with it.
    if (live?.checking.verifies && (hadFailures || session.checking.outstanding().length > 0))
      live.checking.verify().catch(() => {});
    return message;
  }

  private async revert(file: ReviewFile, what: string, plan: () => Promise<Wanted[]>): Promise<string> {
    const { host, reader, review } = this;
    this.requireWorkTree();
    const session = await host.session();
    const request = await revertRequest(host.store, what, await plan());
    reader.setSelecting(false);
    await this.restore(request);
    const text = `I reverted ${what}. Read the file again, and do not bring that back.`;
    const news = host.agentHearsNews ? [] : [{ ...review.draft(file, []), text }];
    review.saveComments(news);
    if (news.length > 0) await this.refresh();
    const turn = session.history.timeline().find(({ kind }) => kind === 'restore');
    if (turn) {
      this.undos.push(() => {
        review.saveComments(news.map((comment) => ({ ...comment, text: '' })));
        return this.restore({ direction: 'undo', turn });
      });
    }
    const told = news.length > 0 ? 's tells the agent.' : 'The agent is told with its next prompt.';
    const staged = await askProject(session.workspace, ['diff', '--cached', '--name-only', '--', ...pathspecsOf(file)]);
    const warning = staged.length > 0 ? ' Its staged version stays: git restore --staged drops that.' : '';
    return `Reverted ${what}. ${told} u undoes it.${warning}`;
  }
}
