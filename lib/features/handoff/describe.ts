import { abridge, oneLine, printable, someOf, tail } from '../../text.ts';
import { type Command, openTasks } from '../transcript/index.ts';
import type { Handoff } from './store.ts';

/**
 * A handoff as Markdown of at most about `room` characters. Every part shrinks, so that none is lost whole.
 * If `handoff` is only a part of `whole`, the title of each list that lacks items says so.
 */
export function describeHandoff(handoff: Handoff, room = Number.POSITIVE_INFINITY, whole = handoff): string {
  let scale = Number.isFinite(room) ? 1.5 : 100;
  let text = describe(handoff, scale, whole);
  while (text.length > room && scale > 0.03) {
    scale *= 0.8;
    text = describe(handoff, scale, whole);
  }
  return text;
}

function describe(handoff: Handoff, scale: number, whole: Handoff): string {
  const { goal, current = goal, requests, next, plan, tasks, files, commands, commits, agents } = handoff;
  const size = (full: number): number => Math.ceil(full * scale);
  const short = (text: string, full: number): string => abridge(oneLine(text), Math.max(40, size(full)));
  const section = (title: string, lines: string[], full = lines.length): string => {
    const omitted = lines.length - Math.max(3, size(full));
    const shown = omitted > 0 ? [...lines.slice(0, -omitted), `- and ${omitted} more`] : lines;
    return lines.length ? `## ${title}\n${shown.join('\n')}` : '';
  };
  const ran = ({ command, ok, output = '', failing = [], assertion, isInDoubt }: Command): string => {
    const names = failing.map((name) => short(name, 120));
    const ending =
      !assertion && names.length === 0 && tail(oneLine(output.replace(/([-=_*~^])\1{3,}/g, '')), size(500));
    return [
      `- ${ok ? 'passed' : 'failed'}: \`${short(command, 250)}\``,
      isInDoubt && '  It was run again, with an unknown result.',
      names.length > 0 && `  failing tests: ${someOf(names, Math.max(3, size(8)))}`,
      assertion && `  first assertion: ${short(assertion, 400)}`,
      ending && `  ended with: ${ending}`,
    ]
      .filter(Boolean)
      .join('\n');
  };
  const titleOf = (list: 'tasks' | 'files' | 'commands' | 'commits' | 'agents', title: string): string =>
    handoff[list].length < whole[list].length ? `Other ${title.toLowerCase()}` : title;
  const paths = files.map(({ path }) => oneLine(path)).reverse();
  const others = requests.filter((request) => request !== current);
  const inFull = (text: string, full: number): string[] =>
    text ? [abridge(printable(text), Math.max(200, size(full)))] : [];

  return [
    section("Current goal, in the user's words", inFull(current, 1500)),
    section("What comes next, in the model's own words (not the user's)", next ? [short(next, 500)] : []),
    section('Latest other requests, newest first', others.map((request) => `- ${short(request, 500)}`).reverse()),
    section(
      handoff.continues ? 'Request of the earlier work that this may continue' : 'First request',
      goal === current ? [] : inFull(goal, 700),
    ),
    section('Approved plan', plan ? [abridge(printable(plan), size(2500))] : []),
    section(
      titleOf('tasks', 'Open tasks'),
      openTasks(tasks).map((task) => `- [${task.status}] ${short(task.subject, 200)}`),
      20,
    ),
    section(
      titleOf('files', 'Files changed, newest first'),
      paths.length ? [someOf(paths, Math.max(3, size(30)))] : [],
    ),
    section(
      titleOf('commands', 'Commands already run, oldest first (history, not steps to repeat)'),
      commands.map(ran),
      100,
    ),
    section(
      titleOf('commits', 'Commits already made'),
      commits.map((commit) => `- ${short(commit, 120)}`).reverse(),
      6,
    ),
    section(
      titleOf('agents', "Agents' reports, newest first"),
      agents
        .map(
          ({ type, task, report }) =>
            `- ${type || 'agent'} (${short(task, 160)}): ${short(report ?? 'no report yet', 800)}`,
        )
        .reverse(),
      8,
    ),
  ]
    .filter(Boolean)
    .join('\n\n');
}
