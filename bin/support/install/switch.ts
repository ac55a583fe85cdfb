import { join } from 'node:path';
import { putJson } from '../../../lib/files/json-edit.ts';
import { parseJsonc } from '../../../lib/files/jsonc.ts';
import { editText } from '../../../lib/files/text-file.ts';
import { withinRepository } from '../../../lib/files/tracked.ts';
import { unknownHandlers } from '../../../lib/runtime/handlers.ts';
import { OPTIONS_FILE } from '../../../lib/runtime/options.ts';
import { asFields } from '../../../lib/values.ts';
import { buildBundles } from './bundles.ts';
import { requireOwnInstall } from './files.ts';
import { rewire } from './rewire.ts';
import { loadWired } from './scripts.ts';
import { requireReceipt, type Target } from './target.ts';
import { miscasedTools } from './tool-names.ts';

/** Sets a hook's `enabled` option, in the project or for the user, and gives the file. */
export function setEnabled(target: Target, root: string, name: string, enabled: boolean, user = false): string {
  if (user && target.scope !== 'user')
    throw new Error('This project has its own install, which reads no user-wide options.');
  const file = user ? target.optionsFile : withinRepository(root, join(root, '.claude', OPTIONS_FILE));
  editText(file, (text) =>
    asFields(parseJsonc(text, file)[name]).enabled === enabled ? text : putJson(text, [name, 'enabled'], enabled),
  );
  return file;
}

/** Wires a script to every event that it handles, and gives the events that were missing. */
export async function wireScript(target: Target, name: string): Promise<string[]> {
  requireOwnInstall(target);
  const hook = await loadWired(target, name);
  const slip = (await unknownHandlers(hook)).find(({ isMisspelt }) => isMisspelt);
  if (slip) throw new Error(`${name}: ${slip.message}`);
  for (const warning of miscasedTools(name, hook)) console.error(`Warning: ${warning}`);

  const receipt = requireReceipt(target);
  const stillUnwired = receipt.unwired?.filter((each) => each !== name);
  receipt.unwired = stillUnwired?.length ? stillUnwired : undefined;
  const { added, isChanged } = await rewire(target, receipt, { add: name });
  if (isChanged) await buildBundles(target);
  return Object.keys(added).filter((event) => added[event]?.includes(name));
}
