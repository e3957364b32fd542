import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { type Call, type Program, UNKNOWN } from '../shell/effect.ts';
import { type Options, readOptions } from '../shell/options.ts';

const VALUED = '-m --message -F --file -b -B -c -C -e --exclude -s --source -o --push-option --output --author';

const words = (list: string): Set<string> => new Set(list.split(/\s+/));

const READING =
  words(`status log show diff blame annotate grep shortlog describe rev-parse rev-list ls-files ls-tree ls-remote
  cat-file for-each-ref show-ref show-branch merge-base name-rev diff-tree diff-files diff-index range-diff cherry whatchanged
  check-ignore check-attr count-objects verify-commit verify-tag help version var merge-tree check-ref-format
  check-mailmap show-index verify-pack patch-id stripspace request-pull column get-tar-commit-id`);

/** These show a file's content, or put it where it will be shared. */
const REVEALING = words('show diff blame annotate cat-file add');

const WRITING =
  words(`add am apply bisect branch checkout cherry-pick clean clone commit config fetch filter-branch filter-repo
  format-patch gc init merge mv notes prune pull push rebase reflog remote repack reset restore revert rm sparse-checkout stash
  submodule switch symbolic-ref tag update-index update-ref worktree`);

/** Subcommands that only read in some of their forms. */
function onlyReads(subcommand: string, { has, operands }: Options): boolean {
  const [action = ''] = operands;
  switch (subcommand) {
    case 'branch':
    case 'tag': {
      const lists = has('-l --list --contains --no-contains --merged --no-merged --points-at --sort --verify');
      return (
        (lists || operands.length === 0) &&
        !has('-d -D --delete -m -M -c -C -u --set-upstream-to --unset-upstream --edit-description')
      );
    }
    case 'config':
      return (
        /^(get|list)$/.test(action) ||
        has('-l --list --get --get-all --get-regexp') ||
        (operands.length === 1 && !has('--unset --unset-all --remove-section -e --edit') && action !== 'edit')
      );
    case 'remote':
    case 'submodule':
    case 'notes':
      return /^(|show|get-url|status|summary|list)$/.test(action);
    case 'stash':
    case 'worktree':
      return /^(list|show)$/.test(action);
    case 'lfs':
    case 'bisect':
    case 'sparse-checkout':
      return /^(ls-files|status|env|version|log|list|locks|help)$/.test(action) || operands.join(' ') === 'track';
    case 'bundle':
      return /^(verify|list-heads)$/.test(action);
    case 'archive':
      return !has('-o --output');
    case 'format-patch':
      return has('--stdout');
    case 'fsck':
      return !has('--lost-found');
    case 'hash-object':
      return !has('-w');
    case 'fetch':
      return has('--dry-run');
    case 'reflog':
      return !/^(expire|delete|drop)$/.test(action);
    case 'symbolic-ref':
      return operands.length === 1 && !has('-d --delete');
    case 'apply':
      return has('--check --stat') && !has('--apply');
    case 'clean':
    case 'push':
    case 'add':
    case 'rm':
      return has('-n --dry-run');
    default:
      return READING.has(subcommand);
  }
}

const MOVES_BRANCH = 'moves a branch off commits that may not be merged';

/** What uncommitted or unmerged work a subcommand throws away, if any. */
function discards(subcommand: string, options: Options, cwd?: string): string | false {
  const { has, operands, afterDashes } = options;
  const [action = ''] = operands;
  const isPath = (arg: string): boolean =>
    /^:|[*?]/.test(arg) || existsSync(resolve(cwd ?? '.', arg.replaceAll(UNKNOWN, '?')));
  const changes = 'throws away uncommitted changes';
  switch (subcommand) {
    case 'reset':
      return has('--hard') && changes;
    case 'checkout': {
      if (has('--ours --theirs')) return false;
      if (has('-B') && operands.length > 0) return MOVES_BRANCH;
      const paths =
        Boolean(afterDashes?.length) || (!has('-b -B --orphan') && (operands.length > 1 || operands.some(isPath)));
      return (paths || has('-f --force -p --patch --pathspec-from-file')) && changes;
    }
    case 'restore':
      return (!has('-S --staged') || has('-W --worktree')) && !has('--ours --theirs') && changes;
    case 'switch':
      if (has('-C') && operands.length > 0) return MOVES_BRANCH;
      return has('-f --force --discard-changes') && changes;
    case 'rm':
    case 'checkout-index':
      return has('-f --force') && !has('--cached') && changes;
    case 'read-tree':
      return has('--reset') && has('-u') && changes;
    case 'worktree':
    case 'submodule':
      return /^(remove|deinit|update)$/.test(action) && has('-f --force') && changes;
    case 'clean':
      return 'deletes untracked files';
    case 'stash':
      return /^(drop|clear)$/.test(action) && 'throws away stashed work';
    case 'branch':
      if (has('-f --force') && !has('-d --delete')) return MOVES_BRANCH;
      return (has('-D') || (has('-d --delete') && has('-f --force'))) && 'deletes a branch that may not be merged';
    case 'reflog':
    case 'prune':
      return 'removes the means to recover lost commits';
    case 'gc':
      return /^(now|all)$/.test(options.values('--prune')[0] ?? '') && 'removes the means to recover lost commits';
    case 'update-ref':
      return has('-d') && 'deletes a ref';
    default:
      return false;
  }
}

function judgePush(call: Call, { has, operands }: Options): void {
  if (has('-f --force --force-with-lease --mirror') || operands.some((ref) => ref.startsWith('+'))) {
    call.risk('history', "overwrites the remote's history");
  } else if (has('-d --delete --prune') || operands.some((ref) => /^:./.test(ref))) {
    call.risk('history', 'deletes a branch or tag that others may use');
  }
}

/** The directories that say which repository and work tree git acts on. */
function aimedAt(call: Call, global: Options): string[] {
  const start = global.values('-C').reduce((from, path) => (isAbsolute(path) ? path : `${from}/${path}`), '.');
  const gitDir = global.values('--git-dir')[0] ?? call.variable('GIT_DIR');
  const workTree = global.values('--work-tree')[0] ?? call.variable('GIT_WORK_TREE');
  return [gitDir ?? '.', workTree ?? '.'].map((path) => (isAbsolute(path) ? path : `${start}/${path}`));
}

export const git: Program = (call) => {
  const global = readOptions(call.args, '-C -c --git-dir --work-tree --namespace', true);
  const [subcommand = 'help', ...args] = global.operands;
  const cwd = call.cwd && resolve(call.cwd, ...global.values('-C').filter((path) => !path.includes(UNKNOWN)));
  const options = readOptions(args, VALUED);
  const { operands } = options;
  if (options.has('-h --help')) return;

  if (REVEALING.has(subcommand) && !options.has('--stat --name-only --name-status')) {
    call.touch('mention', ...operands.map((operand) => operand.replace(/^[^:]*:/, '')));
  }
  if (subcommand === 'mv' || (subcommand === 'rm' && !options.has('--cached'))) call.touch('write', ...operands);
  if (READING.has(subcommand)) call.touch('replace', ...options.values('--output'));
  if (subcommand === 'rev-parse' && options.has('--show-toplevel')) return cwd && topOf(cwd);
  // Ignored files may be in any directory that checkpoints leave out.
  const { has } = readOptions(args);
  const seesIgnored = (flags: string): boolean => has(flags) && !has('--exclude-standard');
  if (subcommand === 'ls-files' && (has('-i --ignored') || seesIgnored('-o --others'))) return './**';
  if (subcommand === 'status' && has('--ignored')) return './**';
  if (subcommand === 'grep' && seesIgnored('--no-index --no-exclude-standard'))
    call.run(['grep', '-r', ...args.filter((arg) => !arg.startsWith('--no-'))]);
  if (onlyReads(subcommand, options)) return;

  if (!/^(clone|init|fetch)$/.test(subcommand))
    for (const directory of aimedAt(call, global)) call.note({ kind: 'repository', directory });
  const loss = discards(subcommand, options, cwd);
  if (loss) call.risk('discard', loss);
  if (loss && /^(checkout|restore)$/.test(subcommand)) call.touch('write', ...(options.afterDashes ?? operands));
  if (subcommand === 'push') judgePush(call, options);
  if (subcommand.startsWith('filter-')) call.risk('history', 'rewrites every commit');
  if (subcommand === 'rebase')
    for (const source of readOptions(args, '-x --exec').values('-x --exec')) call.script(source, []);
  if (subcommand === 'submodule' && operands[0] === 'foreach')
    call.script(args.slice(args.indexOf(operands[1] ?? '')).join(' '), []);
  return WRITING.has(subcommand) ? call.changes() : call.unknown();
};

function topOf(directory: string): string | undefined {
  if (existsSync(resolve(directory, '.git'))) return directory;
  return directory === '/' ? undefined : topOf(resolve(directory, '..'));
}
