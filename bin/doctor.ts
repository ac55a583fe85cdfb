import { Command } from 'commander';
import { openProject } from '../lib/project.ts';
import { plural } from '../lib/text.ts';
import { print, printJson } from './support/cli/print.ts';
import { checkData } from './support/doctor/data.ts';
import { checkHooks } from './support/doctor/hooks.ts';
import { checkPrograms } from './support/doctor/programs.ts';
import { findRoot } from './support/install/target.ts';

export default new Command('doctor')
  .description('check the install and the data, and name what is wrong')
  .action(async ({ json }: { json?: boolean }) => {
    const project = openProject(findRoot());
    const findings = [
      ...(await checkPrograms(project)),
      ...(await checkHooks(project.root)),
      ...(await checkData(project)),
    ];
    const errors = findings.filter(({ level }) => level === 'error').length;
    if (errors) process.exitCode = 1;
    if (json) return printJson(findings);
    print(...findings.map(({ level, message }) => `${level.padEnd(8)}${message}`));
    print('', errors ? `${plural(errors, 'problem')} to fix.` : 'Hookline is working.');
  });
