/** Wires a project's install for Codex too. The scripts, their order and their options stay in `.claude`. */
import { codexEntries, codexHooksFile } from '../../../lib/clients/codex/settings.ts';
import { putJson } from '../../../lib/files/json-edit.ts';
import { editText } from '../../../lib/files/text-file.ts';
import { ourEntries } from '../../../lib/runtime/wiring.ts';
import { shownPath } from '../cli/print.ts';
import { usersFile } from './files.ts';
import { loadScripts } from './scripts.ts';
import { stateBefore } from './settings.ts';
import { requireReceipt, type Target, writeReceipt } from './target.ts';

/** Gives the lines to print. Our entries go last, since Codex also ties its trust in the user's own to their place. */
export async function wireCodex(target: Target): Promise<string[]> {
  const file = usersFile(target, codexHooksFile(target.root));
  const receipt = requireReceipt(target);
  writeReceipt(target, { ...receipt, beforeCodex: receipt.beforeCodex ?? stateBefore(file) });
  editText(file, (source) => {
    const wired = ourEntries(source, file).map(({ event }) => event);
    const missing = codexEntries(target.root, target.dir).filter(([event]) => !wired.includes(event));
    return missing.reduce((text, [event, entry]) => putJson(text, ['hooks', event, -1], { hooks: [entry] }), source);
  });
  const left = (await loadScripts(target)).flatMap(({ name, hook }) => (hook?.onlyIn === 'Claude Code' ? name : []));
  return [
    `Wired Codex in ${shownPath(file)}. Commit it too.`,
    ...(left.length ? [`These do not run in Codex: ${left.join(', ')}`] : []),
  ];
}
