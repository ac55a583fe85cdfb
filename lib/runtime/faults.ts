/** Keeps recent faults for `doctor`, and lets each be shown to the user once per session. */
import { join } from 'node:path';
import { readState, updateState } from '../files/state.ts';
import type { Project } from '../project.ts';
import { redact } from '../redact.ts';
import type { Session } from '../session.ts';
import { showsNotices } from './envelope.ts';

export interface Fault {
  /** What makes two faults the same one: a script and a line, or the message. */
  key: string;
  message: string;
}

export const asFault = (message: string): Fault => ({ key: message, message });

interface Recorded extends Fault {
  at: string;
  /** The latest sessions whose user was shown it. */
  told: string[];
}

const faultsFile = (project: Project): string => join(project.cacheDir, 'faults.json');

export const recentFaults = (project: Project): Recorded[] =>
  readState<{ faults?: Recorded[] }>(faultsFile(project))?.faults ?? [];

/** Records `faults` and gives the messages to show now. A start also shows those that nobody could be told of. */
export function faultsToShow(session: Session, event: string, faults: Fault[]): string[] {
  const show: string[] = [];
  try {
    const overdue = event === 'SessionStart' && recentFaults(session.project).some(({ told }) => !told.length);
    if (!faults.length && !overdue) return [];
    updateState<{ faults: Recorded[] }>(
      faultsFile(session.project),
      (state) => {
        const known = new Map(state?.faults?.map((fault) => [fault.key, fault]));
        const keys = faults.map((fault) => redact(fault.key));
        for (const [index, key] of keys.entries()) {
          const message = redact(faults[index]?.message ?? '');
          known.set(key, { told: [], ...known.get(key), key, message, at: new Date().toISOString() });
        }
        for (const fault of known.values()) {
          const isDue = keys.includes(fault.key) ? !fault.told.includes(session.id) : overdue && !fault.told.length;
          if (!isDue || !showsNotices(event)) continue;
          show.push(fault.message);
          fault.told = [...fault.told, session.id].slice(-50);
        }
        return { faults: [...known.values()].slice(-50) };
      },
      { durable: false },
    );
    return show;
  } catch {
    // With nowhere to note that the user was told, telling them at the start only is the nearest to once.
    return event === 'SessionStart' ? faults.map((fault) => redact(fault.message)) : [];
  }
}
