/** One line of `doctor`'s report. Only an error makes it exit 1. */
export interface Finding {
  level: 'ok' | 'note' | 'warning' | 'error';
  message: string;
}

export const ok = (message: string): Finding => ({ level: 'ok', message });
export const note = (message: string): Finding => ({ level: 'note', message });
export const warning = (message: string): Finding => ({ level: 'warning', message });
export const problem = (message: string): Finding => ({ level: 'error', message });
