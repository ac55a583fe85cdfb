import { Command } from 'commander';
import { print, printAdvice, printJson } from './support/cli/print.ts';
import { diagnose } from './support/doctor/diagnose.ts';
import { currentProject } from './support/install/target.ts';

export default new Command('doctor')
  .description('check the install and the data, and name what is wrong')
  .action(async ({ json }: { json?: boolean }) => {
    const { findings, errors, verdict } = await diagnose(currentProject());
    if (errors) process.exitCode = 1;
    if (json) return printJson(findings);
    for (const { level, message } of findings) printAdvice(message, level.padEnd(8));
    print('', verdict);
  });
