/** How much evidence a lesson needs. The same rule decides what is stored, and which stored learnings are pushed. */
import { gistOf } from '../words/index.ts';
import { isConsent, namesRisk, urgesRisk } from './consent.ts';
import type { Lesson } from './learning.ts';

type Judged = Pick<Lesson, 'text' | 'kind' | 'origin' | 'files' | 'topic' | 'mustRecur'>;

const NEVER = Number.POSITIVE_INFINITY;

/** In how many sessions it must be seen before a later one is told. */
export function sessionsNeeded({ text, kind, origin, files = [], mustRecur }: Judged): number {
  if (origin === 'user') return sessionsForWords(wordsIn(text));
  if (origin !== 'evidence') return 1;
  if (kind === 'fix' && NO_CURE.test(text)) return NEVER;
  // An edit to the code stays in the repository, so the error that it cured is seldom met again.
  const isCodeEdit = kind === 'fix' && text.includes('changing ') && !files.every((file) => CONFIGURATION.test(file));
  return mustRecur || isCodeEdit ? 2 : 1;
}

/** What two sightings must share to be the same lesson. The user's words recur whichever call they were about. */
export function topicOf({ text, origin, topic }: Judged): string | undefined {
  if (topic || origin !== 'user') return topic;
  const { said, question } = wordsIn(text);
  return gistOf(`${said} ${question}`).join(' ');
}

/** Older stores hold such fixes, which changed the code under test or lifted a safeguard. */
const NO_CURE = /(?:running|";) `(?:git (?:stash|checkout|switch|restore|reset)\b|sudo |[^`]* --(?:force|no-verify)\b)/;

const CONFIGURATION =
  /(?:^|[\\/])(?:\.[\w.-]+|\w*file)$|\.(?:json[c5]?|ya?ml|toml|ini|cfg|conf|env|mod)$|(?:requirements|constraints|CMakeLists)[\w-]*\.txt$|\.config\.\w+$/;

interface Words {
  said: string;
  /** The question that they answer, or the tool whose call they reject, with its command or file. */
  question: string;
  tool: string;
  subject: string;
}

/** A lesson's text is the user's words, then their occasion in brackets. */
function wordsIn(text: string): Words {
  const [, said = text, question = '', tool = '', subject = ''] =
    /^(.*?) \((?:answering "(.*)"|rejecting (\S+)(.*))\)$/s.exec(text) ?? [];
  return { said: said.replaceAll('’', "'").trim(), question, tool, subject };
}

function sessionsForWords(words: Words): number {
  const { said, question, tool } = words;
  // The client writes this in the user's place.
  if (said.startsWith('The user ') || isConsent(said)) return NEVER;
  const clauses = said.split(/(?<=[.!?;])\s+|\n+/).map((sentence) => sentence.replace(LEAD_IN, ''));
  const rules = clauses.filter((clause) => statesRule(clause, words));
  // "Always remove unused imports" is about code, and gives no leave to delete anything.
  if (rules.length > 0 && /Edit$|^Write$/.test(tool)) return 1;
  if (urgesRisk(said)) return NEVER;
  // "Always" in answer to "May I push?" widens the consent. Only a ban is safe to carry over.
  if (asksLeave(question)) return rules.length > 0 && rules.every((rule) => BAN.test(rule)) ? 1 : NEVER;
  if (rules.length > 0) return 1;
  if (clauses.every(isAboutTheMoment) || (question && ORDER.test(said))) return NEVER;
  return mayBeLeave(words) ? NEVER : 2;
}

/** What is no ban may be leave: in any language if it is said at a risky command, or if it points at the things in hand. */
function mayBeLeave({ said, question, tool, subject }: Words): boolean {
  const isAboutAnAct = isCommandTool(tool) || question !== '';
  if (!isAboutAnAct || BAN.test(said)) return false;
  return namesRisk(subject) || /\b(?:it|them|everything|all|both|too|my)\b/i.test(said);
}

const LEAD_IN =
  /^(?:(?:no|nope|hmm+|wait|ok(?:ay)?|stop(?=[,.!])|oh|ugh|sorry|actually|please|and|but|also)\b[\s,.!:–—-]*)+/i;
const BAN = /\b(?:never|don't|do not|must not)\b/i;
/** An answer that sets something off is a consent, however the question was put. */
const ORDER = /^(?:just )?(?:commit|rebase|run|start|continue|now|later)\b/i;

const PAUSE =
  /^(?:\W*$|(?:stop|cancel|not (?:now|yet)|never ?mind|continue|oops|misclick|not (?:this|that)(?: one)?|(?:one|a) (?:sec\w*|moment))\W*$|(?:let(?:'s| me| us)|hold on|hang on|try again|already|I(?:'ll| will| already| just| wonder)|explain|(?:show|tell) me|wrong)\b)/i;
const isQuestion = (clause: string): boolean =>
  /[?？]\W*$|^(?:why|what|how|where|who|which|any|(?:is|are|was|does)(?:n't)?|did|do (?:we|you)|can|could|will|would|should|have)\b(?!')/i.test(
    clause,
  );
const isAboutTheMoment = (clause: string): boolean => isQuestion(clause) || PAUSE.test(clause);
const isCommandTool = (tool: string): boolean => tool === 'Bash' || tool === 'PowerShell';

/** A choice among ways to build something may hold next time too. Leave to act, or what to do next, never does. */
function asksLeave(question: string): boolean {
  const isChoice = /\b(?:which|what|how|where|who|or(?! not))\b/i.test(question);
  const isNextStep = /\b(?:next|now|proceed|continue|ready|to do|(?:I|we) do|what about|happen to)\b/i.test(question);
  return question !== '' && (isNextStep || !isChoice || namesRisk(question));
}

const SCOPE =
  /\b(?:from now on|going forward|in (?:the )?future|as a rule|in (?:this|our) (?:repo\w*|project|code ?base|team))\b[,:]?\s*/i;
const POINTS_AT_THE_MOMENT =
  /\b(?:this|(?<!\b(?:sure|[a-z]{3,}s) )that|these|those|it|them|there|now|yet|today|again|other|same|said|asked|told)\b/i;
const GENERAL = [
  /(?:^|, |\b(?:we|you|should|must|can) )(?:always|never|(?:don't|do not) ever) (?!mind\b)\S/i,
  /^(?:(?:all|every) [\w -]+|(?!the |you )(?:[\w-]+ ){0,2}[\w-]+s) must \S/i,
  /^(?:we|our \w+|(?:this|the) (?:repo\w*|project|team)) (?:only |don't |do not |doesn't )?(?:use|prefer|keep|write|commit|allow|require)s? /i,
  /^(?:I )?prefer .+ (?:over|to) /i,
  /^use (?!an? |the )\S.* (?:not|instead of|rather than) \S/i,
];
/** At a command, this names the project's tool. At an edit, it is about that piece of code. */
const CHOICE_OF_TOOL = /^(?:(?:don't|do not) )?use (?!an? |the |my |-)\S/i;

/** Whether it says how things are done in general, and can be understood without the call that it was about. */
function statesRule(clause: string, { tool, subject }: Words): boolean {
  // The reason that follows a rule may point back at the rule.
  const [rule = ''] = clause.replace(SCOPE, '').split(/ because | since | so | [–—-] |, (?=it|that|they)/);
  const isVague = POINTS_AT_THE_MOMENT.test(rule.replace(/^this (?=repo|project|team)/i, ''));
  if (isQuestion(clause) || isVague || rule.length > 200) return false;
  const isScoped = SCOPE.test(clause) && rule.split(' ').length > 1;
  // At a risky command, "use -f" is leave for this once.
  const choosesTool = isCommandTool(tool) && CHOICE_OF_TOOL.test(rule) && (BAN.test(rule) || !namesRisk(subject));
  return isScoped || choosesTool || GENERAL.some((form) => form.test(rule));
}
