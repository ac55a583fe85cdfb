/** What each ecosystem's file declares. To add an ecosystem, write such a file and list it in `lookup.ts`. */

export type CheckKind = 'test' | 'build' | 'lint';

export interface Toolchain {
  /** Stored with each check in a handoff. Absent for programs that serve every language. */
  language?: string;
  /** Each manifest's file name or `*.extension`, with the package manager that it stands for. */
  manifests?: Record<string, string | ((folder: string, top: string) => string | undefined)>;
  /** Matches the start of a command line that only starts another program, as `npx` does. */
  launcher?: RegExp;
  /** The launchers' flags that take a value. */
  launcherValueFlags?: string[];
  /** Matches the programs that run a script file. */
  interpreter?: RegExp;
  /** The first match counts. */
  tools?: Tool[];
  /** Programs whose subcommand names their purpose, as in `./gradlew :app:test`. */
  buildTools?: string[];
  taskRunners?: TaskRunner[];
  /** The commands that a folder's manifests imply. `top` is the project's root. */
  defaultCommands?: (folder: string, top: string) => Partial<Record<CheckKind, (string | false)[]>>;
  /** A test run builds the code, so passing tests imply a passing build. */
  testsCompile?: boolean;
  /** One for each output format of its test runners. */
  summaries?: Summary[];
  /** Matches the errors for a program or a task that does not exist. */
  notFound?: RegExp;
}

export interface Tool {
  /** How its command line starts, without a launcher. */
  commands: (string | RegExp)[];
  /** Absent for a formatter or a syntax check, which says nothing about whether the project works. */
  kind?: CheckKind;
  /** Set if it does not run the main suite. */
  suite?: string;
  /** The flag whose value adds a suite. */
  suiteFlag?: string;
}

/** The patterns see the output without colours and blank lines. */
export interface Summary {
  /** A global pattern for the text that holds the counts. If it has a group, only that is read. */
  totals?: RegExp;
  /** For a runner that prints no counts: the sign that it lists every test, and a test's line with its result. */
  counted?: { sign: RegExp; line: RegExp };
  /** Summary lines that give a result which the counts lack, as when a file did not load. */
  failed?: RegExp;
  passed?: RegExp;
  /** A global pattern. Its first group is the name of a test that failed. */
  failedTest?: RegExp;
  /** The group that matches is the message of the first assertion that failed. */
  assertion?: RegExp;
  /** The arguments selected no test, or were wrong. */
  noTests?: RegExp;
}

export interface TaskRunner {
  programs: string[];
  /** Its task files, in the order in which it looks for them. */
  files: string[];
  /** Set if it reads all of `files`, and not only the first that exists. */
  mergesFiles?: boolean;
  /** Folders in which each script is a task. */
  scriptFolders?: string[];
  /** Gives the tasks that a user can run. May throw on a malformed file. */
  parse?: (text: string, file: string) => TaskDefinition[];
  /** What to type for a task. Absent for a runner that only reuses another's tasks. */
  command?: (task: string, folder: string, top: string) => string;
  /** Set if each argument is another task, as in `make lint test`. */
  takesManyTasks?: boolean;
  /** Set if a name that is no task starts an installed program, as in `yarn jest`. */
  runsPrograms?: boolean;
  /** Matches the tasks that run the main suite under another name. */
  testTasks?: RegExp;
}

export interface TaskDefinition {
  name: string;
  /** The text that defines it, which names the files that it runs. Empty if that is not known. */
  script: string;
}
