/** The user's permission rules. Claude Code does not apply them to hooks, so a hook asks here before it quotes, edits or runs. */
export { denyingRule, type Gate, openGate } from './gate.ts';
export { isInPackage, ruleAgainstOutput } from './output.ts';
export { liesInProject } from './paths.ts';
