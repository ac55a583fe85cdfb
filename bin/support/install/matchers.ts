/** Keeps each entry's matcher in step with the tools that its scripts declare. */
import { editText } from '../../../lib/files/text-file.ts';
import { matcherFor } from '../../../lib/runtime/handlers.ts';
import type { Hook } from '../../../lib/runtime/hook.ts';
import { type Entry, readEntries } from '../../../lib/runtime/wiring.ts';
import { loadScript } from './scripts.ts';
import { withMatcher } from './settings.ts';
import { readReceipt, type Target, writeReceipt } from './target.ts';

/** True if the settings changed. A matcher that the user wrote, or that another tool's hook shares, stays. */
export async function adjustMatchers(target: Target): Promise<boolean> {
  const receipt = readReceipt(target);
  const entries = readEntries(target.settingsFile);
  const matchers: Record<string, string> = {};
  let isChanged = false;
  for (const entry of entries) {
    const isOurs = entry.matcher === '' || entry.matcher === receipt?.matchers?.[entry.event];
    const isOnlyOne = entries.every((other) => other === entry || other.event !== entry.event);
    if (!isOurs || !isOnlyOne || entry.sharesGroup) continue;
    const matcher = await wantedBy(entry, target);
    if (matcher) matchers[entry.event] = matcher;
    if (matcher === entry.matcher) continue;
    editText(target.settingsFile, (text) => withMatcher(text, entry, matcher));
    isChanged = true;
  }
  if (receipt) writeReceipt(target, { ...receipt, matchers });
  return isChanged;
}

async function wantedBy({ event, names }: Entry, { dir }: Target): Promise<string> {
  const hooks: Hook[] = [];
  try {
    for (const name of names) hooks.push(await loadScript(dir, name));
  } catch {
    // Once it is mended, the script that does not load may want any tool.
    return '';
  }
  return matcherFor(hooks, event);
}
