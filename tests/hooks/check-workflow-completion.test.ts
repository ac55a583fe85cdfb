import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { includesAll, makeProject, REPO, TSX } from '../support/project.ts';
import { transcript } from '../support/transcript.ts';

const project = makeProject();
const [CREATOR, AUDITOR, REVIEWER] = ['content-creator', 'content-auditor', 'content-reviewer'];
const stop = (session_id) => project.fire('Stop', { session_id }, { only: ['check-workflow-completion'] });
const verdictOf = ({ output }) => `${output.decision}: ${output.reason}`;
const audited = (t, report = 'Fine') => t.agent(CREATOR, 'Draft').agent(AUDITOR, report);
const [ASK_AUDIT, ASK_REVIEW] = [/^block: .*run the content-auditor agent on/, /^block: .*run the content-reviewer/];

for (const [index, [name, build, expected]] of [
  ['no agent of the chain', (t) => t.agent('Explore', `use ${CREATOR}`), /^approve: No agent/],
  ['the creator', (t) => t.agent(CREATOR, '⚠️ a draft'), ASK_AUDIT],
  ['creator and auditor', audited, ASK_REVIEW],
  ['all three', (t) => audited(t).agent(REVIEWER, 'Good'), /^approve: All three stages are complete/],
  ['the wrong order', (t) => t.agent(CREATOR, 'x').agent(REVIEWER, 'x').agent(AUDITOR, 'x'), ASK_REVIEW],
  ['a second piece', (t) => audited(t).agent(REVIEWER, 'x').agent(CREATOR, 'x'), ASK_AUDIT],
  ['a review after a warning', (t) => audited(t, '⚠️ bad').agent(REVIEWER, 'x'), /^block: .*"⚠️ bad"/],
  ['a fix after a warning', (t) => audited(t, '⚠️ bad').agent(CREATOR, 'Fixed'), ASK_AUDIT],
  ['a fresh audit after a warning', (t) => audited(t, '⚠️ bad').agent(AUDITOR, 'Fine'), ASK_REVIEW],
  [
    'a failed launch',
    (t) => t.agent(CREATOR, 'x').tool('Agent', { subagent_type: AUDITOR }, 'Not found', { error: true }),
    ASK_AUDIT,
  ],
  ['a running auditor', (t) => t.agent(CREATOR, 'x').launch(AUDITOR, 'b'), /^approve: Waiting for content-auditor/],
  ['a killed auditor', (t) => t.agent(CREATOR, 'x').launch(AUDITOR, 'b').notify('b', '', 'killed'), ASK_AUDIT],
  [
    'an audit that began too early',
    (t) => t.launch(CREATOR, 'a').launch(AUDITOR, 'b').notify('a', 'x').notify('b', 'x'),
    ASK_AUDIT,
  ],
  ['the tool named Task', (t) => t.tool('Task', { subagent_type: CREATOR }, 'Draft'), ASK_AUDIT],
  ...[
    'WARNING: no source given',
    '경고: 출처 없음',
    'Warning: 0 links work',
    'WARNING: no warning label on the table',
    '## ⚠️ Warnings\n- Too long',
  ].map((report) => [
    JSON.stringify(report),
    (t) => audited(t, `${'Fine.\n'.repeat(3000)}${report}\n${'Fine.\n'.repeat(3000)}`),
    new RegExp(`^block: .*"${report.replace('\n', ' ')}". Fix it`),
  ]),
  ...['No warnings', '⚠️ No warnings found.', 'WARNING: none', '경고 없음', '경고 사항: 0건', '## ⚠️ Warnings\nNone'].map(
    (report) => [JSON.stringify(report), (t) => audited(t, report), ASK_REVIEW],
  ),
].entries()) {
  test(`the verdict after ${name}`, () => {
    build(transcript(project, `w${index}`));
    assert.match(verdictOf(stop(`w${index}`)), expected);
  });
}

test('a stage is asked for three times, then given up with one notice, until there is new content', () => {
  const writer = transcript(project, 'vain').agent(CREATOR, 'Draft');
  const answers = [1, 2, 3, 4, 5].map(() => stop('vain'));
  assert.deepEqual(
    answers.map(({ output, notice }) => output.decision + (notice && '!')),
    ['block', 'block', 'block', 'approve!', 'approve'],
  );
  writer.agent(CREATOR, 'Another');
  assert.match(verdictOf(stop('vain')), ASK_AUDIT);
});

test('run alone it reads the flat form, answers either event alike, and always exits 0', () => {
  const flat = (subagent_type, output) => [
    { type: 'tool_use', tool: 'Task', input: { subagent_type } },
    { type: 'tool_result', tool: 'Task', output },
  ];
  const file = project.write(
    '../flat.jsonl',
    [...flat(CREATOR, 'Draft'), ...flat(AUDITOR, '⚠️ 경고: 중복')].map((line) => JSON.stringify(line)).join('\n'),
  );
  const alone = (input) => project.node([TSX, join(REPO, 'hooks', 'check-workflow-completion.ts')], { input });
  for (const hook_event_name of [undefined, 'SubagentStop']) {
    includesAll(
      alone(JSON.stringify({ hook_event_name, transcript_path: file })).stdout,
      '"decision":"block"',
      '경고: 중복',
    );
  }
  assert.equal(alone('nonsense').status, 0);
});

test('chains and warning marks can be configured', () => {
  project.options({ 'check-workflow-completion': { chains: [['coder', 'tester']], warnings: ['BUG'] } });
  transcript(project, 'own').agent('team:coder', 'x').agent('tester', 'BUG in line 3');
  includesAll(stop('own').block, 'BUG in line 3');
});

test('it waits for a transcript that lags behind the Stop', async () => {
  const [own, only] = [makeProject(), ['check-workflow-completion']];
  own.fire(
    'PostToolUse',
    { tool_name: 'Agent', tool_use_id: 'late', tool_input: { subagent_type: CREATOR } },
    { only },
  );
  own.fire('Stop', { session_id: 'warm-up' }, { only });
  const { answer } = own.start('Stop', {}, { only });
  setTimeout(() => transcript(own).tool('Agent', { subagent_type: CREATOR }, 'Draft', { callId: 'late' }), 300);
  assert.match(verdictOf(await answer), ASK_AUDIT);
});
