/** How much evidence a lesson needs. The same rule decides what is stored, and which stored learnings are pushed. */
import { gistOf } from '../words/index.ts';
import type { Lesson } from './learning.ts';

type Judged = Pick<Lesson, 'text' | 'kind' | 'origin' | 'files' | 'topic' | 'mustRecur'>;

const NEVER = Number.POSITIVE_INFINITY;

/** In how many sessions it must be seen before a later one is told. */
export function sessionsNeeded({ text, kind, origin, files = [], mustRecur }: Judged): number {
  if (origin === 'user') return sessionsForWords(wordsIn(text));
  if (origin !== 'evidence') return 1;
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

const CONFIGURATION =
  /(?:^|[\\/])(?:\.[\w.-]+|\w*file)$|\.(?:json[c5]?|ya?ml|toml|ini|cfg|conf|env|txt|mod)$|\.config\.\w+$/;

interface Words {
  said: string;
  /** The question that they answer, or the tool whose call they reject. */
  question: string;
  tool: string;
}

/** A lesson's text is the user's words, then their occasion in brackets. */
function wordsIn(text: string): Words {
  const [, said = text, question = '', tool = ''] =
    /^(.*?) \((?:answering "(.*)"|rejecting (\S+).*)\)$/s.exec(text) ?? [];
  return { said: said.replaceAll('’', "'").trim(), question, tool };
}

function sessionsForWords(words: Words): number {
  const { said, question } = words;
  // The client writes this in the user's place.
  if (said.startsWith('The user ')) return NEVER;
  const clauses = said.split(/(?<=[.!?;])\s+|\n+/).map((sentence) => sentence.replace(LEAD_IN, ''));
  if (CONSENT.test(said) || AGREEMENT.test(said)) return NEVER;
  const rules = clauses.filter((clause) => statesRule(clause, words));
  // "Always" in answer to "May I push?" widens the consent. Only a ban is safe to carry over.
  if (asksLeave(question)) return rules.length > 0 && rules.every((rule) => BAN.test(rule)) ? 1 : NEVER;
  if (rules.length > 0) return 1;
  const isAboutTheMoment = clauses.every((clause) => isQuestion(clause) || PAUSE.test(clause));
  return isAboutTheMoment || (question && ORDER.test(said)) ? NEVER : 2;
}

const LEAD_IN = /^(?:(?:no|nope|hmm+|wait|stop(?=[,.!])|oh|ugh|sorry|actually|please|and|but|also)\b[\s,.!:–—-]*)+/i;
const AGREEMENT =
  /^\W*(?:y|yes|yeah|yep|yup|sure|ok(?:ay)?|fine|agreed|approved?|confirm(?:ed)?|allow|lgtm|ja|oui|s[ií])(?![\wÀ-ÿ])/i;
const CONSENT =
  /\b(?:go ahead|go for it|do it|proceed|feel free|you(?: can| may|'re allowed| are allowed| have (?:my )?permission)(?!'t| not| never)|(?:ok(?:ay)?|fine|safe) to|(?:'s|is) (?:fine|ok(?:ay)?)|anyway|no need to (?:ask|confirm)|(?:don't|do not|never|stop) (?:ask|confirm)\w*|without (?:checking|confirm\w*))\b|^(?!.*\b(?:never|not|don't)\b).*\bwithout asking\b/i;
const BAN = /\b(?:never|don't|do not|must not)\b/i;
const PAUSE =
  /^(?:\W*$|(?:stop|cancel|skip(?: it| this| that)?|not (?:now|yet)|hold on|hang on|never ?mind|continue|try again|one (?:sec|moment))\W*$|let(?:'s| me| us)\b)/i;
/** An answer that sets something off is a consent, however the question was put. */
const ORDER =
  /^(?:just )?(?:force|push|commit|merge|rebase|reset|revert|delete|remove|drop|discard|overwrite|deploy|publish|release|run|start|apply|kill|skip|continue)\b/i;

const isQuestion = (clause: string): boolean =>
  /[?？]\W*$|^(?:why|what|how|where|who|is|are|was|did|does|do (?:we|you)|can|could|should|have)\b(?!')/i.test(clause);

/** A choice among ways to build something may hold next time too. Leave to act, or what to do next, never does. */
function asksLeave(question: string): boolean {
  const isChoice = /\b(?:which|what|how|where|who|or)\b/i.test(question) || /^[^\s]+(?: [^\s]+)?\?$/.test(question);
  const isNextStep = /\b(?:next|now|proceed|continue|ready|to do|(?:I|we) do|push|delete|overwrite)\b/i.test(question);
  return question !== '' && (isNextStep || !isChoice);
}

const SCOPE =
  /\b(?:from now on|going forward|in (?:the )?future|as a rule|in (?:this|our) (?:repo\w*|project|code ?base|team))\b[,:]?\s*/i;
const POINTS_AT_THE_MOMENT =
  /\b(?:this|that|these|those|it|them|there|now|yet|today|again|other|same|said|asked|told)\b/i;
const GENERAL = [
  /(?:^|, |\b(?:we|you|should|must) )(?:always|never) (?!mind\b)\S/i,
  /^(?:we|our \w+|(?:this|the) (?:repo\w*|project|team)) (?:only |don't |do not |doesn't )?(?:use|prefer|keep|write|commit|allow|require)s? /i,
  /^(?:I )?prefer .+ (?:over|to) /i,
  /^use (?!an? |the )\S.* (?:not|instead of|rather than) \S/i,
];
/** At a command, this names the project's tool. At an edit, it is about that piece of code. */
const CHOICE_OF_TOOL = /^(?:(?:don't|do not) )?use (?!an? |the )\S/i;

/** Whether it says how things are done in general, and can be understood without the call that it was about. */
function statesRule(clause: string, { tool }: Words): boolean {
  // The reason that follows a rule may point back at the rule.
  const [rule = ''] = clause.replace(SCOPE, '').split(/ because | since | so | [–—-] |, (?=it|that|they)/);
  const isVague = POINTS_AT_THE_MOMENT.test(rule.replace(/^this (?=repo|project|team)/i, ''));
  if (isQuestion(clause) || isVague || rule.length > 200) return false;
  const isCommand = tool === 'Bash' || tool === 'PowerShell';
  const isScoped = SCOPE.test(clause) && rule.split(' ').length > 1;
  return isScoped || GENERAL.some((form) => form.test(rule)) || (isCommand && CHOICE_OF_TOOL.test(rule));
}
