import { digest } from '../../platform/digest.ts';
import { messageOf } from '../../platform/errors.ts';
import { OWN_COMMENT, type PullRequestApi } from './api.ts';

/** A review, or a comment of either kind, as GitHub's REST API gives it. */
interface Posted {
  readonly id: number;
  readonly body: string | null;
  readonly html_url: string;
  readonly user: { readonly login: string; readonly type: string } | null;
  readonly author_association: string;
  readonly created_at?: string;
  readonly updated_at?: string;
  readonly state?: string;
  readonly in_reply_to_id?: number;
  readonly pull_request_review_id?: number | null;
  readonly path?: string;
  readonly line?: number | null;
  readonly diff_hunk?: string;
}

export interface Remark {
  readonly author: string;
  readonly text: string;
  /** `other` may not write to the repository, so nothing that they say is an instruction. */
  readonly by: 'writer' | 'other' | 'reckoner';
  /** Names this text of this comment. */
  readonly key: string;
}

/** A thread, a review or a comment that waits for an answer. */
export interface ReviewRequest {
  readonly url: string;
  /** Oldest first. The last is a writer's. */
  readonly remarks: readonly Remark[];
  /** A thread has the id of its first comment, and a place. Its `line` is gone once the code there has changed. */
  readonly thread?: { readonly id: number; readonly path: string; readonly line?: number; readonly hunk: string };
}

export interface Review {
  readonly requests: readonly ReviewRequest[];
  /** Who has commented and may not write. */
  readonly others: readonly string[];
  /** A writer has approved, and none asks for changes. */
  readonly approved: boolean;
}

const isOwn = ({ body }: Posted): boolean => body?.startsWith(OWN_COMMENT) ?? false;
const loginOf = ({ user }: Posted): string => user?.login ?? 'ghost';

/** Who among these authors may write. A member of the organisation, or a collaborator, may be a mere reader. */
async function writersAmong(api: PullRequestApi, posted: readonly Posted[]): Promise<Set<string>> {
  const people = posted.filter((each) => each.user?.type === 'User' && !isOwn(each));
  const writers = new Set<string>();
  for (const login of new Set(people.map(loginOf))) {
    try {
      const { permission } = await api.get<{ permission: string }>(`collaborators/${login}/permission`);
      if (permission === 'admin' || permission === 'write') writers.add(login);
    } catch (error) {
      if (/HTTP 403/.test(messageOf(error))) return evidentWriters(api, people);
      if (!/HTTP 404/.test(messageOf(error))) throw error;
    }
  }
  return writers;
}

/** GitHub gives permissions only to those who may write themselves. To others it tells them of owners and reviewers. */
async function evidentWriters(api: PullRequestApi, people: readonly Posted[]): Promise<Set<string>> {
  type Node = { author: { login: string } | null; authorCanPushToRepository: boolean };
  const reviews = await api.nodes<Node>('reviews', 'author { login } authorCanPushToRepository');
  const pushers = reviews.flatMap(({ author, authorCanPushToRepository: can }) => (can && author ? author.login : []));
  const writes = (each: Posted): boolean => each.author_association === 'OWNER' || pushers.includes(loginOf(each));
  return new Set(people.filter(writes).map(loginOf));
}

/** The threads that are not resolved, each oldest first. Only GraphQL knows which those are. */
async function openThreads(api: PullRequestApi, comments: readonly Posted[]): Promise<Posted[][]> {
  if (comments.length === 0) return [];
  type Node = { isResolved: boolean; comments: { nodes: { url: string }[] } };
  const nodes = await api.nodes<Node>('reviewThreads', 'isResolved comments(first: 1) { nodes { url } }');
  const resolved = new Set(nodes.flatMap((node) => (node.isResolved ? node.comments.nodes.map(({ url }) => url) : [])));
  const threads = new Map<number, Posted[]>();
  for (const comment of comments) {
    const first = comment.in_reply_to_id ?? comment.id;
    threads.set(first, [...(threads.get(first) ?? []), comment]);
  }
  return [...threads.values()].filter(([first]) => !resolved.has(first?.html_url ?? ''));
}

/** Reads every page of a pull request's reviews and comments. `answered` has the keys of those that were taken up. */
export async function readReview(api: PullRequestApi, answered: ReadonlySet<string>): Promise<Review> {
  const reviews = await api.list<Posted>(`pulls/${api.number}/reviews`);
  const inline = await api.list<Posted>(`pulls/${api.number}/comments`);
  const general = await api.list<Posted>(`issues/${api.number}/comments`);
  const unsent = new Set(reviews.filter(({ state }) => state === 'PENDING').map(({ id }) => id));
  const threads = await openThreads(
    api,
    inline.filter((each) => !unsent.has(each.pull_request_review_id ?? 0)),
  );
  const asking = reviews.filter(({ state }) => state === 'CHANGES_REQUESTED' || state === 'COMMENTED');
  const talks = [...threads, ...[...asking, ...general].filter(({ body }) => body?.trim()).map((each) => [each])];
  const verdicts = reviews.filter(({ state }) => state !== 'COMMENTED' && state !== 'PENDING');
  const writers = await writersAmong(api, [...talks.flat(), ...verdicts]);

  const remarkOf = (posted: Posted): Remark => ({
    author: loginOf(posted),
    text: (posted.body ?? '').replace(OWN_COMMENT, '').replaceAll('\r\n', '\n').trim(),
    by: writers.has(loginOf(posted)) && !isOwn(posted) ? 'writer' : isOwn(posted) ? 'reckoner' : 'other',
    key: digest(`${posted.html_url} ${posted.body}`),
  });
  const requests = talks.flatMap((talk): ReviewRequest[] => {
    const at = talk.findLastIndex((each) => remarkOf(each).by === 'writer');
    const [first, last] = [talk[0], talk[at]];
    if (!first || !last) return [];
    // What others wrote goes along only as a writer saw it when they replied.
    const seen = (each: Posted): boolean =>
      writers.has(loginOf(each)) || (each.updated_at ?? '') <= (last.created_at ?? '');
    const remarks = talk
      .slice(0, at + 1)
      .filter(seen)
      .map(remarkOf);
    if (remarks.every(({ by, key }) => by !== 'writer' || answered.has(key))) return [];
    const { id, path, line, diff_hunk: hunk = '' } = first;
    return [{ url: last.html_url, remarks, thread: path ? { id, path, line: line ?? undefined, hunk } : undefined }];
  });
  const others = talks.flat().filter((each) => remarkOf(each).by === 'other');
  const latest = new Map(
    verdicts.filter((each) => writers.has(loginOf(each))).map((each) => [loginOf(each), each.state]),
  );
  const states = [...latest.values()];
  return {
    requests,
    others: [...new Set(others.map(loginOf))],
    approved: states.includes('APPROVED') && !states.includes('CHANGES_REQUESTED'),
  };
}
