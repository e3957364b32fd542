import { digest } from '../../platform/digest.ts';
import { messageOf } from '../../platform/errors.ts';
import { parseJson } from '../../platform/json.ts';
import { PullRequestApi } from './api.ts';
import { type Forge, gh, repoFlag, viewPullRequest } from './gh.ts';

export interface Proposal {
  readonly branch: string;
  /** Who owns the fork that has the branch, unless the repository itself has it. */
  readonly owner?: string;
  readonly base: string;
  readonly title: string;
  readonly body: string;
  readonly draft?: boolean;
}

/** A body ends with a hidden line, which tells later whether a person has edited it, and whether we asked for a draft. */
const SEAL = /\s*<!-- reckoner (draft|ready) (\w+) -->/;

const digestOf = (body: string): string => digest(body.replace(/\s+/g, ' ').trim()).slice(0, 12);

const sealed = ({ body, draft }: Proposal): string =>
  `${body.trimEnd()}\n\n<!-- reckoner ${draft ? 'draft' : 'ready'} ${digestOf(body)} -->\n`;

const urlIn = (text: string): string | undefined => text.match(/https?:\/\/[^\s"]+/g)?.at(-1);

/** The address of the branch's open pull request, if it has one. */
export async function findPullRequest(forge: Forge, { branch, owner }: Proposal): Promise<string | undefined> {
  const fields = 'url,isCrossRepository,headRepositoryOwner';
  const list = ['pr', 'list', '--head', branch, '--json', fields, ...(await repoFlag(forge))];
  type Listed = { url: string; isCrossRepository?: boolean; headRepositoryOwner?: { login: string } };
  const listed = (parseJson(await gh(forge, list)) ?? []) as Listed[];
  // Anyone's fork may have a branch of this name.
  const isOurs = ({ isCrossRepository, headRepositoryOwner }: Listed): boolean =>
    owner ? headRepositoryOwner?.login.toLowerCase() === owner.toLowerCase() : !isCrossRepository;
  return listed.find(isOurs)?.url;
}

/** Gives its address. */
export async function openPullRequest(forge: Forge, proposal: Proposal): Promise<string> {
  const { branch, owner, base, title, draft } = proposal;
  const where = [...(await repoFlag(forge)), '--head', owner ? `${owner}:${branch}` : branch, '--base', base];
  const create = (asTitled: string, ...more: string[]): Promise<string> =>
    gh(forge, ['pr', 'create', ...where, '--title', asTitled, '--body-file', '-', ...more], sealed(proposal));
  const printed = await (draft ? create(title, '--draft') : create(title)).catch((error) => {
    const message = messageOf(error);
    // Some of GitHub's plans have no drafts in private repositories.
    if (/draft pull requests are not supported/i.test(message)) return create(`Draft: ${title}`);
    // A try that ended in a server error may have opened it.
    if (/already exists: http/.test(message)) return message;
    throw error;
  });
  const url = urlIn(printed);
  if (!url) throw new Error('gh printed no address');
  return url;
}

/**
 * Brings the body up to date, unless a person wrote or edited it. It becomes a draft, or ready, only if that differs
 * from what was asked last time, so a person's choice stands. Gives what the user should know.
 */
export async function updatePullRequest(forge: Forge, url: string, proposal: Proposal): Promise<string | undefined> {
  const { body = '' } = await viewPullRequest(forge, url);
  const [, was, seal] = SEAL.exec(body) ?? [];
  const edited = body.trim() !== '' && digestOf(body.replace(SEAL, '')) !== seal;
  const now = proposal.draft ? 'draft' : 'ready';
  const turns = was !== undefined && was !== now;
  const next = edited ? body.replace(SEAL, `\n\n<!-- reckoner ${now} $2 -->`) : sealed(proposal);
  if (!edited || turns) await new PullRequestApi(forge, url).setBody(next);
  if (turns) await gh(forge, ['pr', 'ready', url, ...(proposal.draft ? ['--undo'] : [])]);
  return edited ? 'The text of the pull request was edited by hand, so it stays as it is.' : undefined;
}
