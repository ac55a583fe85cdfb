/** Runs every check, and says "working" only if the client has been seen to run a hook under the present settings. */
import { settingsPaths } from '../../../lib/clients/claude-code/paths.cjs';
import { invalidSettings } from '../../../lib/clients/claude-code/settings.ts';
import { changedAt } from '../../../lib/files/state.ts';
import type { Project } from '../../../lib/project.ts';
import { lastEventAt } from '../../../lib/runtime/last-event.ts';
import { EVERY_HOOK, loadConfig, switchOf } from '../../../lib/runtime/options.ts';
import { ago, plural } from '../../../lib/text.ts';
import { listLogs } from '../cli/logs.ts';
import { shownPath } from '../cli/print.ts';
import { runningInstall } from '../install/target.ts';
import { checkData } from './data.ts';
import { type Finding, note, ok, problem } from './finding.ts';
import { checkHooks } from './hooks.ts';
import { checkPrograms, versionOf } from './programs.ts';

export async function diagnose(project: Project): Promise<{ findings: Finding[]; errors: number; verdict: string }> {
  const client = await versionOf('claude');
  const findings = [
    ...(await checkPrograms(project, client)),
    ...(await checkHooks(project.root)),
    ...(await checkData(project)),
  ];
  const countErrors = (): number => findings.filter(({ level }) => level === 'error').length;
  const evidence = countErrors() ? [] : await checkEvidence(project, client);
  findings.push(...evidence);

  const errors = countErrors();
  if (errors) return { findings, errors, verdict: `${plural(errors, 'problem')} to fix.` };
  if (switchOf(loadConfig(project), EVERY_HOOK) === false)
    return { findings, errors, verdict: 'Hookline is switched off.' };
  const unconfirmed = 'Not confirmed: no hook has run under the present settings.';
  return { findings, errors, verdict: evidence[0]?.level === 'ok' ? 'Hookline is working.' : unconfirmed };
}

async function checkEvidence(project: Project, client: string | undefined): Promise<Finding[]> {
  const { user, shared, local } = settingsPaths(project.root, project.main);
  const [latest = shared] = [shared, ...local, user].sort((a, b) => changedAt(b) - changedAt(a));
  const ranAt = lastEventAt(project);
  if (ranAt > changedAt(latest)) return [ok(`The client last ran a hook ${ago(ranAt)}`)];

  const file = runningInstall(project.root)?.settingsFile ?? shared;
  const invalid = await invalidSettings(project.root, file, client);
  if (invalid?.length) return invalid.map((cause) => problem(`Claude Code ignores ${shownPath(file)}: ${cause}.`));
  const since = ranAt || listLogs(project).length ? `since ${shownPath(latest)} changed` : 'here yet';
  const causes = `${invalid ? '' : 'an invalid setting (see `claude doctor`), '}a start in a subfolder, or a managed policy`;
  return [
    note(
      `No hook has run ${since}. Start a session in this project, and send a prompt. If you have, the likely cause is ${causes}.`,
    ),
  ];
}
