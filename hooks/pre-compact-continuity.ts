#!/usr/bin/env -S npx tsx
/** Saves a handoff before every compaction, and gives back afterwards what the client's summary leaves out. */
import {
  type Answer,
  abridge,
  commandForModel,
  context,
  defineHook,
  type Memo,
  oneLine,
  printable,
  redact,
  type Session,
  someOf,
  tail,
} from 'hookline';
import { isInteractive } from 'hookline/client';
import type { Handoff } from 'hookline/handoff';
import { type Command, openTasks } from 'hookline/transcript';

/** The usual size of each part. All grow or shrink together to fit the room. */
const CHARS = { goal: 1500, firstRequest: 700, request: 500, plan: 2500, report: 800, output: 500, command: 250 };
const NAME_CHARS = 160;
const ITEMS = { tasks: 20, files: 30, commands: 100, tests: 8, commits: 6, agents: 8 };
/** A text is left out if this share of its pairs of neighbouring words is in the summary, so a paraphrase is not. */
const SAID_SHARE = 0.8;

export default defineHook(import.meta, {
  needs: ['session-start-continuity'],
  timeoutSeconds: 50,

  async PreCompact({ trigger }, { session }) {
    await (await handoffs()).saveHandoff(session, 'compact');
    const mayFollowRewind = trigger === 'manual' && isInteractive();
    compactionOf(session).update(() => ({ stage: 'summarising', summary: undefined, mayFollowRewind }));
  },

  // The compaction ends like an agent, one without a type. Only here is its summary known before SessionStart.
  SubagentStop({ agent_type, last_assistant_message }, { session }) {
    if (agent_type || !session.keepsText || compactionOf(session).read().stage !== 'summarising') return;
    // The client drops the analysis that the summary starts with.
    const summary = redact(last_assistant_message.replace(/<analysis>[\s\S]*?<\/analysis>/, ''));
    compactionOf(session).update(() => ({ stage: 'summarised', summary }));
  },

  SessionStart: ({ source, cwd }, { session }) => (source === 'compact' ? handBack(session, cwd) : undefined),

  // A rewind just before /compact reaches the transcript only afterwards, so a handoff in doubt is held until now.
  async UserPromptSubmit({ cwd }, { session }) {
    if (compactionOf(session).read().stage !== 'held') return;
    await (await handoffs()).saveHandoff(session, 'compact');
    return handBack(session, cwd);
  },
});

/** Most prompts are spared the loading of this. */
const handoffs = () => import('hookline/handoff');

interface Compaction {
  /** From PreCompact until the handoff has been given back. */
  stage?: 'summarising' | 'summarised' | 'held';
  /** Whether the user may have rewound just before it, which the transcript shows only once it is over. */
  mayFollowRewind?: boolean;
  summary?: string;
}

const compactionOf = (session: Session): Memo<Compaction> => session.memo<Compaction>('compaction', {});

/** The session's handoff, less what the summary says. It is held while the last request may be one that was undone. */
async function handBack(session: Session, cwd: string): Promise<Answer | undefined> {
  const { readHandoff, withoutDeniedOutput } = await handoffs();
  const { stage, mayFollowRewind, summary = '' } = compactionOf(session).read();
  const handoff = readHandoff(session.project, session.id);
  const rest = handoff && withoutSummarised(handoff, summary);
  const isLastUnsaid = rest?.requests.length && rest.requests.at(-1) === handoff?.requests.at(-1);
  const isHeld = stage === 'summarised' && mayFollowRewind && isLastUnsaid;
  if (stage)
    compactionOf(session).update(() => (isHeld ? { stage: 'held' } : { stage: undefined, summary: undefined }));
  if (!rest || isHeld) return undefined;

  rest.commands = await withoutDeniedOutput(rest.commands, session.project);
  const show = commandForModel(session, cwd || session.project.root, `handoff show ${session.id}`);
  const source = `Recorded from its transcript${summary && ', less what the summary says'}`;
  const lead = `# This session before the compaction\n${source}. In full: ${show}\n\n`;
  return context((room) => (lead + describeHandoff(rest, room - lead.length, handoff)).trimEnd());
}

function withoutSummarised(handoff: Handoff, summary: string): Handoff {
  const words = wordsOf(summary);
  const known = new Set([...words, ...pairsOf(words)]);
  const isNew = (text = ''): boolean => {
    const own = wordsOf(text);
    const parts = own.length > 1 ? pairsOf(own) : own;
    return parts.length === 0 || parts.filter((part) => known.has(part)).length < parts.length * SAID_SHARE;
  };
  const ifNew = (text = ''): string => (isNew(text) ? text : '');
  // Names differ in a word or two, so they count only whole.
  const spaced = ` ${words.join(' ')} `;
  const isNamed = (name: string): boolean => spaced.includes(` ${wordsOf(name).join(' ')} `);
  // That a summary names a command does not say that it failed.
  const isTold = ({ command, ok, failing = [] }: Command): boolean =>
    ok ? isNamed(command) : failing.length > 0 && failing.every(isNamed);

  return {
    ...handoff,
    goal: ifNew(handoff.goal),
    current: ifNew(handoff.current ?? handoff.goal),
    requests: handoff.requests.filter(isNew),
    next: ifNew(handoff.next),
    plan: ifNew(handoff.plan),
    tasks: handoff.tasks.filter(({ subject }) => !isNamed(subject)),
    files: handoff.files.filter(({ path }) => !isNamed(path)),
    commands: handoff.commands.filter((command) => !isTold(command)),
    commits: handoff.commits.filter((commit) => !isNamed(commit.replace(/^([0-9a-f]{7,}) .*/, '$1'))),
    agents: handoff.agents.filter(({ report }) => isNew(report)),
  };
}

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
const pairsOf = (words: string[]): string[] => words.slice(1).map((word, index) => `${words[index]} ${word}`);

/**
 * A handoff as Markdown of at most about `room` characters. Every part shrinks, so that none is lost whole.
 * If `handoff` is only a part of `whole`, the title of each list that lacks items says so.
 */
export function describeHandoff(handoff: Handoff, room = Number.POSITIVE_INFINITY, whole = handoff): string {
  let scale = Number.isFinite(room) ? 1.5 : 100;
  let text = describe(handoff, scale, whole);
  while (text.length > room && scale > 0.03) {
    scale *= 0.8;
    text = describe(handoff, scale, whole);
  }
  return text;
}

function describe(handoff: Handoff, scale: number, whole: Handoff): string {
  const { goal, current = goal, requests, next, plan, tasks, files, commands, commits, agents } = handoff;
  const size = (full: number): number => Math.ceil(full * scale);
  const short = (text: string, full: number): string => abridge(oneLine(text), Math.max(40, size(full)));
  const section = (title: string, lines: string[], full = lines.length): string => {
    const omitted = lines.length - Math.max(3, size(full));
    const shown = omitted > 0 ? [...lines.slice(0, -omitted), `- and ${omitted} more`] : lines;
    return lines.length ? `## ${title}\n${shown.join('\n')}` : '';
  };
  const ran = ({ command, ok, output = '', failing = [], assertion, isInDoubt }: Command): string => {
    const names = failing.map((name) => short(name, NAME_CHARS));
    const ending =
      !assertion && names.length === 0 && tail(oneLine(output.replace(/([-=_*~^])\1{3,}/g, '')), size(CHARS.output));
    return [
      `- ${ok ? 'passed' : 'failed'}: \`${short(command, CHARS.command)}\``,
      isInDoubt && '  It was run again, with an unknown result.',
      names.length > 0 && `  failing tests: ${someOf(names, Math.max(3, size(ITEMS.tests)))}`,
      assertion && `  first assertion: ${short(assertion, CHARS.output)}`,
      ending && `  ended with: ${ending}`,
    ]
      .filter(Boolean)
      .join('\n');
  };
  const titleOf = (list: 'tasks' | 'files' | 'commands' | 'commits' | 'agents', title: string): string =>
    handoff[list].length < whole[list].length ? `Other ${title.toLowerCase()}` : title;
  const paths = files.map(({ path }) => oneLine(path)).reverse();
  const others = requests.filter((request) => request !== current);
  const inFull = (text: string, full: number): string[] =>
    text ? [abridge(printable(text), Math.max(200, size(full)))] : [];

  return [
    section("Current goal, in the user's words", inFull(current, CHARS.goal)),
    section("What comes next, in the model's own words (not the user's)", next ? [short(next, CHARS.request)] : []),
    section(
      'Latest other requests, newest first',
      others.map((request) => `- ${short(request, CHARS.request)}`).reverse(),
    ),
    section(
      handoff.continues ? 'Request of the earlier work that this may continue' : 'First request',
      goal === current ? [] : inFull(goal, CHARS.firstRequest),
    ),
    section('Approved plan', plan ? [abridge(printable(plan), size(CHARS.plan))] : []),
    section(
      titleOf('tasks', 'Open tasks'),
      openTasks(tasks).map((task) => `- [${task.status}] ${short(task.subject, NAME_CHARS)}`),
      ITEMS.tasks,
    ),
    section(
      titleOf('files', 'Files changed, newest first'),
      paths.length ? [someOf(paths, Math.max(3, size(ITEMS.files)))] : [],
    ),
    section(
      titleOf('commands', 'Commands already run, oldest first (history, not steps to repeat)'),
      commands.map(ran),
      ITEMS.commands,
    ),
    section(
      titleOf('commits', 'Commits already made'),
      commits.map((commit) => `- ${short(commit, NAME_CHARS)}`).reverse(),
      ITEMS.commits,
    ),
    section(
      titleOf('agents', "Agents' reports, newest first"),
      agents
        .map(
          ({ type, task, report }) =>
            `- ${type || 'agent'} (${short(task, NAME_CHARS)}): ${short(report ?? 'no report yet', CHARS.report)}`,
        )
        .reverse(),
      ITEMS.agents,
    ),
  ]
    .filter(Boolean)
    .join('\n\n');
}
