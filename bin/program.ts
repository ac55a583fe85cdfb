/** The subcommands, in the order that the help lists them. */
import { Command } from 'commander';
import diff from './diff.ts';
import disable from './disable.ts';
import doctor from './doctor.ts';
import enable from './enable.ts';
import experimentInit from './experiment-init.ts';
import experimentRun from './experiment-run.ts';
import forget from './forget.ts';
import handoff from './handoff.ts';
import importTranscripts from './import.ts';
import init from './init.ts';
import learnings from './learnings.ts';
import list from './list.ts';
import log from './log.ts';
import newScript from './new.ts';
import outcome from './outcome.ts';
import outline from './outline.ts';
import ralph from './ralph.ts';
import recall from './recall.ts';
import remember from './remember.ts';
import remove from './remove.ts';
import replay from './replay.ts';
import report from './report.ts';
import roadmap from './roadmap.ts';
import run from './run.ts';
import search from './search.ts';
import sessions from './sessions.ts';
import share from './share.ts';
import stats from './stats.ts';
import { VERSION } from './support/install/packages.ts';
import tree from './tree.ts';
import update from './update.ts';

export const program: Command = new Command('hookline').description('Lifecycle hooks for Claude Code').version(VERSION);

const experiment = new Command('experiment')
  .description('compare models on one task')
  .addCommand(experimentInit)
  .addCommand(experimentRun);

const groups = {
  'Install:': [init, update, diff, remove, doctor],
  'Hooks:': [list, enable, disable, newScript, run, replay, stats],
  'Memory:': [remember, recall, learnings, forget, share, importTranscripts],
  'Code:': [outline, search, tree],
  'Sessions:': [sessions, log, handoff, outcome, report],
  'Work:': [ralph, roadmap, experiment],
};
for (const [heading, commands] of Object.entries(groups)) {
  for (const command of commands) program.addCommand(command.helpGroup(heading));
}
