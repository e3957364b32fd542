import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readAll } from 'node:stream/consumers';
import { defer } from './cleanup.ts';
import type { Factory } from './factory.ts';

interface PullRequest {
  title: string;
  body: string;
  baseRefName: string;
  headRefName: string;
  draft: boolean;
  state: 'OPEN' | 'CLOSED' | 'MERGED';
  url: string;
  number: number;
}

/** A job of GitHub Actions if it has a log, and otherwise another service's commit status. */
export interface Job {
  readonly name: string;
  readonly conclusion: string | null;
  readonly log?: string;
}

interface Posted {
  id: number;
  body: string;
  user: { login: string; type: string };
  html_url: string;
  [field: string]: unknown;
}

type Reply = [status: number, body?: unknown, headers?: Record<string, string>];

const SITE = 'http://github.localhost';
/** Small, so that every list has pages. */
const PAGE = 2;

/**
 * Stands in for GitHub on loopback, for the real gh, with the replies that its REST and GraphQL references describe.
 * The project's origin gets an address on `github.localhost`, which git maps back to the bare origin and gh reaches
 * through this server as its proxy. Reviews and comments are those of the first pull request.
 */
export async function startGitHub(factory: Factory, owner = 'acme') {
  const address = `${SITE}/${owner}/shop.git`;
  const logs = new Map<number, string>();
  let ids = 5_000_000_000;
  const github = {
    address,
    pulls: [] as PullRequest[],
    reviews: [] as Posted[],
    reviewComments: [] as Posted[],
    comments: [] as Posted[],
    /** The ids of the comments that start a resolved thread. */
    resolved: new Set<number>(),
    /** `test` is who gh is logged in as. */
    permissions: { test: 'write', maintainer: 'admin' } as Record<string, string>,
    issues: {} as Record<string, { title: string; body: string }>,
    /** Each request as `METHOD path`, or for GraphQL its text. */
    requests: [] as string[],
    ci: (_commit: string): Job[] => [],
    /** Gives a reply in place of the usual one. */
    intercept: (_request: string): Reply | undefined => undefined,
    /** Runs once a pull request exists, before gh hears of it. */
    onCreate: async () => {},
    comment: (login: string, body: string) => post(github.comments, 'issuecomment-', login, body),
    review: (login: string, state: string, body = '') =>
      post(github.reviews, 'pullrequestreview-', login, body, { state }),
    /** Starts a thread at a path, or replies to the one that starts with an id. */
    reviewComment(login: string, at: string | number, body: string) {
      const place =
        typeof at === 'string' ? { path: at, line: 1, diff_hunk: '@@ -0,0 +1 @@\n+one' } : { in_reply_to_id: at };
      return post(github.reviewComments, 'discussion_r', login, body, place);
    },
  };

  function post(list: Posted[], anchor: string, login: string, body: string, more = {}) {
    const id = ++ids;
    const time = new Date(id * 1000).toISOString();
    const user = { login, type: login.endsWith('[bot]') ? 'Bot' : 'User' };
    const facts = { html_url: `${SITE}/acme/shop/pull/1#${anchor}${id}`, created_at: time, updated_at: time };
    list.push({ id, body, user, author_association: 'MEMBER', ...facts, ...more });
    return id;
  }
  const writes = (login: string) => ['write', 'admin'].includes(github.permissions[login]);

  function connection(nodes: unknown[], cursor?: string) {
    const from = Number(cursor ?? 0);
    const pageInfo = { hasNextPage: from + PAGE < nodes.length, endCursor: String(from + PAGE) };
    return { pageInfo, nodes: nodes.slice(from, from + PAGE) };
  }

  const nodeOf = ({ draft, headRefName, ...pull }: PullRequest) => ({
    ...{ ...pull, id: `PR_${pull.number}`, isDraft: draft, headRefName: headRefName.replace(/.*:/, '') },
    ...{ isCrossRepository: headRefName.includes(':'), headRepositoryOwner: { login: owner } },
  });

  async function mutate(query: string, input) {
    if (query.includes('createPullRequest')) {
      const number = github.pulls.length + 1;
      github.pulls.push({ ...input, state: 'OPEN', number, url: `${SITE}/acme/shop/pull/${number}` });
      await github.onCreate();
      return { createPullRequest: { pullRequest: { id: `PR_${number}`, url: github.pulls[number - 1].url } } };
    }
    const pull = github.pulls[Number(input.pullRequestId.slice(3)) - 1];
    pull.draft = query.includes('convertPullRequestToDraft');
    const name = pull.draft ? 'convertPullRequestToDraft' : 'markPullRequestReadyForReview';
    return { [name]: { pullRequest: { id: input.pullRequestId } } };
  }

  function ask(query: string, variables) {
    const pullRequest = (fields: object) => ({ repository: { pullRequest: fields } });
    if (query.includes('reviewThreads(')) {
      const firsts = github.reviewComments.filter((each) => !each.in_reply_to_id);
      const nodes = firsts.map(({ id, html_url: url }) => ({
        isResolved: github.resolved.has(id),
        comments: { nodes: [{ url }] },
      }));
      return pullRequest({ reviewThreads: connection(nodes, variables.endCursor) });
    }
    if (query.includes('authorCanPushToRepository')) {
      const nodes = github.reviews.map(({ user: { login } }) => ({
        author: { login },
        authorCanPushToRepository: writes(login),
      }));
      return pullRequest({ reviews: connection(nodes, variables.endCursor) });
    }
    if (query.includes('pullRequest(number'))
      return pullRequest(nodeOf(github.pulls[(variables.pr_number ?? variables.number) - 1]));
    if (query.includes('pullRequests(')) {
      const head = variables.headRefName ?? variables.headBranch;
      const nodes = github.pulls
        .map(nodeOf)
        .filter(({ headRefName, state }) => headRefName === head && state === 'OPEN');
      return { repository: { pullRequests: { totalCount: nodes.length, nodes, pageInfo: {} } } };
    }
    if (query.includes('issueOrPullRequest(')) {
      const issue = { __typename: 'Issue', number: variables.number, ...github.issues[variables.number] };
      return { repository: { hasIssuesEnabled: true, issue } };
    }
    const repository = {
      ...{ id: 'R_1', name: 'shop', owner: { login: variables.owner ?? 'acme' }, viewerPermission: 'WRITE' },
      defaultBranchRef: { name: 'main' },
    };
    return query.includes('repository(') ? { repository } : { viewer: { login: 'test' } };
  }

  function page(url: URL, items: unknown[], field?: string): Reply {
    const number = Number(url.searchParams.get('page') ?? 1);
    const shown = items.slice((number - 1) * PAGE, number * PAGE);
    url.searchParams.set('page', String(number + 1));
    const link = number * PAGE < items.length ? { link: `<${url}>; rel="next"` } : undefined;
    return [200, field ? { total_count: items.length, [field]: shown } : shown, link];
  }

  function checkRun({ name, conclusion, log = '' }: Job) {
    logs.set(++ids, log);
    const output = { title: null, summary: null, text: null };
    const status = conclusion ? 'completed' : 'in_progress';
    return {
      id: ids,
      name,
      status,
      conclusion,
      output,
      details_url: `${SITE}/job/${ids}`,
      app: { slug: 'github-actions' },
    };
  }

  function rest(method: string, url: URL, body: string): Reply {
    const path = url.pathname.replace('/repos/acme/shop/', '');
    const [, part = '', id = ''] = path.split('/');
    const is = (pattern: string) => new RegExp(`^${pattern}$`).test(`${method} ${path}`);
    if (is('PATCH pulls/\\d+')) return [200, Object.assign(github.pulls[Number(part) - 1], { body })];
    if (is('GET pulls/1/reviews')) return page(url, github.reviews);
    if (is('GET pulls/1/comments')) return page(url, github.reviewComments);
    if (is('GET issues/1/comments')) return page(url, github.comments);
    if (is('POST issues/1/comments')) return [201, { id: github.comment('test', body) }];
    if (is('POST pulls/1/comments/\\d+/replies'))
      return [201, { id: github.reviewComment('test', Number(path.split('/')[3]), body) }];
    if (is('GET collaborators/.*/permission')) {
      if (!writes('test')) return [403, { message: 'Must have push access to view collaborator permission.' }];
      return [200, { permission: github.permissions[part] ?? 'read' }];
    }
    if (is('GET commits/\\w+/check-runs'))
      return page(
        url,
        github
          .ci(part)
          .filter(({ log }) => log !== undefined)
          .map(checkRun),
        'check_runs',
      );
    if (is('GET commits/\\w+/status')) {
      const others = github.ci(part).filter(({ log }) => log === undefined);
      const statuses = others.map(({ name, conclusion }) => ({
        context: name,
        state: conclusion ?? 'pending',
        description: `${name} says no`,
        target_url: null,
      }));
      return page(url, statuses, 'statuses');
    }
    if (is('GET actions/jobs/\\d+/logs')) return [302, '', { location: `http://logs.localhost/${id}` }];
    return path === '/' ? [200, {}] : [404, { message: 'Not Found' }];
  }

  async function answer(method: string, url: URL, sent, authorised: boolean): Promise<Reply> {
    if (url.host === 'logs.localhost')
      return [200, logs.get(Number(url.pathname.slice(1))), { 'content-type': 'text/plain' }];
    if (!authorised) return [401, { message: 'Bad credentials' }];
    const { query, variables = {}, body } = sent;
    const request = query ?? `${method} ${url.pathname}`;
    github.requests.push(request);
    const instead = github.intercept(request);
    if (instead || !query) return instead ?? rest(method, url, body);
    return [
      200,
      { data: query.trim().startsWith('mutation') ? await mutate(query, variables.input) : ask(query, variables) },
    ];
  }

  const server = createServer(async (request, response) => {
    const sent = JSON.parse((await readAll(request)) || '{}');
    const authorised = Boolean(request.headers.authorization?.endsWith(' dummy'));
    const [status, body, headers] = await answer(
      request.method ?? '',
      new URL(request.url ?? ''),
      sent,
      authorised,
    ).catch((error): Reply => [400, { message: String(error) }]);
    response.writeHead(status, { 'content-type': 'application/json', 'x-oauth-scopes': 'repo, read:org', ...headers });
    response.end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  defer(() => server.close().closeAllConnections());

  const proxy = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  Object.assign(factory.env, {
    GH_HOST: 'github.localhost',
    GH_TOKEN: 'dummy',
    HTTP_PROXY: proxy,
    HTTPS_PROXY: proxy,
    NO_PROXY: '127.0.0.1',
    GH_TELEMETRY: 'false',
  });
  factory.git('config', '--global', `url.file://${factory.origin}.insteadOf`, address);
  factory.git('remote', 'set-url', 'origin', address);
  return github;
}
