import { Command } from 'commander';
import { openProject, type Project } from '../lib/project.ts';
import { isPlugin } from '../lib/runtime/user-wide.ts';
import { plural } from '../lib/text.ts';
import { print, printJson } from './support/cli/print.ts';
import { checkData } from './support/doctor/data.ts';
import { type Finding, note } from './support/doctor/finding.ts';
import { checkGuest } from './support/doctor/guest.ts';
import { checkInstall } from './support/doctor/install.ts';
import { checkPlugin, pointerToPlugin, runsAsPlugin } from './support/doctor/plugin.ts';
import { checkPrograms } from './support/doctor/programs.ts';
import { activeInstall, findRoot } from './support/install/target.ts';

export default new Command('doctor')
  .description('check the install and the data, and name what is wrong')
  .option('--json', 'print JSON')
  .action(async ({ json }: { json?: boolean }) => {
    const project = openProject(findRoot());
    const findings = [...(await checkPrograms(project)), ...(await checkHooks(project)), ...(await checkData(project))];
    const errors = findings.filter(({ level }) => level === 'error').length;
    if (errors) process.exitCode = 1;
    if (json) return printJson(findings);
    print(...findings.map(({ level, message }) => `${level.padEnd(8)}${message}`));
    print('', errors ? `${plural(errors, 'problem')} to fix.` : 'Hookline is working.');
  });

async function checkHooks(project: Project): Promise<Finding[]> {
  if (runsAsPlugin(project.root)) return checkPlugin(project);
  const target = activeInstall(project.root);
  const pointer = !target && pointerToPlugin('doctor');
  if (pointer) return [note(pointer)];
  const findings = [...(await checkInstall(project, target)), ...(await checkGuest(target))];
  return isPlugin() ? [note('The plugin stands down here, for another install.'), ...findings] : findings;
}
