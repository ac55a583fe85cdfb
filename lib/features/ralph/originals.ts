/** A stored run is redacted. Workers and checks need the user's own words, so those are read again from their source. */
import { lastInTranscript, planInPrompt, proposedPlan } from '../../clients/index.ts';
import { isMasked, redact } from '../../redact.ts';
import { argumentsIn, wordsIn } from './request.ts';
import type { Run, Task } from './run.ts';
import { digestOf, MAX_STORED_CHARS } from './store.ts';
import { readList } from './task-list.ts';

/** A copy of the run, for reading only. What cannot be found again stays masked. */
export async function withOriginals(root: string, run: Run): Promise<Run> {
  const isAffected = ({ title, details, check }: Task): boolean => [title, check].some(isMasked) || isPartial(details);
  const list = run.tasks.some(isAffected) ? await readList(root, run.file).catch(() => undefined) : undefined;
  const planLines = list?.tasks.some(({ title, details }) => isMasked(title + details)) ? secretLinesOfPlan(run) : [];
  const unmask = (text: string): string => planLines.reduce((all, line) => all.split(redact(line)).join(line), text);
  const tasks = run.tasks.map((task): Task => {
    const source = isAffected(task) && list?.find(task.key);
    if (!source) return task;
    return {
      ...task,
      title: isMasked(task.title) ? unmask(source.title) : task.title,
      details: isPartial(task.details) ? unmask(source.details) : task.details,
      check: task.check_digest && task.check_digest === digestOf(source.check) ? source.check : task.check,
    };
  });
  return { ...run, tasks, check: typedCheck(run) };
}

/** A list that was saved from a plan is masked too. The transcript has the plan as the user approved it. */
function secretLinesOfPlan({ transcript = '' }: Run): string[] {
  const plan = lastInTranscript(transcript, /ExitPlanMode|Implement the following plan/, (step) => {
    if (step.kind === 'prompt') return planInPrompt(step.text) || undefined;
    return (step.kind === 'result' && proposedPlan(step)) || undefined;
  });
  const lines = (plan ?? '').split('\n').map((line) => line.replace(/^[\s#*+\d.)-]*(\[ \] )?/, '').trim());
  return lines.filter((line) => redact(line) !== line);
}

const isPartial = (details: string): boolean => isMasked(details) || details.length > MAX_STORED_CHARS - 10;

function typedCheck({ check, check_digest, transcript }: Run): string | undefined {
  if (!check || !isMasked(check) || !check_digest || !transcript) return check;
  const typed = lastInTranscript(transcript, /ralph/, (step) => {
    const words = step.kind === 'prompt' ? wordsIn(argumentsIn(step.text) ?? '') : [];
    return words.map((word) => word.replace(/^--check=/, '')).find((word) => digestOf(word) === check_digest);
  });
  return typed ?? check;
}
