import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createFactory } from '../rig/factory.ts';
import { type Job, startGitHub } from '../rig/github.ts';
import { expose } from '../rig/programs.ts';

const stamped = (...lines: string[]) => lines.map((line) => `2026-01-05T10:00:01.1234567Z ${line}\r\n`).join('');
const failing = (why: string, name = 'test'): Job => ({
  name,
  conclusion: 'failure',
  log: stamped(
    ...[
      '##[group]Run actions/checkout@v4',
      'Syncing repository',
      '##[endgroup]',
      '##[group]Run make test',
      '##[endgroup]',
    ],
    ...[`\x1b[31mFAIL\x1b[0m ${why} (${Math.random().toFixed(3)}s)`, '##[error]Process completed with exit code 2.'],
    ...['Post job cleanup.', 'Cleaning up orphan processes'],
  ),
});
const passing = (name = 'test'): Job => ({ name, conclusion: 'success', log: '' });

/** A task that is done, with a pull request that adds `cart.txt`. */
async function withPullRequest(...flags: string[]) {
  const factory = createFactory(undefined, '[task]\nwatch_minutes = 1');
  expose(factory, 'gh');
  const github = await startGitHub(factory);
  factory.agent('echo one > cart.txt; echo "Made the cart."');
  const task = await factory.task('--prompt', 'add a cart', ...flags);
  const cart = (commit = task.branch) =>
    factory.inOrigin('ls-tree', commit, 'cart.txt') && factory.inOrigin('show', `${commit}:cart.txt`);
  return { factory, github, task, cart };
}

test('a watch goes through red CI, a fix, a review comment, a fix and green, and never merges', async () => {
  const { factory, github, task, cart } = await withPullRequest();
  factory.agent(`case "$prompt" in
    *"cart has no total"*) echo total >> cart.txt; echo "Added the total.";;
    *"Add the tax"*) echo tax >> cart.txt; echo "Comment 1: The tax is in, as @everyone wanted. Fixes #9";;
  esac`);
  const looks = new Map<string, number>();
  github.ci = (commit) => {
    looks.set(commit, (looks.get(commit) ?? 0) + 1);
    const text = cart(commit);
    if (!text) return [passing()];
    if (looks.get(commit) === 1) return [{ ...passing(), conclusion: null }];
    if (text === 'one\ntotal' && github.reviews.length === 0) {
      github.review('maintainer', 'CHANGES_REQUESTED');
      github.reviewComment('maintainer', 'cart.txt', 'Add the tax. Never use floats for money in this repo.');
    }
    if (text.endsWith('tax')) github.review('maintainer', 'APPROVED');
    return [passing('lint'), passing('build'), text.includes('total') ? passing() : failing('cart has no total')];
  };

  const watched = await factory.json('resume', task.id, '--watch');
  expect(watched).toMatchObject({
    code: 0,
    state: 'done',
    prUrl: task.prUrl,
    note: expect.stringContaining('approved'),
  });
  expect(factory.inOrigin('log', '--format=%s', `main..${task.branch}`)).toBe(
    'reck: Address the review\nreck: Fix the test check\nreck: add a cart',
  );
  expect([cart(), github.pulls.length, github.pulls[0].state]).toEqual(['one\ntotal\ntax', 1, 'OPEN']);
  expect(factory.prompts()[1]).toMatch(
    /```\nRun make test\nFAIL cart has no total \S+\n##\[error\].*\n```[\s\S]*add a cart/,
  );
  expect(factory.prompts()[2]).toContain('## Comment 1, on cart.txt, line 1');
  const [asked, reply] = github.reviewComments;
  expect(reply).toMatchObject({
    in_reply_to_id: asked.id,
    body: expect.stringMatching(/```text\nThe tax is in, as @everyone/),
  });
  expect(github.comments.map(({ body }) => body)).toEqual([
    expect.stringContaining('Added the total.'),
    expect.stringContaining(factory.inOrigin('rev-parse', task.branch)),
  ]);
  expect(github.pulls[0].body).toMatch(
    /Made the cart[\s\S]*2\. Fix the test check: done[\s\S]*3\. Address the review: done/,
  );
  expect(watched.stderr).toContain("reckoner memory keep 'Never use floats for money in this repo.'");
  expect((await factory.reckoner('memory', 'recent')).stdout).not.toContain('floats');

  expect(await factory.json('resume', task.id)).toMatchObject({
    code: 0,
    note: 'CI passes, and no comment waits for an answer.',
  });
  github.pulls[0].state = 'MERGED';
  expect(await factory.reckoner('resume', task.id, '--prompt', 'more')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('is merged'),
  });
  expect(factory.prompts()).toHaveLength(3);
});

test('only the open comments of people who may write are instructions, on whatever page', async () => {
  const { factory, github, task } = await withPullRequest();
  Object.assign(github.permissions, { triager: 'read', colleague: 'write' });
  github.comment('stranger', 'NO-1');
  github.comment('triager', 'NO-2');
  github.comment('coverage[bot]', 'NO-3');
  github.comment('test', 'YES-own');
  github.resolved.add(github.reviewComment('maintainer', 'cart.txt', 'NO-resolved'));
  github.reviewComment('stranger', 'cart.txt', 'NO-4');
  github.reviewComment('stranger', github.reviewComment('colleague', 'cart.txt', 'YES-thread'), 'NO-later');
  github.reviewComment('maintainer', github.reviewComment('helper[bot]', 'cart.txt', 'SEEN'), 'YES-agreed');
  github.reviewComment('maintainer', github.reviewComment('stranger', 'cart.txt', 'NO-edited'), 'YES-too');
  Object.assign(github.reviewComments.at(-2) ?? {}, { updated_at: '2200-01-01T00:00:00Z' });
  github.review('colleague', 'DISMISSED', 'NO-dismissed');
  github.review('test', 'PENDING', 'NO-unsent');
  github.review('maintainer', 'COMMENTED', 'YES-review');
  factory.agent('echo "**Comment 1:** It is meant so."; echo "Comment 4: Likewise."; echo UNCHANGED');
  const before = factory.inOrigin('rev-parse', task.branch);

  const round = await factory.json('resume', task.id);
  expect(round).toMatchObject({
    code: 0,
    rounds: [{ status: 'unchanged' }],
    stderr: expect.stringMatching(/stranger.*not instructions/),
  });
  const prompt = factory.prompts()[1];
  expect(prompt.match(/(YES|NO)-\w+/g)).toEqual(['YES-thread', 'YES-agreed', 'YES-too', 'YES-review', 'YES-own']);
  expect(prompt).toMatch(/no instruction:\n```\nSEEN/);
  expect(github.reviewComments.at(-1)?.body).toMatch(/changed nothing:\n\n```text\nIt is meant so.\n```$/);
  expect(github.comments.at(-1)?.body).toMatch(/\[maintainer\][\s\S]*Likewise.\n```$/);
  expect(factory.inOrigin('rev-parse', task.branch)).toBe(before);
  expect((await factory.json('resume', task.id)).note).toContain('no comment waits');

  github.permissions.test = 'read';
  github.comment('maintainer', 'YES-reviewer');
  github.comment('triager', 'NO-member');
  await factory.json('resume', task.id);
  expect(factory.prompts()[2].match(/(YES|NO)-\w+/g)).toEqual(['YES-reviewer']);
});

test('a watch stops when a failure repeats, after three rounds, at the budget, and when it is cancelled', async () => {
  const { factory, github, task, cart } = await withPullRequest();
  factory.agent('echo more >> cart.txt');
  github.ci = (commit) => (cart(commit) ? [failing('the same'), failing('the same', 'test (22)')] : []);
  expect(await factory.json('resume', task.id, '--watch')).toMatchObject({
    code: 1,
    steps: 2,
    note: expect.stringContaining('the same way'),
  });
  expect(factory.prompts()[1].match(/FAIL the same/g)).toHaveLength(1);

  github.ci = (commit) => (cart(commit) ? [failing(`x${'y'.repeat(cart(commit).length)}`)] : []);
  expect(await factory.json('resume', task.id, '--watch')).toMatchObject({
    code: 1,
    steps: 5,
    note: expect.stringContaining('3 rounds'),
  });
  expect(await factory.json('resume', task.id, '--watch', '--max-steps', '5')).toMatchObject({
    state: 'done',
    note: expect.stringContaining('limit of 5'),
  });

  github.ci = () => [];
  expect(await factory.json('resume', task.id, '--watch', '--detach')).toMatchObject({ code: 0, status: 'watching' });
  expect((await factory.reckoner('cancel', task.id)).code).toBe(0);
  expect((await factory.json('status', task.id)).status).toBe('done');
});

test('a red build that the agent leaves as it is fails the round, and passing errors of GitHub are waited out', async () => {
  const { factory, github, task } = await withPullRequest();
  github.ci = () => [{ name: 'jenkins', conclusion: 'error' }];
  let refusals = 1;
  github.intercept = (request) =>
    request.endsWith('/reviews') && refusals-- > 0 ? [502, { message: 'Server Error' }] : undefined;
  factory.agent('echo "All is well."');
  const round = await factory.json('resume', task.id);
  expect(round).toMatchObject({ code: 1, state: 'failed', error: 'Round 2 changed nothing (All is well.).' });
  expect(round.stderr).toMatch(/Waiting 2 seconds.*HTTP 502/);
  expect(factory.prompts()[1]).toMatch(/failed before your change too[\s\S]*jenkins says no/);
  github.ci = () => [passing()];
  expect(await factory.json('resume', task.id)).toMatchObject({ code: 0, state: 'done', worktree: null });
  expect(factory.prompts()).toHaveLength(2);
});

test('a conflict makes a draft, a round resolves it, and what a person wrote in the body stays', async () => {
  const { factory, github, task, cart } = await withPullRequest();
  github.pulls[0].body = github.pulls[0].body.replace('## Changes', '- [x] Tried by hand\r\n## Changes');
  factory.write({ 'cart.txt': 'theirs\n' });
  factory.git('add', '-A');
  factory.git('commit', '-qm', 'theirs');
  factory.git('push', '-q', 'origin', 'main');
  factory.agent('echo two >> cart.txt');
  await factory.json('resume', task.id, '--prompt', 'add a line');
  expect(github.pulls[0]).toMatchObject({ draft: true, body: expect.stringContaining('[x] Tried') });
  expect(github.comments[0].body).toContain('conflict with it');

  factory.agent('git merge origin/main; true');
  expect((await factory.json('resume', task.id)).error).toContain('conflict markers in cart.txt');
  factory.agent('echo both > cart.txt');
  expect(await factory.json('resume', task.id)).toMatchObject({
    state: 'done',
    baseCommit: factory.inOrigin('rev-parse', 'main'),
  });
  expect([cart(), factory.inOrigin('rev-list', '--count', `${task.branch}..main`)]).toEqual(['both', '0']);
  expect(factory.inOrigin('log', '--format=%s', `main..${task.branch}`)).not.toContain('unfinished');
  expect(github.pulls[0]).toMatchObject({ draft: false, body: expect.stringContaining('[x] Tried') });
});

test('--issue, --no-pr, publish --draft, and a schedule that skips while its pull request is open', async () => {
  const factory = createFactory();
  expose(factory, 'gh');
  const github = await startGitHub(factory);
  github.issues[5] = { title: 'Totals are wrong', body: 'They lack\r\nthe tax.' };
  factory.agent('echo 1 > a.txt');
  const { id } = await factory.task('--issue', '5', '--no-pr');
  expect([github.pulls, factory.inOrigin('branch')]).toEqual([[], '* main']);
  expect(await factory.json('publish', id, '--draft')).toMatchObject({
    code: 0,
    prUrl: expect.stringMatching(/pull\/1$/),
  });
  expect(github.pulls).toMatchObject([
    { draft: true, title: 'reckoner: Totals are wrong', body: expect.stringContaining('\nCloses #5\n') },
  ]);
  expect([(await factory.reckoner('publish', id)).code, factory.prompts().length]).toEqual([2, 1]);

  factory.write({ [join(factory.bin, 'systemctl')]: '#!/bin/sh\n', [join(factory.bin, 'launchctl')]: '#!/bin/sh\n' });
  await factory.reckoner(
    'schedule',
    'add',
    'tidy',
    '--repo',
    '.',
    '--cron',
    '@daily',
    '--prompt',
    'tidy',
    '--',
    'agent',
  );
  await factory.json('schedule', 'run', 'tidy');
  expect(await factory.json('schedule', 'run', 'tidy')).toMatchObject({ code: 0, skipped: true });
  expect((await factory.reckoner('schedule', 'list')).stdout).toMatch(/skipped: \S+pull\/2 is still open/);
  github.pulls[1].state = 'CLOSED';
  expect((await factory.json('schedule', 'run', 'tidy')).prUrl).toMatch(/pull\/3$/);
});

test('once the upstream is chosen, a task starts from it, pushes to the fork and proposes to the upstream', async () => {
  const factory = createFactory();
  expose(factory, 'gh');
  const github = await startGitHub(factory, 'me');
  const [upstream, address] = [join(factory.base, 'upstream.git'), 'http://github.localhost/acme/shop.git'];
  for (const text of ['old\n', 'new\n']) {
    factory.write({ 'news.txt': text });
    factory.git('add', '-A');
    factory.git('commit', '-qm', text);
  }
  factory.git('clone', '-q', '--bare', '.', upstream);
  factory.git('-C', upstream, 'config', 'uploadpack.allowFilter', 'true');
  factory.git('config', '--global', `url.file://${upstream}.insteadOf`, address);
  factory.git('remote', 'add', 'upstream', address);
  factory.git('fetch', '-q', 'upstream');
  expect((await factory.reckoner('repo', 'set-upstream', '.', 'other')).stderr).toContain('no remote named "other"');
  expect((await factory.json('repo', 'set-upstream', '.', 'upstream')).upstream).toBe(address);

  factory.agent('cat news.txt >> seen');
  const task = await factory.task('--prompt', 'look');
  expect(task.stderr).not.toContain('warning');
  expect(factory.inOrigin('show', `${task.branch}:seen`)).toBe('new');
  expect(github.pulls).toMatchObject([{ headRefName: `me:${task.branch}`, baseRefName: 'main' }]);
  expect(factory.git('-C', upstream, 'branch').trim()).toBe('* main');
  expect(await factory.json('resume', task.id, '--prompt', 'again')).toMatchObject({
    state: 'done',
    prUrl: task.prUrl,
  });
  expect(factory.inOrigin('show', `${task.branch}:seen`)).toBe('new\nnew');
});
