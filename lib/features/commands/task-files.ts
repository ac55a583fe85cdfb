/** Where each task runner looks, in its own order. It stands apart, because every edit is compared with it. */

export const FILES = {
  make: ['GNUmakefile', 'makefile', 'Makefile'],
  just: ['justfile', 'Justfile', '.justfile'],
  mise: [
    'mise.toml',
    '.mise.toml',
    'mise/config.toml',
    '.mise/config.toml',
    '.config/mise.toml',
    '.config/mise/config.toml',
  ],
  miseScripts: ['mise-tasks', '.mise-tasks', 'mise/tasks', '.mise/tasks', '.config/mise/tasks'],
  task: ['Taskfile.yml', 'taskfile.yml', 'Taskfile.yaml', 'taskfile.yaml', 'Taskfile.dist.yml', 'Taskfile.dist.yaml'],
  python: ['tox.ini', 'tox.toml', 'setup.cfg', 'noxfile.py'],
};

export const TASK_FILES: string[] = Object.values(FILES).flat();

export function isTaskFile(path: string): boolean {
  const whole = `/${path.replaceAll('\\', '/')}`;
  return TASK_FILES.some((file) => whole.endsWith(`/${file}`));
}
