/** Hands a long stretch of a transcript to a process of its own, so that the client need not wait for it. */
import { join } from 'node:path';
import { installDir } from '../../project.ts';
import type { Session } from '../../session.ts';

/** The `reason` of the SessionEnd that `script` gets in that process. */
export const DEFERRED = 'hookline-deferred';

/** Nobody hears if it fails. The session stays pending, so the next start or search makes up for that. */
export async function endInBackground({ project, id, transcriptPath }: Session, script: string): Promise<void> {
  const { spawn } = await import('node:child_process');
  const child = spawn(process.execPath, [join(installDir, 'lib', 'launch.cjs'), script], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    windowsHide: true,
  });
  const event = {
    hook_event_name: 'SessionEnd',
    reason: DEFERRED,
    session_id: id,
    transcript_path: transcriptPath,
    cwd: project.root,
  };
  child.on('error', () => {}).unref();
  await new Promise<void>((resolve) => child.stdin.on('error', () => resolve()).end(JSON.stringify(event), resolve));
}
