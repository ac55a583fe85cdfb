/** Switches a hook on or off, and wires it. */
import { putJson } from '../../../lib/files/json-edit.ts';
import { parseJsonc } from '../../../lib/files/jsonc.ts';
import { editText } from '../../../lib/files/text-file.ts';
import { withinRepository } from '../../../lib/files/tracked.ts';
import { asFields } from '../../../lib/values.ts';
import { shownPath } from '../cli/print.ts';
import { buildBundles } from './bundles.ts';
import { rewire } from './rewire.ts';
import { loadScripts } from './scripts.ts';
import { findSlips } from './slips.ts';
import { requireReceipt, type Target, targetIn } from './target.ts';

/** Sets a hook's `enabled` option, in the project or for the user, and gives the file. */
export function setEnabled({ scope, root }: Target, name: string, enabled: boolean, user = false): string {
  if (user && scope !== 'user') throw new Error('This project has its own install, which reads no user-wide options.');
  const file = user
    ? targetIn(root, 'user').optionsFile
    : withinRepository(root, targetIn(root, 'project').optionsFile);
  editText(file, (text) =>
    asFields(parseJsonc(text, file)[name]).enabled === enabled ? text : putJson(text, [name, 'enabled'], enabled),
  );
  return shownPath(file);
}

/** Wires a script to every event that it handles, and gives the events that were missing. */
export async function wireScript(target: Target, name: string): Promise<string[]> {
  const { wired, failure } = (await loadScripts(target)).find((script) => script.name === name) ?? {};
  if (!wired) throw new Error(failure);
  for (const { level, message } of await findSlips(name, wired)) {
    if (level === 'error') throw new Error(message);
    console.error(`Warning: ${message}`);
  }

  const receipt = requireReceipt(target);
  const stillUnwired = receipt.unwired?.filter((each) => each !== name);
  receipt.unwired = stillUnwired?.length ? stillUnwired : undefined;
  const { added, isChanged } = await rewire(target, receipt, { add: name });
  if (isChanged) await buildBundles(target);
  return Object.keys(added).filter((event) => added[event]?.includes(name));
}
