import { SetupError } from '../../platform/errors.ts';
import { type Forge, gh } from './gh.ts';

/** Starts every comment of Reckoner's, which is posted under the user's own login. */
export const OWN_COMMENT = '<!-- reckoner -->';

/** GitHub's API, for the repository of one pull request. Paths are those after `repos/OWNER/NAME/`. */
export class PullRequestApi {
  readonly number: string;
  private readonly host: string;
  private readonly owner: string;
  private readonly name: string;

  constructor(
    private readonly forge: Forge,
    readonly url: string,
  ) {
    const [, host, owner = '', name = '', number = ''] =
      /^\w+:\/\/([^/]+)\/([^/]+)\/([^/]+)\/pull\/(\d+)/.exec(url) ?? [];
    if (!host) throw new SetupError(`${url} is not a pull request on GitHub. Say what to do, with --prompt.`);
    this.host = host;
    this.owner = owner;
    this.name = name;
    this.number = number;
  }

  async get<Reply>(path: string): Promise<Reply> {
    return JSON.parse(await this.text(path));
  }

  /** The items of every page. `field` holds them, where a page is an object. */
  async list<Item>(path: string, field = ''): Promise<Item[]> {
    return itemsIn(await this.text(`${path}?per_page=100`, ['--paginate', '--jq', `.${field}[]`]));
  }

  /** The nodes of every page of one of the pull request's GraphQL connections. */
  async nodes<Node>(connection: string, fields: string): Promise<Node[]> {
    const query = `query($owner: String!, $name: String!, $number: Int!, $endCursor: String) {
      repository(owner: $owner, name: $name) { pullRequest(number: $number) {
        ${connection}(first: 100, after: $endCursor) { pageInfo { hasNextPage endCursor } nodes { ${fields} } } } } }`;
    const variables = ['-f', `owner=${this.owner}`, '-f', `name=${this.name}`, '-F', `number=${this.number}`];
    const paging = ['--paginate', '--jq', `.data.repository.pullRequest.${connection}.nodes[]`];
    const call = ['api', 'graphql', '--hostname', this.host, '-f', `query=${query}`, ...variables, ...paging];
    return itemsIn(await gh(this.forge, call));
  }

  text(path: string, flags: readonly string[] = [], maxBytes?: number): Promise<string> {
    return gh(this.forge, [...this.callOf(path), ...flags], undefined, maxBytes);
  }

  /** Comments on the pull request, or in the thread that starts with the review comment `thread`. */
  async comment(text: string, thread?: number): Promise<void> {
    const path = thread ? `pulls/${this.number}/comments/${thread}/replies` : `issues/${this.number}/comments`;
    await gh(this.forge, [...this.callOf(path), '--input', '-'], JSON.stringify({ body: `${OWN_COMMENT}\n${text}` }));
  }

  /** `gh pr edit` also asks about projects and teams, which fails with an older gh, or a narrow token. */
  async setBody(body: string): Promise<void> {
    await gh(
      this.forge,
      [...this.callOf(`pulls/${this.number}`), '--method', 'PATCH', '--input', '-'],
      JSON.stringify({ body }),
    );
  }

  private callOf(path: string): string[] {
    return ['api', `repos/${this.owner}/${this.name}/${path}`, '--hostname', this.host];
  }
}

/** Gh prints one to a line. */
function itemsIn<Item>(output: string): Item[] {
  return output.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
}
