import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { requestIn } from '../../lib/features/words/index.ts';
import { includesAll, installedProject, makeProject } from '../support/project.ts';

const page = (description, more = '') => `---\ndescription: ${description}\n${more}---\nThe body.\n`;
let serial = 0;
const hint = (project, prompt, session_id = `s${++serial}`) =>
  project.fire('UserPromptSubmit', { prompt, session_id }, { only: ['skill-activation-prompt'] }).context;

test('at the first prompt, the skills and agents of the project and the user are suggested, if the model may invoke them', () => {
  const project = makeProject({
    files: {
      '.claude/skills/pdf/SKILL.md': Buffer.from(
        `\ufeff${page('Use when: merging "PDF" forms').replaceAll('\n', '\r\n')}`,
        'utf16le',
      ),
      '.claude/skills/deploy/SKILL.md': page('Deploys the cluster', 'disable-model-invocation: true\n'),
      '.claude/agents/a.md': page('>\n  Audits accessibility\n  contrast', 'name: auditor\n'),
      '.claude/settings.json': { skillOverrides: { video: 'off' } },
    },
  });
  const home = (path, contents) => project.write(join(project.home, '.claude', path), contents);
  home('skills/translate/SKILL.md', page('Translates locale strings'));
  home('commands/charts.md', 'Draws histogram charts');
  home('skills/video/SKILL.md', page('Transcodes video clips'));

  for (const [prompt, expected] of [
    ['Merge these PDF forms', 'the pdf skill'],
    ['Audit the contrast of the page', 'the auditor agent'],
    ['Translate the locale file', 'the translate skill'],
    ['Draw a histogram of it', 'the charts skill'],
  ]) {
    includesAll(hint(project, prompt), expected);
  }
  for (const prompt of [
    'Deploy the cluster',
    'Transcode video clips',
    'Fix the typo',
    '/pdf merge PDF forms',
    'Hi <system-reminder>merge PDF forms</system-reminder>',
  ]) {
    assert.equal(hint(project, prompt), '', prompt);
  }
  const everything = () => hint(project, 'Merge PDF forms, translate locale strings, draw histogram charts', 'same');
  assert.deepEqual([everything().match(/the \S+ skill/g).length, everything()], [2, '']);
  project.write('.claude/skills/pdf/SKILL.md', page('Signs legal contracts'));
  includesAll(hint(project, 'Sign the legal contract'), 'the pdf skill');
});

test("once the transcript has the client's list, that decides", () => {
  const project = makeProject({
    files: {
      '.claude/skills/pdf/SKILL.md': page('Merges PDF forms'),
      '.claude/settings.json': { permissions: { deny: ['Skill(ops:*)'] } },
    },
  });
  const content =
    '- data:charts: Draws histogram charts\n- ops:deploy: Deploys the cluster\n- loop: Repeats hourly jobs';
  const listing = { type: 'attachment', attachment: { type: 'skill_listing', isInitial: true, content } };
  project.write(project.transcriptOf('listed'), `${JSON.stringify(listing)}\n`);
  includesAll(hint(project, 'Draw a histogram chart', 'listed'), 'the data:charts skill');
  for (const prompt of ['Merge these PDF forms', 'Deploy the cluster', 'Repeat the hourly jobs'])
    assert.equal(hint(project, prompt, 'listed'), '', prompt);
});

test('skill-rules.json matches whole words, and a bad or slow regex is skipped and named by doctor', () => {
  const rule = (keywords, intentPatterns) => ({ promptTriggers: { keywords, intentPatterns } });
  const rules = {
    skills: { review: rule(['pr', 'ast', 'c++'], ['(unclosed', '^(a+)+$', 'open.*?request']), gone: rule(['print']) },
    agents: { scout: rule(['where is']) },
  };
  const project = installedProject({
    files: {
      '.claude/skills/skill-rules.json': rules,
      '.claude/skills/review/SKILL.md': page('Looks'),
      '.claude/agents/a.md': page('Finds', 'name: scout\n'),
    },
  });
  assert.equal(hint(project, 'print the last line'), '');
  for (const prompt of ['Look at my PR.', 'the C++ part', `${'a'.repeat(60)}! open a pull request`])
    includesAll(hint(project, prompt), 'the review skill');
  includesAll(hint(project, 'Where is it?'), 'the scout agent');
  includesAll(project.cli('doctor'), '"(unclosed" of review is not a valid regex', '"^(a+)+$" of review is too slow');
});

test('common words, one word, pasted text and an approved plan get no hint', () => {
  const project = makeProject({
    files: {
      '.claude/skills/widget-testing/SKILL.md': page('Run tests for storefront widgets and their snapshots'),
      '.claude/skills/code-review/SKILL.md': page('Review code before a merge'),
    },
  });
  for (const prompt of [
    'rerun the tests',
    'run the tests for the parser',
    'open the storefront',
    'what is this?\n```\nstorefront widgets snapshots\n```',
    'Implement the following plan:\n\n# Test storefront widgets',
  ]) {
    assert.equal(hint(project, prompt), '', prompt);
  }
  includesAll(hint(project, 'test the storefront widgets'), 'the widget-testing skill');
  includesAll(hint(project, 'review the code'), 'the code-review skill');
});

test('the request is what is left of a prompt without what was pasted', () => {
  const essay = 'The reviewer goes on about it. '.repeat(12);
  for (const [prompt, request] of [
    ['Fix this:\n```\nboom', 'Fix this:'],
    ['> you said so\nwhy?', 'why?'],
    ['It fails\nTypeError: x is undefined\n    at parse (a.ts:1:2)\nsrc/a.go:3:1: unused', 'It fails'],
    [`I got this feedback: ${essay}`, 'I got this feedback'],
    [`Look\n\n${essay}\n\nCan you answer it?`, 'Look\nCan you answer it?'],
    ['Add these:\n- a header\n  - a logo', 'Add these:\n- a header\n  - a logo'],
    [
      'npm WARN deprecated legacy API\nb.ts(1,16): error TS2591\nJan 12 10:00:01 web deploy\nwhat is this',
      'what is this',
    ],
  ]) {
    assert.equal(requestIn(prompt), request);
  }
});
