#!/usr/bin/env -S npx tsx
/** Saves each agent's task and report, so that they survive compaction, and notes what a compaction's summary says. */
import { defineHook, redact } from 'hookline';
import { compactionOf, saveAgentReport } from 'hookline/handoff';
import { readSteps } from 'hookline/transcript';

/** How much of a task and of a report is kept. */
const MAX_CHARS = 8000;

export default defineHook(import.meta, {
  needs: ['session-start-continuity'],

  // It returns nothing: any answer here goes to the agent, whose next reply would replace its report.
  SubagentStop({ agent_id, agent_type, agent_transcript_path, last_assistant_message }, { session }) {
    if (!session.keepsText) return;
    // The compaction itself ends like an agent, one without a type. Only here is its summary known before SessionStart.
    if (!agent_type && compactionOf(session).read().stage === 'summarising') {
      // The client drops the analysis that the summary starts with.
      const summary = redact(last_assistant_message.replace(/<analysis>[\s\S]*?<\/analysis>/, ''));
      compactionOf(session).update(() => ({ stage: 'summarised', summary }));
    }
    if (!agent_type || !agent_id) return;
    const task = firstPrompt(agent_transcript_path);
    saveAgentReport(session, { id: agent_id, type: agent_type, task, report: last_assistant_message }, MAX_CHARS);
  },
});

function firstPrompt(transcript: string): string {
  for (const { steps } of readSteps(transcript)) for (const step of steps) if (step.kind === 'prompt') return step.text;
  return '';
}
