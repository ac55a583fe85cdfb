/** Made-up session logs, for reports. */

const TOOLS = ['Read', 'Bash', 'Edit', 'Read', 'Bash', 'Read', 'Edit'];

/** The lines of a session of `calls` tool calls, with an agent, a denial and a compaction among them. */
export function sessionLog(
  session_id,
  { calls = 40, lane, model, outcome = 'succeeded', tokens = 1000, start = 0, pace = 5000 } = {},
) {
  let time = Date.UTC(2026, 0, 15, 9) + start;
  const entry = (type, gap, fields) => {
    time += gap;
    return JSON.stringify({
      type,
      timestamp: new Date(time).toISOString(),
      session_id,
      model_lane: lane,
      model_name: model,
      ...fields,
      v: 1,
    });
  };
  const lines = [entry('session_start', 0, { source: 'startup' })];
  for (let call = 0; call < calls; call++) {
    const tool_name = call === Math.floor(calls / 3) ? 'Agent' : TOOLS[(call + calls) % TOOLS.length];
    const duration_ms = { Agent: 8 * pace, Bash: Math.round(pace * 0.6) }[tool_name] ?? 20;
    const edit = tool_name === 'Edit' && { lines_added: 9, lines_removed: 4 };
    const ok = tool_name !== 'Bash' || call % 4 > 0;
    lines.push(
      entry('tool_use', duration_ms + (pace * (1 + ((call * 7) % 5))) / 4, {
        tool_name,
        ok,
        duration_ms,
        summary: `src/part${call % 5}.ts`,
        ...edit,
      }),
    );
    if (call === 2)
      lines.push(entry('hook', 500, { hook: 'tldr-read-enforcer', action: 'deny', summary: 'An outline' }));
    if (call === 35) lines.push(entry('session_start', 2 * pace, { source: 'compact' }));
  }
  lines.push(
    entry('session_outcome', 0, { outcome, usage: { input_tokens: tokens } }),
    entry('session_end', 0, { reason: 'other' }),
  );
  return `${lines.join('\n')}\n`;
}

/** Two lanes of six sessions, of which model_a does better. */
export function writeExperiment(project) {
  project.write('manifest.json', { task_id: 'TASK_1', assignments: { model_a: 'large', model_b: 'small' } });
  for (let n = 0; n < 12; n++) {
    const [lane, model, isBetter] = n % 2 ? ['model_b', 'small', false] : ['model_a', 'large', true];
    const calls = (isBetter ? 28 : 44) + ((n * 5) % 13);
    const setup = {
      lane,
      model,
      calls,
      start: n * 1e6,
      pace: isBetter ? 7000 : 4600,
      tokens: calls * 9137,
      outcome: isBetter || n === 5 ? 'succeeded' : 'failed',
    };
    project.write(`logs/${lane}/session_run-${n + 1}.jsonl`, sessionLog(`run-${n + 1}`, setup));
  }
}
