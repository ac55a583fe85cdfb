/** How a project tests, lints and builds: by its own tasks first, and only then as its language usually does. */
export { commandsIn, type ProjectCommand } from './commands.ts';
export { packageManagerOf, pythonManagerOf } from './defaults.ts';
export { tasksIn } from './runners.ts';
export { isTaskFile, TASK_FILES } from './task-files.ts';
