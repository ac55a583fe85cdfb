/** Programs that serve any language, and ecosystems of which only the build tool is known. */
import { parseToml, parseYaml } from '../files/parsers.cjs';
import { asFields } from '../values.ts';
import { tasksOf } from './manifest.ts';
import type { Toolchain } from './toolchain.ts';

export const generic: Toolchain = {
  launcher: /^(?:docker[ -]compose (?:exec|run)(?: -\S+)* \S+|mise (?:exec|x)(?: \S+)*? --) /,
  interpreter: /^(?:perl|pwsh)$/,
  tools: [
    { kind: 'test', commands: ['bats'] },
    { kind: 'build', commands: ['ninja', 'cmake --build'] },
    { kind: 'lint', commands: ['shellcheck', 'markdownlint', 'markdownlint-cli2'] },
    { commands: ['shfmt'] },
  ],
  buildTools: ['bazel', 'flutter', 'mix', 'swift', 'zig'],
  taskRunners: [
    {
      programs: ['mise'],
      files: [
        'mise.toml',
        '.mise.toml',
        'mise/config.toml',
        '.mise/config.toml',
        '.config/mise.toml',
        '.config/mise/config.toml',
      ],
      mergesFiles: true,
      scriptFolders: ['mise-tasks', '.mise-tasks', 'mise/tasks', '.mise/tasks', '.config/mise/tasks'],
      parse: (text) => tasksOf(parseToml(text).tasks, 'hide'),
      command: (task) => `mise run ${task}`,
    },
    {
      programs: ['task'],
      files: [
        'Taskfile.yml',
        'taskfile.yml',
        'Taskfile.yaml',
        'taskfile.yaml',
        'Taskfile.dist.yml',
        'Taskfile.dist.yaml',
      ],
      parse: (text) => tasksOf(asFields(parseYaml(text)).tasks, 'internal'),
      command: (task) => `task ${task}`,
      takesManyTasks: true,
    },
  ],
  summaries: [
    // TAP
    { failedTest: /^\s*not ok \d+ (?:- )?(?!.*# TODO)(.+)/gm },
    { noTests: /^Cannot connect to the Docker daemon/m },
  ],
  notFound: /^(?:\S*sh|\(eval\))\b.*(?:command not found|: not found$|\bcd:)|no task \S+ found/m,
};
