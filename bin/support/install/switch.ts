/** Switches a hook on or off, and wires it. */
import { dirname } from 'node:path';
import { putJson } from '../../../lib/files/json-edit.ts';
import { parseJsonc } from '../../../lib/files/jsonc.ts';
import { editText } from '../../../lib/files/text-file.ts';
import { trackedPaths, withinRepository } from '../../../lib/files/tracked.ts';
import { openProject } from '../../../lib/project.ts';
import { EVERY_HOOK, LOCAL_OPTIONS_FILE, optionsFileOf, switchIn } from '../../../lib/runtime/options.ts';
import { asFields } from '../../../lib/values.ts';
import { shownPath } from '../cli/print.ts';
import { buildBundles } from './bundles.ts';
import { excludeLocalOptions } from './exclude.ts';
import { rewire } from './rewire.ts';
import { configOf, loadScripts } from './scripts.ts';
import { findSlips } from './slips.ts';
import { requireReceipt, type Target, targetIn } from './target.ts';

/** Whose options a command changes. By default they are the project's. */
export type Whose = { user?: boolean; local?: boolean };

/** Sets a hook's `enabled` option. Gives a line that says so, and a warning if another switch overrides it. */
export function setEnabled(target: Target, name: string, enabled: boolean, whose: Whose): string[] {
  const file = optionsFileFor(target, whose);
  editText(file, (text) =>
    asFields(parseJsonc(text, file)[name]).enabled === enabled ? text : putJson(text, [name, 'enabled'], enabled),
  );
  const said = `${enabled ? 'Enabled' : 'Disabled'} ${name} in ${shownPath(file)}`;
  const config = configOf(target);
  const decisive = switchIn(config, name);
  if (!decisive || decisive.isOn === enabled) return [said];
  const ofAll = switchIn(config, EVERY_HOOK)?.isOn === false ? `, where "${EVERY_HOOK}" is disabled` : '';
  return [said, `Warning: it stays ${enabled ? 'off' : 'on'} here, because of ${shownPath(decisive.file)}${ofAll}`];
}

function optionsFileFor({ scope, root }: Target, { user, local }: Whose): string {
  if (user && scope !== 'user') throw new Error('This project has its own install, which reads no user-wide options.');
  if (user) return targetIn(root, 'user').optionsFile;
  if (!local) return withinRepository(root, targetIn(root, 'project').optionsFile);

  const file = optionsFileOf(openProject(root), LOCAL_OPTIONS_FILE);
  const checkout = dirname(dirname(file));
  if (trackedPaths(checkout, [file])?.length) {
    throw new Error(`git tracks ${shownPath(file)}, so it is not yours alone. Take it out with git rm --cached.`);
  }
  excludeLocalOptions(checkout);
  return withinRepository(checkout, file);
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
