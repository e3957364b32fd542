import fc from 'fast-check';
import { expect, test } from 'vitest';
import { excerptOf, signatureOf } from '../../../src/engine/factory/forge/ci.ts';
import { siteOf } from '../../../src/engine/factory/forge/site.ts';
import { inTemplate, readTemplate } from '../../../src/engine/factory/forge/template.ts';
import { labelOf, ordersChange } from '../../../src/engine/factory/intent/prompt.ts';
import { answersIn } from '../../../src/engine/factory/task/round.ts';
import { gitAt } from '../../../src/engine/platform/git.ts';
import { redactCommand } from '../../../src/engine/platform/redact.ts';
import { createSandbox } from '../../rig/sandbox.ts';

test('each part goes where the template asks for it, in place of the request', async () => {
  const template = [
    ...['<!--\n## Summary\n-->', '## Type of changes', '- [ ] Fix', '## Description', 'Describe your change.'],
    ...[
      '## Testing',
      '<!-- How? -->',
      '- [ ] By hand',
      '## Changes Made',
      'List them:',
      '-\n-',
      '## Notes',
      'x'.repeat(500),
    ],
  ];
  const { root, env } = createSandbox({ 'docs/PULL_REQUEST_TEMPLATE.md': template.join('\n\n') });
  const parts = { Summary: '```\n## Testing\n```', Changes: 'C', Checks: 'T' };
  expect(inTemplate(await readTemplate(gitAt(root, env), 'HEAD', 400), parts).split('\n\n')).toEqual([
    ...['<!--\n## Summary\n-->', '## Type of changes', '- [ ] Fix', '## Description', parts.Summary],
    ...['## Testing', '<!-- How? -->', 'T', '- [ ] By hand', '## Changes Made', 'C'],
  ]);
});

test.each(['\n', '\r\n'])('what a template leaves blank stays out of the pull request (%j)', async (newline) => {
  const kept = [
    '## Checks',
    '### Before',
    '- [ ] Fixes a bug',
    '- [ ] Bug fix (patch)',
    '***',
    '- [ ] Uses C#',
    'See #12',
    '<details>',
    '<!-- Fixes # -->',
  ];
  const template = [
    ...['## Description', 'Fixes # (issue number)', 'Closes #123', '**Resolves:** #<issue>', 'Ticket: [ticket id]'],
    ...['## Related issues', 'List any that are related:', '- Closes #', '- Related to #', '- [ ] closes #xxxx', '1.'],
    ...['Fixes <!-- link -->', ...kept, '## Notes', 'Anything else:'],
  ];
  const { root, env } = createSandbox({ '.github/pull_request_template.md': template.join(newline) });
  const body = inTemplate(await readTemplate(gitAt(root, env), 'HEAD', 6500), {
    Summary: 'S',
    Changes: 'C',
    Checks: 'T',
  });
  expect(body.split(/\n+/)).toEqual(['## Description', 'S', ...kept, '## Changes', 'C', '## Checks', 'T']);
});

test('a long log keeps its first error and its end, without secrets, and fails alike whatever its numbers', () => {
  const log = (seconds: number, name: string) =>
    [
      '##[group]Run npm test',
      `FAIL ${name} (${seconds} ms)`,
      ...Array(5000).fill('ok fine'),
      `key ghp_${'a1B2'.repeat(9)}`,
    ]
      .concat('##[error]Process completed with exit code 1.', '##[group]Run upload', 'error: nothing to upload')
      .join('\n');
  const excerpt = excerptOf(log(12, 'totals'));
  expect(excerpt).toMatch(/^Run npm test\nFAIL totals \(12 ms\)\n…\n[\s\S]{7000,8000}key \[redacted\]\n##\[error\].*$/);
  expect(signatureOf(excerptOf(log(340, 'totals')))).toBe(signatureOf(excerpt));
  expect(signatureOf(excerptOf(log(12, 'taxes')))).not.toBe(signatureOf(excerpt));
  fc.assert(
    fc.property(fc.array(fc.string()), (lines) => excerptOf(lines.join('\n')).length < 20_000),
    { seed: 1 },
  );
});

test('answers are found however the agent marks them', () => {
  const reply = 'Done.\n**Comment 1:** A\nmore\n- Comment #2 (cart.js) - B\n### Comment 3\nC\nComment 4 was moot.';
  expect([...answersIn(reply)]).toEqual([
    [1, 'A\nmore'],
    [2, 'B'],
    [3, 'C\nComment 4 was moot.'],
  ]);
});

test.each([
  ['git@GitHub.com:acme/shop.git', 'github.com', 'acme/shop'],
  ['ssh://git@ssh.github.com:443/acme/shop/', 'github.com', 'acme/shop'],
  ['https://me@git.shop.invalid:8443/a/b/c.git', 'git.shop.invalid:8443', 'a/b/c'],
])('%s is on %s', async (url, host, path) => {
  expect(await siteOf(url, {})).toEqual({ scheme: 'https', host, path });
});

test("a short address is on the site that git's settings spell it out to", async () => {
  const { env, git } = createSandbox();
  git('config', '--global', 'url.https://github.invalid/.insteadOf', 'gh:');
  expect(await siteOf('gh:acme/shop', env)).toMatchObject({ host: 'github.invalid', path: 'acme/shop' });
});

test('a long prompt is called by its first sentence, and only an order needs a change', () => {
  expect(labelOf(`Fix the timeout. It happens ${'very '.repeat(12)}often.`)).toBe('Fix the timeout.');
  expect(['Fix it', 'please add a cart', 'Why is it slow?', 'Address book audit'].map(ordersChange)).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

test('a stored command has no secret, however that was given', () => {
  const command = [
    'agent',
    '--api-key',
    'k',
    '--token=t',
    '-u',
    'me:hunter22',
    '--model',
    'm',
    '--max-tokens',
    '9',
  ] as const;
  expect(redactCommand(command).join(' ')).toBe(
    'agent --api-key [redacted] --token=[redacted] -u [redacted] --model m --max-tokens 9',
  );
});
