import { Command } from 'commander';
import init from './experiment-init.ts';
import run from './experiment-run.ts';

export default new Command('experiment')
  .description('compare models or setups on your own tasks')
  .addCommand(init)
  .addCommand(run);
