/** The plan that the user approved last, until a run starts on it or `/ralph stop` drops it. */

import { isCopyOf, isMasked, redact } from '../../redact.ts';
import type { Memo, Session } from '../../session.ts';
import { asText } from '../../values.ts';
import { planInPrompt } from '../plans/index.ts';
import { lastInTranscript, type Step } from '../transcript/index.ts';

export interface PendingPlan {
  text: string;
  approved_at: string;
}

export const pendingPlan = (session: Session): Memo<PendingPlan> =>
  session.memo('plan', { text: '', approved_at: '' }, { kept: true });

export function notePlan(session: Session, text: string): void {
  if (text) pendingPlan(session).update(() => ({ text: redact(text), approved_at: new Date().toISOString() }));
}

/** The plan in the words that the user approved. Nothing if our copy is masked and the transcript lacks them. */
export function originalPlan(session: Session, { text }: PendingPlan): string | undefined {
  if (!isMasked(text)) return text;
  return lastInTranscript(session.transcriptPath, /ExitPlanMode|Implement the following plan/, (step) => {
    const plan = planIn(step);
    return plan && isCopyOf(text.trim(), plan.trim()) ? plan : undefined;
  });
}

function planIn(step: Step): string {
  if (step.kind === 'prompt') return planInPrompt(step.text);
  return step.kind === 'result' ? asText(step.details.plan ?? step.call.input.plan) : '';
}

/** True if there was one. */
export function dropPlan(session: Session): boolean {
  if (!pendingPlan(session).read().text) return false;
  pendingPlan(session).update(() => ({ text: '', approved_at: '' }));
  return true;
}
