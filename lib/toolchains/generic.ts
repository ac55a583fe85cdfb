/** Programs that serve any language, and ecosystems of which only the build tool is known. */
import { parseToml, parseYaml } from '../files/parsers.cjs';
import { asFields, asList } from '../values.ts';
import { stringList } from './manifest.ts';
import type { TaskDefinition, Toolchain } from './toolchain.ts';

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
      name: 'mise',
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
      parse: miseTasks,
      command: (task) => `mise run ${task}`,
    },
    {
      name: 'task',
      programs: ['task'],
      files: [
        'Taskfile.yml',
        'taskfile.yml',
        'Taskfile.yaml',
        'taskfile.yaml',
        'Taskfile.dist.yml',
        'Taskfile.dist.yaml',
      ],
      parse: taskfileTasks,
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

function miseTasks(text: string): TaskDefinition[] {
  return Object.entries(asFields(parseToml(text).tasks)).map(([name, task]) => {
    const { hide, depends, run = task } = asFields(task);
    return { name, script: stringList(run).join('\n'), needs: stringList(depends), isHidden: Boolean(hide) };
  });
}

function taskfileTasks(text: string): TaskDefinition[] {
  return Object.entries(asFields(asFields(parseYaml(text)).tasks)).map(([name, task]) => {
    const { internal, deps, cmd, cmds = cmd ?? task } = asFields(task);
    const steps = [cmds].flat();
    const dependencies = asList(deps).map((each) => asFields(each).task ?? each);
    return {
      name,
      script: stringList(steps.map((step) => asFields(step).cmd ?? step)).join('\n'),
      needs: stringList([...dependencies, ...steps.map((step) => asFields(step).task)]),
      isHidden: Boolean(internal),
      isDefault: name === 'default',
    };
  });
}
