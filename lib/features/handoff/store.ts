/** A handoff is the saved state of one session's work. Each session has one, which every save replaces. */

import { statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { clientPid } from '../../clients/index.ts';
import type { Format } from '../../files/format.ts';
import { appendRecords, readOwnRecords } from '../../files/records.ts';
import { readState, stateIds, updateState } from '../../files/state.ts';
import type { Project } from '../../project.ts';
import { redactDeep } from '../../redact.ts';
import { headOf, type Memo, type Session } from '../../session.ts';
import { isSafeName } from '../../text.ts';
import { type AgentRun, type Facts, namesGoal, subjectCount } from '../transcript/index.ts';
import { workOf } from './work.ts';

export interface Handoff extends Omit<Facts, 'usage' | 'lessons' | 'shellTimes'> {
  session_id: string;
  /** When the session was last at work, which for a killed one is long before the save. */
  active_at: string;
  /** `compact`, or the reason that the session ended. */
  trigger: string;
  client_pid?: number;
  branch: string | null;
  commit: string | null;
  /** Not to be offered to a new session. */
  dismissed?: boolean;
}

export const HANDOFF_FORMAT: Format = {
  name: 'handoff',
  version: 1,
  schema() {
    const list = z.array(z.unknown());
    return z.object({ requests: list, tasks: list, files: list, commands: list, agents: list });
  },
};

export const AGENT_REPORT_FORMAT: Format = {
  name: 'agent report',
  version: 1,
  schema: () => z.object({ id: z.string() }),
};

const handoffDir = (project: Project): string => join(project.stateDir, 'handoffs');
export const handoffFile = (project: Project, id: string): string => join(handoffDir(project), `${id}.json`);
export const reportsFile = (project: Project, id: string): string => join(handoffDir(project), `${id}.agents.jsonl`);

/** Saves nothing for a session in which nothing happened. For a killed one, `known` replaces what git and the clock say now. */
export async function saveHandoff(session: Session, trigger: string, known: Partial<Handoff> = {}): Promise<void> {
  const { usage, lessons, shellTimes, ...facts } = await workOf(session);
  const agents = withSavedReports(session.project, session.id, facts.agents);
  if (!facts.goal && !facts.files.length && !facts.commands.length && !agents.length) return;

  const head = await headOf(session);
  const continues = facts.continues ?? workTakenUp(session, facts);
  updateState<Handoff>(handoffFile(session.project, session.id), HANDOFF_FORMAT, (before) => {
    const goal = facts.goal || (before?.goal ?? '');
    const saved = { ...facts, goal, current: facts.current || goal, agents, continues: continues ?? before?.continues };
    // Resuming a session only to leave it again is no new work.
    const isSame =
      before &&
      Object.entries(saved).every(
        ([key, value]) => !(key in before) || JSON.stringify(value) === JSON.stringify(before[key as keyof Handoff]),
      );
    return {
      session_id: session.id,
      active_at: new Date().toISOString(),
      trigger,
      client_pid: clientPid(),
      branch: head?.branch ?? null,
      commit: head?.commit ?? null,
      ...saved,
      dismissed: false,
      ...known,
      ...(isSame && before.dismissed && { dismissed: true, active_at: before.active_at }),
    };
  });
}

interface Compaction {
  /** From PreCompact until the handoff has been given back. */
  stage?: 'summarising' | 'summarised' | 'held';
  /** Whether the user may have rewound just before it, which the transcript shows only once it is over. */
  mayFollowRewind?: boolean;
  summary?: string;
}

export const compactionOf = (session: Session): Memo<Compaction> => session.memo<Compaction>('compaction', {});

const offerTo = (session: Session): Memo<{ id: string }> => session.memo('offered', { id: '' });

/** Notes that the session was told of another's work. If it takes that up, it inherits the goal. */
export const markOffered = (session: Session, id: string): void => offerTo(session).update(() => ({ id }));

/** A session takes up the work on offer if it edits one of its files, or sets to work with no subject of its own. */
function workTakenUp(session: Session, { current = '', files, commands }: Omit<Facts, 'lessons'>): string | undefined {
  const { id } = offerTo(session).read();
  const offered = id ? readHandoff(session.project, id) : undefined;
  if (!offered) return undefined;
  const sharesFile = files.some(({ path }) => offered.files.some((file) => file.path === path));
  const hasWorked = files.length > 0 || commands.some(({ check }) => check);
  return sharesFile || (hasWorked && subjectCount(current) === 0) ? id : undefined;
}

/**
 * Includes the reports of agents that have ended since the save, and an inherited goal. That is read from the earlier
 * handoff each time, so that forgetting a session leaves no copy of its words. `later` are the sessions that continue it.
 */
export function readHandoff(project: Project, id: string, later: string[] = []): Handoff | undefined {
  const stored = readState<Handoff>(handoffFile(project, id), HANDOFF_FORMAT);
  if (!stored) return undefined;
  const handoff = { ...stored, session_id: id, agents: withSavedReports(project, id, stored.agents) };
  const { continues, goal, current = goal, requests, plan } = handoff;
  const earlier =
    isSafeName(continues) && !later.includes(continues) && readHandoff(project, continues, [...later, id]);
  if (!earlier) return handoff;
  const inherited = { ...handoff, goal: earlier.goal, requests: [goal, ...requests].filter(Boolean) };
  if (plan || namesGoal(current)) return inherited;
  return { ...inherited, current: earlier.current ?? earlier.goal, plan: earlier.plan };
}

/** Up to `count` of the handoffs saved since `oldest`, the most recently active first. */
export function latestHandoffs(
  project: Project,
  count: number,
  oldest = 0,
  isWanted = (_: Handoff): boolean => true,
): Handoff[] {
  const savedAt = (id: string): number => statSync(handoffFile(project, id), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const saves = handoffIds(project).map((id) => ({ id, time: savedAt(id) }));
  const found: Handoff[] = [];
  for (const { id, time } of saves.sort((a, b) => b.time - a.time)) {
    if (time < oldest || found.length >= count) break;
    const handoff = readHandoff(project, id);
    if (handoff && Date.parse(handoff.active_at) >= oldest && isWanted(handoff)) found.push(handoff);
  }
  return found.sort((a, b) => Date.parse(b.active_at) - Date.parse(a.active_at));
}

export const handoffIds = (project: Project): string[] => stateIds(handoffDir(project));

export function saveAgentReport(session: Session, agent: AgentRun, maxChars: number): void {
  const record = { v: AGENT_REPORT_FORMAT.version, at: new Date().toISOString(), ...redactDeep(agent, maxChars) };
  appendRecords(reportsFile(session.project, session.id), [record]);
}

function withSavedReports(project: Project, sessionId: string, known: AgentRun[]): AgentRun[] {
  const agents = new Map(known.map((agent) => [agent.id, agent]));
  for (const record of readOwnRecords(reportsFile(project, sessionId), AGENT_REPORT_FORMAT)) {
    const { id, type, task, report } = record as unknown as AgentRun;
    const launched = agents.get(id);
    agents.delete(id);
    agents.set(id, { id, type, task: launched?.task || task, report: report || launched?.report });
  }
  return [...agents.values()].slice(-20);
}
