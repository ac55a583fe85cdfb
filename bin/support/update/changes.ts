/**
 * What `update` cannot learn by comparing two releases. It finds by itself the files and exports that moved, the
 * exports that are gone, and the functions whose parameter or result types changed.
 */

export interface Changes {
  /** The new name of each export that does the same under another. */
  renamed?: Record<string, string>;
  /** Exports that no longer do what they did, although their signature is the same. */
  changed?: string[];
  /** The same, for exports that have changed only for code that fits a pattern. */
  changedFor?: Record<string, RegExp>;
  /** By hook, what a user misses who keeps the earlier script. */
  fixes?: Record<string, string>;
}

/** Oldest first. An install records how many of these it has, so add an entry at the end and never take one out. */
export const CHANGES: Changes[] = [
  {
    renamed: { otherSessions: 'closeDeadSessions' },
    changed: [
      // It has more required fields.
      'SimpleCommand',
      // A run can hold a task for review, which the earlier `launch` and `settle` do not take.
      'Run',
      'Task',
      'activeRun',
      'asTask',
      'changeRun',
      'createRun',
      'end',
      'newRun',
      'openRuns',
      'ownRun',
      'readyTasks',
      'takeOver',
      'taskOf',
      // There are more checkers, and these tell which files they read, which the earlier script takes for a tsconfig's.
      'Job',
      'checkGo',
      'checkMypy',
      'checkPyright',
      'checkRuff',
      // These refuse a path outside Hookline's own folders.
      'appendRecords',
      'appendWhileLocked',
      'clearDeadLock',
      'ensureFolder',
      'inTurn',
      'readState',
      'updateState',
      'withIndex',
      'withLock',
    ],
    changedFor: { once: /\.forget\b|\bforget\s*[,}]/, Once: /\.forget\b|\bforget\s*[,}]/ },
    fixes: {
      'capture-session-event': 'A Bash parser finds the file contents that are kept out of the log.',
      'check-workflow-completion': 'The client does not show its continuation as a problem.',
      'memory-awareness':
        'Pasted text and common words recall nothing, and words that are frequent in the project count for little.',
      'periodic-extract': '/remember says when a note was not saved, and when a secret in it was masked.',
      'post-edit-diagnostics':
        'Edits in worktrees and by the shell are checked, in the virtual environment, and with vue-tsc or svelte-check. A user-wide install runs no checker that came with a clone.',
      'pre-compact-continuity':
        "A handoff leaves out what the client's summary says, and a request that was rewound just before /compact.",
      'ralph-loop':
        'It takes --commit, and scheduled prompts do not pause a run. A check may hold a secret, which is not stored.',
      'ralph-monitor': 'Snapshots tell what a worker changed, and workers in worktrees and teammates are tracked.',
      'ralph-task-monitor':
        'A task is verified only on evidence, and one whose tests were weakened is held for review. Without ours, --commit makes no commits and work in worktrees is not brought in.',
      'ralph-watchdog': 'Workers in worktrees and teammates are known from their launch.',
      'roadmap-auto-update':
        'A plan reaches ROADMAP.md without masks in it, and the tasks of a session outlast the cache.',
      'session-end-cleanup':
        'Cleanup follows no link out of the project, and prunes old bundles and checker caches. It removes what a forgotten session saves later.',
      'session-outcome':
        "The project's own tasks and Ralph's verdicts count, and a killed session's outcome is logged in this project, also after it has moved.",
      'session-register': 'The end of a killed session is logged in this project, also after the project has moved.',
      'session-start-continuity':
        'A feature branch gets its last two sessions, you are told of unfinished work, and a handoff leaves out what the summary says. A ledger is not read through a committed link that leads out of the repository.',
      'skill-activation-prompt': 'Pasted text gets no hint, nor does a skill whose paths have not matched.',
      'smart-search-router': 'It adds to the real result of a search, and no longer refuses it.',
      'smarter-everyday':
        "A teammate's standing note is still told after its files have changed, and subagents get the notes.",
      'subagent-stop-continuity': "It notes the client's summary, so that a handoff does not repeat it.",
      'tldr-read-enforcer':
        'An outline is an ordinary result and no denial, is given from 20,000 bytes, and has the bodies that the agent is after.',
      'tree-invalidate': 'A Bash parser tells which commands reshape the project, so fewer of them rebuild the map.',
    },
  },
];

/** By hook, what the user must know when an update first brings it. `command` writes out a `hookline` command. */
export const NEWS: Record<string, (command: (args: string) => string) => string[]> = {
  'session-archive': (command) => [
    "New: session-archive keeps each session's redacted conversation (prompts, replies, plans, agents' reports, commands, changed files and commits) in .claude/state/hookline/history/. It stays after Claude Code deletes the transcript, until retentionDays if you set that.",
    `  To search it: ${command('history WORDS')}`,
    `  To add earlier sessions: ${command('import')}`,
    `  To erase a session: ${command('forget --session ID')}`,
    `  To keep none: ${command('disable session-archive')}`,
  ],
};

/** All that has changed for an install that has the first `count` entries. */
export function changesSince(count = 0): Required<Omit<Changes, 'fixes'>> {
  const entries = CHANGES.slice(count);
  return {
    renamed: Object.assign(Object.create(null), ...entries.map(({ renamed }) => renamed)),
    changed: entries.flatMap(({ changed = [] }) => changed),
    changedFor: Object.assign(Object.create(null), ...entries.map(({ changedFor }) => changedFor)),
  };
}

export function fixesSince(count: number, path: string): string[] {
  const name = /^hooks\/(.+)\.ts$/.exec(path)?.[1] ?? '';
  return CHANGES.slice(count).flatMap(({ fixes }) => fixes?.[name] ?? []);
}
