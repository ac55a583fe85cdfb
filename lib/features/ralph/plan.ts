/** The plan that the user approved last, until a run starts on it or `/ralph stop` drops it. */
import { redact } from '../../redact.ts';
import type { Memo, Session } from '../../session.ts';

export const pendingPlan = (session: Session): Memo<{ text: string; approved_at: string }> =>
  session.memo('plan', { text: '', approved_at: '' }, { kept: true });

export function notePlan(session: Session, text: string): void {
  if (!text || !session.keepsText) return;
  pendingPlan(session).update(() => ({ text: redact(text), approved_at: new Date().toISOString() }));
}

/** True if there was one. */
export function dropPlan(session: Session): boolean {
  if (!pendingPlan(session).read().text) return false;
  pendingPlan(session).update(() => ({ text: '', approved_at: '' }));
  return true;
}
