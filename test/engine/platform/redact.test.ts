import { expect, test } from 'vitest';
import { redact } from '../../../src/engine/platform/redact.ts';

/** Put together here, so that no scanner takes this file for a leak. */
const RANDOM = ['q7Rt2VxZ9mK4', 'bN8cW1yH5jD3', 'fG6sL0pAe2Uo'].join('');

test.each([
  ...[
    'sk-ant-api03-',
    'sk-',
    'ghp_',
    'github_pat_',
    'glpat-',
    'xoxb-',
    'npm_',
    'hf_',
    'sk_live_',
    'AIza',
    'jina_',
    '',
  ].map((prefix) => ['use § now', prefix + RANDOM]),
  ['id §', `AKIA${'IOSFODNN7EXAMPLE'}`],
  ['§', `eyJ${'hbGciOiJIUzI1NiJ9'}.eyJzdWIiOiIxIn0.c2lnbmF0dXJl`],
  ['a\n§\nb', `-----BEGIN RSA ${'PRIVATE'} KEY-----\nabc\n-----END RSA PRIVATE KEY-----`],
  ['DB_PASSWORD=§', 'swordfish'],
  ['Use the password § for the test db.', 'Tr0ub4dor&3'],
  ['Use the staging login admin / § for smoke tests.', 'hunter2Blue!'],
  ['+export DB_PASS=§', 'open!sesame'],
  ['AWS_SECRET_ACCESS_KEY = §', 'abcd1234/efgh'],
  ['SECRET_KEY_BASE=§', 'deadbeefdeadbeef'],
  ['password: §', 'swordfish'],
  ['{"password": "§"}', 'correct horse battery'],
  ['{\\"apiKey\\":\\"§\\"}', 'abcdefghijkl'],
  ["const clientSecret: string = '§';", 'swordfish'],
  ['postgres://app:§@db/shop', 'p@ss'],
  ['redis://:§@cache', 'swordfish'],
  ['Authorization: Basic §', 'dXNlcjpwYXNz'],
  ['authorization: bearer §', 'abc123def456ghi'],
  ['Cookie: §', 'session=abcdefgh; other=1'],
  ['curl -u admin:§ x', 'swordfish'],
  ['mysql -u root -p§ shop', 'swordfish'],
  ['redis-cli -h db -a § ping', 'swordfish'],
  ['use the test account, pw §.', 'Summer99x'],
  ['login --password § now', 'hunter22'],
  ['the password is §.', 'hunter22'],
  ['https://x.invalid/?access_token=§&a=1', 'abcd1234efgh'],
  ['//registry.invalid/:_authToken=§', 'abcdefgh-1234'],
  ['<password>§</password>', 'swordfish'],
])('%s', (text = '', secret = '') => {
  const masked = text.replace('§', '[redacted]');
  expect(redact(text.replace('§', secret))).toBe(masked);
  expect(redact(masked)).toBe(masked);
});

test.each([
  'Hash the password argon2id style, and store the password base64-encoded.',
  'The password test/auth2.test.js fails, and so does the password check2(user).',
  'password: string;',
  'const token = getToken(user2);',
  'password = req.body.password',
  'login({ password: userPassword })',
  'connect(password=password)',
  'API_KEY=$OTHER_KEY',
  'max_token: 100000000',
  "Unexpected token: '}'",
  "password: 'Enter your password'",
  'token = process.env.TOKEN_2',
  'commit 3f786850e387550fdab836ed7e6dc881de23001b',
  'src/components/UserProfileSettingsDialog2/useAccountRecoveryCodes.ts',
  'risk-assessment-for-the-new-billing-flow',
  'npm_config_registry_mirror_address',
  `integrity sha512-${RANDOM}`,
  `https://docs.example.invalid/d/${RANDOM}/edit`,
  'http://localhost:3000/users/@me',
  'docker run -u 1000:1000 image',
  'mysql -p shop_production',
])('leaves %s', (text) => {
  expect(redact(text)).toBe(text);
});

test('text built to make patterns backtrack comes through', () => {
  for (const piece of [
    'a',
    'eyJ',
    'eyJaaaaaaaaa-',
    'sk-',
    'password',
    'token="',
    'token=a.',
    '://a:',
    'mysql ',
    'Cookie: a',
    '-----BEGIN ',
    ' -u a',
    'Bearer ',
  ]) {
    expect(redact(`${piece.repeat(30_000)}\nend`)).toMatch(/end$/);
  }
});
