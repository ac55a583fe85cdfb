/** After a compaction the model has the client's summary, and needs only the rest of the handoff. */
import type { Project } from '../../project.ts';
import { redact } from '../../redact.ts';
import { type Answer, context } from '../../runtime/answers.ts';
import { commandForModel } from '../../runtime/path.ts';
import type { Memo, Session } from '../../session.ts';
import type { Command } from '../transcript/index.ts';
import { describeHandoff } from './describe.ts';
import { type Handoff, readHandoff } from './store.ts';

export interface Compaction {
  /** From PreCompact until the handoff has been given back. */
  stage?: 'summarising' | 'summarised' | 'held';
  /** Whether the user may have rewound just before it, which the transcript shows only once it is over. */
  mayFollowRewind?: boolean;
  summary?: string;
}

const compactionOf = (session: Session): Memo<Compaction> => session.memo<Compaction>('compaction', {});

/** The client drops the analysis that the summary starts with. */
export function saveSummary(session: Session, reply: string): void {
  if (compactionOf(session).read().stage !== 'summarising') return;
  const summary = redact(reply.replace(/<analysis>[\s\S]*?<\/analysis>/, ''));
  compactionOf(session).update((compaction) => ({ ...compaction, stage: 'summarised', summary }));
}

/** The session's handoff, less what the summary says. It is held while the last request may be one that was undone. */
export async function handBack(session: Session, cwd: string): Promise<Answer | undefined> {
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

/** A rule may have been added since a command ran. */
export async function withoutDeniedOutput(commands: Command[], project: Project): Promise<Command[]> {
  if (!commands.some(({ output, assertion }) => output || assertion)) return commands;
  const { openGate, ruleAgainstOutput } = await import('../permissions/index.ts');
  const denies = await openGate(project);
  return commands.map(({ output = '', assertion = '', ...run }) =>
    ruleAgainstOutput(denies, `${run.command}\n${output}\n${assertion}`, project.root)
      ? run
      : { ...run, output, assertion },
  );
}

/** A text is said if this share of its pairs of neighbouring words is in the summary, so a paraphrase is not. */
const SAID_SHARE = 0.8;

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
