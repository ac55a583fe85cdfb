import { Command } from 'commander';
import init from './experiment-init.ts';
import run from './experiment-run.ts';

export default new Command('experiment').description('compare models on one task').addCommand(init).addCommand(run);
