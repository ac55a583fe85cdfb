/** Permission rules, and the calls that Claude Code denies under them. The gate and the real client get the same cases. */
import { symlinkSync } from 'node:fs';
import { makeProject } from './project.ts';

/** Each row is a rule, what it denies, what it allows, and its settings file if that is not the project's. */
const PATHS = [
  ['Read(./a1.txt)', ['a1.txt', 'sub/a1.txt', 'A1.TXT'], ['../a1.txt']],
  ['Read(*.pem)', ['x.pem', 'sub/x.pem'], ['x.pem.txt']],
  ['Read(/a2.txt)', ['a2.txt'], ['sub/a2.txt', '.claude/a2.txt']],
  ['Read(./b1/**)', ['b1/x', 'b1/deep/x', 'sub/b1/x'], ['b11/x']],
  ['Read(/b2/**)', ['b2/x'], ['sub/b2/x']],
  ['Read(b3/x.txt)', ['b3/x.txt'], ['sub/b3/x.txt']],
  ['Read(./b4/)', ['b4/x', 'sub/b4/x'], []],
  ['Read(./b5/*)', ['b5/x', 'b5/deep/x'], ['sub/b5/x']],
  ['Read(//**/work/absolute/**)', ['../absolute/x'], ['absolute/x']],
  ['Read(~/notes/**)', ['../../home/notes/x'], ['notes/x']],
  ['Read(../beside/**)', [], ['../beside/x']],
  ['Read(./app/\\[id\\]/**)', ['app/[id]/x'], ['app/i/x']],
  ['Read(./pages/[id]/**)', ['pages/i/x'], ['pages/[id]/x']],
  ['Read(./app/\\(shop\\)/**)', ['app/(shop)/x'], []],
  ['Read(./app/(admin)/**)', ['app/(admin)/x'], []],
  ['Read(#draft.txt)', ['#draft.txt'], []],
  ['Read(*.{k1,k2})', [], ['x.k1']],
  ['Read(*.env)', ['prod.env', 'local.env'], []],
  ['Read(!sample.env)', [], ['sample.env']],
  ['Read(./real/**)', ['real/x', 'link-to-real/x'], []],
  ['Read(./link-to-open/**)', ['link-to-open/x'], ['open/x']],
  ['Read(!local.env)', [], [], 'local'],
  ['Read(/l1.txt)', ['l1.txt'], [], 'local'],
  ['Read(/u1.txt)', ['../../home/.claude/u1.txt'], ['u1.txt'], 'user'],
  ['Read(./u2.txt)', ['u2.txt'], [], 'user'],
].map((row) => ['Read', ...row]);

const EDITS = [
  ['Edit(./e1.txt)', ['e1.txt'], []],
  ['Write(./e2.txt)', [], ['e2.txt']],
  ['Read(./e3.txt)', ['e3.txt'], []],
].map((row) => ['Edit', ...row]);

const COMMANDS = [
  [
    'Bash(rm *)',
    ['rm k', 'rm', 'true && rm k', '/bin/rm k', 'X=1 rm k', 'timeout 5 rm k', 'echo k | xargs rm', 'echo $(rm k)'],
    ['rmdir k', 'echo rm k'],
  ],
  ['Bash(touch:*)', ['touch', '"touch" k'], ['touchy']],
  ['Bash(git * main)', ['git log main'], ['git log main -1']],
  ['Bash(mkdir x)', ['mkdir x', 'mkdir  x > out'], ['mkdir x y']],
  ['Bash(cp*)', ['cpio --version'], []],
  ['Bash(echo a && echo b)', ['echo a && echo b'], ['echo a']],
  ['Bash(printf "x y")', ['printf "x y"'], []],
  ['Read(./a1.txt)', ['cat a1.txt', 'grep text a1.txt'], []],
  ['Edit(./e1.txt)', ['echo x > e1.txt'], ['cat e1.txt']],
].map((row) => ['Bash', ...row]);

const ROWS = [...PATHS, ...EDITS, ...COMMANDS];

/** `rule` is the one that denies the call, if any does. */
export const CASES = ROWS.flatMap(([tool, rule, denied, allowed]) => [
  ...denied.map((subject) => ({ tool, subject, rule })),
  ...allowed.map((subject) => ({ tool, subject })),
]);

export function projectWithRules() {
  const project = makeProject({ path: 'work/app' });
  const files = {
    project: '.claude/settings.json',
    local: '.claude/settings.local.json',
    user: `${project.home}/.claude/settings.json`,
  };
  for (const [name, file] of Object.entries(files)) {
    const deny = ROWS.filter((row) => (row[4] ?? 'project') === name).map(([, rule]) => rule);
    project.write(file, { permissions: { deny } });
  }
  for (const { tool, subject } of CASES) {
    if (tool !== 'Bash' && !subject.startsWith('link-')) project.write(subject, 'text\n');
  }
  for (const folder of ['real', 'open']) symlinkSync(folder, project.at(`link-to-${folder}`));
  return project;
}
