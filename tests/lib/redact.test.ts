import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { leaks, readTable } from '../../fixtures/secrets/tables.ts';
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

test('the fields of our own records are not masked by name', () => {
  const record = { key: 'T-1', session: 'a1b2c3d4', check: 'npm test', command: 'ls', author: 'me', tokens: '12' };
  assert.deepEqual(redactDeep(record), record);
});

test('a value is masked by the name beside it', () => {
  const pair = { name: 'DB_PASSWORD', value: 'sunflower' };
  assert.deepEqual(redactDeep(pair), { ...pair, value: '[REDACTED]' });
});

const labelled = readTable('labelled.txt');
const rare = readTable('rare.txt');
const innocent = readTable('innocent.txt');

for (const family of new Set([...labelled, ...rare].map((row) => row.family))) {
  test(`at least 90% of the made-up secrets are masked whole: ${family}`, () => {
    const rows = [...labelled, ...rare].filter((row) => row.family === family);
    const leaked = rows.filter((row) => leaks(row, redact(row.text))).map((row) => row.text);
    assert.ok(leaked.length <= rows.length / 10, leaked.join('\n'));
  });
}

test('code, types, references and prose are left as they are', () => {
  const texts = innocent.map((row) => row.text);
  assert.deepEqual(texts.map(redact), texts);
});

for (const shape of [
  'postgres://me@corp:PW@db',
  'postgres://me:PW@db/app',
  'curl -su me:PW',
  'redis-cli -a PW',
  'echo PW | docker login --password-stdin',
  ';Pwd=PW',
  '"pass":"PW"',
  'name: DB_PASSWORD\nvalue: PW',
  'os.environ["API_KEY"] = "PW"',
  'password: str = "PW"',
  'log in with password PW',
]) {
  test(`only the secret goes from ${JSON.stringify(shape)}`, () => {
    for (const secret of ['hunter2', 'sunflower', 'Tr0ub4dor&3', 'a9/Xk+2', S, S.repeat(6)])
      assert.equal(redact(shape.replace('PW', secret)), shape.replace('PW', '[REDACTED]'));
  });
}

test('a mask in the text does not shield what follows it', () => {
  for (const text of [`token=[REDACTED]${S}`, `password="[REDACTED] ${S}"`, `[REDACTED] TOKEN=${S}`])
    assert.doesNotMatch(redact(text), /Zq8x/);
});

test('redacting twice changes nothing more, however the rows are cut and joined', () => {
  const texts = [...labelled, ...rare, ...innocent].map((row) => row.text);
  const piece = fc.tuple(fc.constantFrom(...texts), fc.nat(12), fc.constantFrom('', ' ', '\n', '"', "'", ';'));
  const isSettled = (pieces) => {
    const once = redact(pieces.map(([text, cut, joint]) => text.slice(cut) + joint).join(''));
    return redact(once) === once;
  };
  fc.assert(fc.property(fc.array(piece, { maxLength: 5 }), isSettled), { numRuns: 2000 });
});

test('ordinary commands and paths run no pattern, and so compile none', (t) => {
  const exec = t.mock.method(RegExp.prototype, 'exec');
  for (const text of ['git status --short', 'npm test', 'npm run build | tail -5', '/app/src/auth/task-token.ts'])
    redactDeep({ type: 'tool', tool_name: 'Bash', summary: text, key: 'a', session: 'b' });
  const patterns = exec.mock.calls.map((call) => call.this);
  exec.mock.restore();
  assert.deepEqual(patterns, []);
});

// A quadratic pattern would stall the run on these.
test('no pattern crawls on repeated text', () => {
  const units = [
    ...[
      'token=',
      'token="',
      'token=\\"',
      'token="""',
      'token=a.b(',
      'password ',
      'password: |\n ',
      'key',
      '--password ',
    ],
    ...['<password>', '${token:', 'mysql ', 'curl -u ', 'curl -u a:', 'redis-cli -a ', '://a:', '://a:@', 'a:@tcp('],
    ...['echo a|sudo ', 'sudo -S <<<', 'cookie: a=$B ', 'authorization: basic ', 'insert into a (token) values ('],
    ...['login(', 'eyJaaaaaaaaa-', 'SG.', 'sk-', '-----BEGIN ', ' ', '\\', 'a', "'"],
  ];
  for (const unit of units) {
    const once = redact(`curl -u a@b | sudo password=${unit.repeat(100_000 / unit.length)}!`);
    assert.ok(redact(once) === once, unit);
  }
});
