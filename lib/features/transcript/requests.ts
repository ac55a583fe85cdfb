/** Tells a request that sets a goal from one that only steers the work in hand. */
import { planInPrompt } from '../../clients/claude-code/prompts.ts';
import { planTitle } from '../plans/index.ts';

/** `nudge` says nothing by itself, as "yes" or "go on". `aside` leans on what came before. */
export type Weight = 'nudge' | 'aside' | 'question' | 'goal';

const NUDGING =
  /^(?:y|yes|yeah|yep|yup|ok|okay|k|sure|fine|good|great|perfect|nice|cool|thanks|thank|you|please|pls|go|on|ahead|and|for|it|its|do|that|continue|proceed|carry|keep|going|next|resume|sounds|looks|lgtm|lets|hi|hello|hey|yo|there|claude|morning|afternoon|evening|\d+)$/;
/** Grammar, and the chores that end any piece of work. */
const COMMON =
  /^(?:a|an|the|this|these|those|them|i|we|me|my|our|is|are|was|were|be|can|could|would|should|will|to|of|in|at|with|or|but|so|if|now|then|too|also|just|all|both|one|up|not|no|dont|what|where|how|why|again|still|more|rest|other|first|last|option|fix|try|make|check|run|rerun|tests?|lint|commit|push|pr|changes?|done|left|remaining|two|three|some|any|new|have|here|few|remove|add)$/;

export function weightOf(request: string): Weight {
  const opening = request.slice(0, 400).toLowerCase().replace(/['’]/g, '');
  // Where words are not spaced, two characters stand for one.
  const words = opening.match(/[\u3040-\u30ff\u3400-\u9fff]{1,2}|[\p{L}\p{N}_]+/gu) ?? [];
  const said = words.filter((word) => !NUDGING.test(word));
  if (said.length === 0) return 'nudge';
  if (/^\/\S+$/.test(request)) return 'aside';

  const subjects = said.filter((word) => !COMMON.test(word)).length;
  const leansBack = /^(?:yes|yeah|yep|no|nope|also|and|but|\d+)\b/.test(opening);
  if (subjects < (leansBack ? 5 : 2)) return 'aside';
  const asks =
    /^(?:\W|q\b|so\b|ok\b|hmm+\b)*(?:wh(?:at|y|ere|ich|en|o)s?|how|is|are|was|does|did|has|do (?:we|you|i)|(?:(?:can|could) you )?(?:explain|(?:tell|show) me))\b|, right\?$/;
  return asks.test(opening) ? 'question' : 'goal';
}

/** The plan has its own place, so the request that carries it only names it. */
export function withoutPlan(request: string): string {
  const plan = planInPrompt(request);
  return plan ? `Implement the plan "${planTitle(plan)}"` : request;
}
