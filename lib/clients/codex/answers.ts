/** Translates what the hooks answered into one output for Codex. It ignores an output that has a part it cannot honour. */
import { DENIAL_MARKER } from '../../runtime/answers.ts';
import { CONTEXT_BUDGET, fit } from '../../runtime/envelope.ts';
import { asFields, asText, type Fields } from '../../values.ts';

/** `event` is as Codex sent it, and `outputs` are in Claude Code's form. */
export function translateOutputs(event: Fields, outputs: Fields[]): Fields {
  const { hook_event_name: hookEventName, tool_name, stop_hook_active } = event;
  const answers = outputs.map((output) => ({ ...output, ...asFields(output.hookSpecificOutput) }));
  const texts = (pick: (answer: Fields) => unknown): string[] => answers.map((answer) => asText(pick(answer)));
  const notices = texts((answer) => answer.systemMessage);
  const halts = texts((answer) => answer.stopReason);
  const contexts = texts((answer) => answer.additionalContext);
  const context = joined(contexts);
  const specific = { hookEventName, additionalContext: context && fit(context, CONTEXT_BUDGET) };

  if (hookEventName === 'PreToolUse') {
    const refusal = joined(texts((answer) => refusalIn(answer, tool_name === 'apply_patch')));
    const updatedInput = answers.findLast((answer) => answer.updatedInput)?.updatedInput;
    // Codex takes a new input only with `allow`, and still asks for approval.
    const rewrite = updatedInput ? { permissionDecision: 'allow', updatedInput } : {};
    const decision = refusal ? { permissionDecision: 'deny', permissionDecisionReason: refusal } : rewrite;
    return { systemMessage: joined(notices), hookSpecificOutput: { ...specific, ...decision } };
  }

  const blocks = texts((answer) => (answer.decision === 'block' ? answer.reason : replacedOutput(answer)));
  // At a stop, only a block reaches the model. Context gets one, and is then shown to the user, so that a turn can end.
  const isStop = hookEventName === 'Stop' || hookEventName === 'SubagentStop';
  if (isStop) (stop_hook_active ? notices : blocks).push(...contexts);
  return {
    ...(joined(blocks) && { decision: 'block', reason: joined(blocks) }),
    ...(joined(halts) && { continue: false, stopReason: joined(halts) }),
    ...(context && !isStop && { hookSpecificOutput: specific }),
    systemMessage: joined(notices),
  };
}

/** The files of one patch often get the same answer. */
const joined = (texts: string[]): string | undefined => [...new Set(texts)].filter(Boolean).join('\n\n') || undefined;

/** Codex would run the call as it is after an `ask`, or after a new input for one file of a patch. */
function refusalIn({ permissionDecision, permissionDecisionReason: reason, updatedInput }: Fields, isPatch: boolean) {
  if (permissionDecision === 'deny') return reason;
  if (permissionDecision === 'ask')
    return `${DENIAL_MARKER} This needs the user's approval, which a hook cannot ask for in Codex: ${reason}`;
  const cannotRewrite = `${DENIAL_MARKER} A hook cannot change a patch in Codex. It wants this edit instead:`;
  return isPatch && updatedInput ? `${cannotRewrite} ${JSON.stringify(updatedInput)}` : '';
}

/** The reason of a block takes the place of the tool's output, so the model never sees the original. */
function replacedOutput({ updatedToolOutput: output }: Fields): string {
  const text = asText(asFields(output).stdout ?? output) || JSON.stringify(output);
  return output === undefined ? '' : `${DENIAL_MARKER} The call ran. A hook replaced its output:\n${text}`;
}
