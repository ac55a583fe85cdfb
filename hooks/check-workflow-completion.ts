#!/usr/bin/env -S npx tsx
/** Keeps the model from stopping until a chain of agents that it began has run in order. */
import {
  AGENT_TOOLS,
  type Answer,
  approve,
  asText,
  defineHook,
  isAgentTool,
  keepGoing,
  type Memo,
  notice,
  oneLine,
  type Session,
  shortHash,
} from 'hookline';
import { agentResultOf } from 'hookline/client';
import { type Fold, foldTranscript, type Step, taskNotifications } from 'hookline/transcript';
import * as z from 'zod/mini';

export default defineHook(import.meta, {
  onlyIn: 'Claude Code',
  tools: AGENT_TOOLS,
  options: {
    /** Agent types in the order that they must run. Those between the first and the last are audits. */
    chains: z._default(z.array(z.array(z.string()).check(z.minLength(2))), [
      ['content-creator', 'content-auditor', 'content-reviewer'],
    ]),
    /** What marks a warning in an audit's report, in any letter case. */
    warnings: z._default(z.array(z.string().check(z.minLength(1))), ['⚠️', '경고', 'WARNING:']),
    /** How often a stage is asked for before it is given up. */
    maxAsks: z._default(z.number(), 3),
  },
  // It is not wired to SubagentStop: a block there goes to the subagent and replaces its report.
  alone: { event: 'Stop', aliases: { SubagentStop: 'Stop' }, badInputCode: 0 },
  timeoutSeconds: 30,

  // The transcript can lag behind a Stop, so these two note what it has to show by then.
  PostToolUse({ tool_name, tool_input, tool_use_id, agent_id }, { session, options }) {
    const isStage =
      isAgentTool(tool_name) && !agent_id && stageOf(options.chains.flat(), tool_input.subagent_type) >= 0;
    if (isStage) awaited(session).update(({ ids }) => ({ inUse: true, ids: [...ids, tool_use_id] }));
  },
  UserPromptSubmit({ prompt }, { session }) {
    const ended = taskNotifications(prompt).map(({ agentId }) => agentId);
    if (ended.length && awaited(session).read().inUse)
      awaited(session).update(({ ids }) => ({ inUse: true, ids: [...ids, ...ended] }));
  },

  async Stop(_event, { session, options }) {
    const fold = chainFold(options.chains, options.warnings);
    const { ids } = awaited(session).read();
    let state = foldTranscript(session, fold);
    for (let tries = 0; tries < 20 && ids.slice(-10).some((id) => !state.seen.includes(id)); tries++) {
      await new Promise((resolve) => setTimeout(resolve, 50));
      state = foldTranscript(session, fold);
    }
    if (ids.length) awaited(session).update(() => ({ inUse: true, ids: [] }));
    const answers = options.chains.flatMap(
      (stages, index) => verdict(stages, state.chains[index] as Chain, session, options.maxAsks) ?? [],
    );
    return answers.length ? answers : approve('No agent of a workflow chain has run.');
  },
});

const awaited = (session: Session): Memo<{ inUse: boolean; ids: string[] }> =>
  session.memo('workflow-awaited', { inUse: false, ids: [] as string[] });

/** A plugin's agent is named `plugin:agent`. */
const stageOf = (stages: string[], type: unknown): number =>
  stages.findIndex((name) => type === name || asText(type).endsWith(`:${name}`));

interface Chain {
  /** How many stages are done for the current piece of work. */
  done: number;
  /** Counts the pieces of work: each run of the first stage starts a new one. */
  piece: number;
  /** How often each stage has passed, which tells a new request for it from a repeated one. */
  passes: number[];
  warning?: string;
  /** The agents at work that were launched in their turn. `id` is the call's, and in the background the agent's. */
  launched: { id: string; inBackground?: boolean; stage: number; piece: number }[];
}

function verdict(stages: string[], chain: Chain, session: Session, maxAsks: number): Answer | Answer[] | undefined {
  const { done, piece, warning } = chain;
  const busy = chain.launched.find((launch) => launch.inBackground && (launch.stage === 0 || launch.piece === piece));
  if (busy) return approve(`Waiting for ${stages[busy.stage]}, which is still running.`);
  if (done === 0) return undefined;
  if (done === stages.length)
    return approve(`All ${done === 3 ? 'three' : done} stages are complete: ${stages.join(' → ')}.`);

  const next = stages[done];
  const asks = countAsk(stages, chain, session, maxAsks);
  if (asks > maxAsks) {
    const reason = `The workflow was given up: ${next} did not pass after ${maxAsks} requests.`;
    const isJustGivenUp = asks === maxAsks + 1;
    return isJustGivenUp ? [approve(reason), notice(reason)] : approve(reason);
  }
  if (warning) return keepGoing(`${next} reported a warning: "${warning}". Fix it, then run the ${next} agent again.`);
  return keepGoing(`${stages[done - 1]} has finished. Now run the ${next} agent on its work.`);
}

/** How often the chain's next stage has been asked for, this time included. */
function countAsk(stages: string[], { done, piece, passes }: Chain, session: Session, maxAsks: number): number {
  const request = `${session.transcriptPath} ${done} ${passes[done]}`;
  const memo = session.memo(`workflow-${shortHash(stages.join())}`, { request: '', asks: 0, piece });
  const before = memo.read();
  const wasGivenUp = before.asks > maxAsks;
  const isNewWork = before.piece !== piece;
  const startsOver = before.request !== request || (wasGivenUp && isNewWork);
  const asks = startsOver ? 1 : before.asks + 1;
  // The stored count ends with the ask that gives up.
  if (asks <= maxAsks + 1) memo.update(() => ({ request, asks, piece }));
  return asks;
}

function chainFold(chains: string[][], markers: string[]): Fold<{ chains: Chain[]; seen: string[] }> {
  return {
    name: `workflow2-${shortHash(JSON.stringify([chains, markers]))}`,
    only: /subagent_type|<task-notification>/,
    start: () => ({
      seen: [],
      chains: chains.map((stages) => ({ done: 0, piece: 0, passes: stages.map(() => 0), launched: [] })),
    }),
    step(state, step) {
      const news = newsIn(step);
      if (news) state.seen = [...state.seen.slice(-50), news.id];
      if (step.inSubagent) return;
      for (const [index, chain] of state.chains.entries()) {
        noteLaunch(chain, step, chains[index] ?? []);
        if (news) noteNews(chain, news, markers);
      }
    },
  };
}

function noteLaunch({ launched, done, piece }: Chain, step: Step, stages: string[]): void {
  if (step.kind !== 'call' || !isAgentTool(step.call.name)) return;
  const stage = stageOf(stages, step.call.input.subagent_type);
  if (stage >= 0 && stage <= done) launched.push({ id: step.call.id, stage, piece });
}

/** An agent's end, with no `report` if it failed. Or, with `agent`, the id under which it goes on in the background. */
type News = { id: string; report?: string; agent?: string };

function newsIn(step: Step): News | undefined {
  if (step.kind === 'notification')
    return { id: step.agentId, report: step.status === 'completed' ? step.report : undefined };
  if (step.kind !== 'result' || !isAgentTool(step.call.name)) return undefined;
  const { id } = step.call;
  const { agentId, report } = agentResultOf(step.details, step.text);
  return report === undefined
    ? { id, agent: agentId || id }
    : { id, report: step.status === 'ok' ? report : undefined };
}

function noteNews(chain: Chain, { id, report, agent }: News, markers: string[]): void {
  const launch = chain.launched.findLast((each) => each.id === id);
  chain.launched = chain.launched.filter((other) => other !== launch).slice(-50);
  if (launch && agent) chain.launched.push({ ...launch, id: agent, inBackground: true });
  if (!launch || report === undefined) return;
  const { stage } = launch;
  if (stage === 0) Object.assign(chain, { done: 1, piece: chain.piece + 1, warning: undefined });
  // The work may have started again since the launch.
  if (launch.piece !== chain.piece || stage === 0 || stage > chain.done) return;

  const isAudit = stage < chain.passes.length - 1 || stage === 1;
  chain.warning = isAudit ? warningIn(report, markers) : undefined;
  chain.done = chain.warning ? stage : Math.max(chain.done, stage + 1);
  if (!chain.warning) chain.passes[stage] = (chain.passes[stage] ?? 0) + 1;
}

const NEGATIONS = [
  /(?:⚠|warnings?:)[\s*]*(?:no|zero|0) (?:\w+ )?warnings?(?: (?:were )?(?:found|detected|to report))?\W*$/gi,
  /\b(?:no|zero|0|without(?: any)?) (?:\w+ )?(?:warnings?\b:?|⚠|경고)/gi,
  /(?:⚠[\s*]*)?(?:⚠|warnings?|경고)[\s:*(]*(?:사항|항목)?[은는이가]?[\s:*-]*(?:없|(?:none(?: found)?|n\/a|0[건개]?)[\s.)*]*$)/gi,
];

/** The lines that warn. One that is only a heading is quoted with the line below it. */
function warningIn(report: string, markers: string[]): string | undefined {
  const bare = (text: string): string => text.replaceAll('\ufe0f', '').toLowerCase();
  const lines = report.split('\n').filter((line) => line.trim());
  const warnings = lines.flatMap((line, index) => {
    const isHeading = /^[^\p{L}\p{N}]*(warnings?|경고)?[^\p{L}\p{N}]*$/iu.test(line);
    const text = oneLine(isHeading ? `${line} ${lines[index + 1] ?? ''}` : line);
    const asserted = NEGATIONS.reduce((rest, negation) => rest.replace(negation, ''), bare(text));
    return markers.some((marker) => bare(line).includes(bare(marker)) && asserted.includes(bare(marker))) ? text : [];
  });
  return warnings.length ? warnings.slice(0, 5).join(' / ') : undefined;
}
