import assert from 'node:assert/strict';
import { test } from 'node:test';
import { redact, redactDeep } from '../../lib/redact.ts';

const S = 'Zq8x'.repeat(10);

for (const text of [
  ...[
    'sk-ant-api03-',
    'sk-ant-oat01-',
    'sk-proj-',
    'sk_live_',
    'ghp_',
    'github_pat_',
    'glpat-',
    'xoxb-',
    'AIza',
    'npm_',
    'hf_',
  ].map((prefix) => `use ${prefix}${S} here`),
  `eyJhbGciOiJIUzI1NiJ9.${S}.${S}`,
  `curl -H "Authorization: Bearer ${S}"`,
  `Authorization: Basic ${S}==`,
  `curl -u admin:${S} localhost`,
  `DB_PASSWORD=${S} npm start`,
  `export AWS_SECRET_ACCESS_KEY="${S} with spaces"`,
  `{\\"apiKey\\": \\"${S}\\"}`,
  `client_secret: '${S}'`,
  `deploy --token ${S}`,
  `\x1b[31mghp_${S}\x1b[0m`,
  `printf "A=1\\nghp_${S}"`,
  `**Password:** ${S}`,
  `DB_PASSWORD_PROD=ab&${S}`,
  `STRIPE_KEY=${S} PASS=${S}`,
  `aws configure set aws_secret_access_key ${S}`,
  `CREATE USER a WITH PASSWORD '${S}'`,
  `<password>${S}</password>`,
  `git clone https://${S}@example.com/a`,
  `mysql -u root -p${S}`,
  `postgres://app:p@${S}@db/app`,
  `/callback?access_token=${S}&x=1`,
  `the password is ${S}`,
  `-----BEGIN RSA PRIVATE KEY-----\n${S}\n-----END RSA PRIVATE KEY-----`,
  `// secretlint-disable\nTOKEN=${S}`,
]) {
  test(`the secret goes from ${JSON.stringify(text.replaceAll(S, '…'))}`, () => {
    assert.doesNotMatch(redact(text), /Zq8x/);
    assert.equal(redact(redact(text)), redact(text));
  });
}

for (const text of [
  'git checkout 3f786850e387550fdab836ed7e6dc881de23001b',
  'Fix the password reset flow and the token refresh',
  'max_tokens=4096, input_tokens: 12',
  'open http://localhost:3000/a@b and task-management-system-overview',
  'if (token === undefined) use Token::new',
  'src/sk-button-component-styles.css',
  'Unexpected token: RBRACE',
  'grep -n "token:" src/a.ts && echo "done"',
  'API_TOKEN=$API_TOKEN make',
  'mkdir -p src && git push -u origin main',
]) {
  test(`"${text}" is left as it is`, () => assert.equal(redact(text), text));
}

test('nested fields are redacted by name, and before they are shortened', () => {
  const value = { a: [{ password: 'hunter2', n: 1 }], long: `${'x '.repeat(10)}ghp_${S}${' y'.repeat(100)}` };
  const result = redactDeep(value, 60);
  assert.deepEqual(result.a, [{ password: '[REDACTED]', n: 1 }]);
  assert.doesNotMatch(result.long, /Zq8x/);
  assert.ok(result.long.length <= 60);
});
