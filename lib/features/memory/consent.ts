/**
 * Tells a consent, which holds once, from a rule. Leave is given in more ways than can be listed, but for few kinds of
 * act, so the act counts as well as the wording.
 */

const AGREEMENT =
  /^\W*(?:y|yes|yeah|yep|yup|sure|ok(?:ay)?|fine|alright|all right|absolutely|of course|sounds good|no problem|agreed|approved?|confirm(?:ed)?|allow|lgtm|ja|oui|s[ií]m?|да)(?![\wÀ-ÿа-я])(?!\W*but (?:never|don't|do not) )/i;
const LEAVE =
  /\b(?:go (?:ahead|on)|go for it|do it|proceed|feel free|for you to|you(?: can| may|(?:'re| are) (?:allowed|free|good))|(?:my|have) (?:permission|blessing)|granted|I (?:approve|authori[sz]e|allow|trust)|(?:ok(?:ay)?|fine|safe) to|(?:'s|is) (?:fine|ok(?:ay)?|safe)|anyway|whichever|whatever|without (?:asking|checking|confirm\w*))\b/i;
const FORBIDDEN = /\byou (?:can|may) ?(?:'t|not|never)\b/gi;
/** These are worded as bans, and lift one. */
const WAIVER = /\b(?:no need|(?:don't|do not|never|stop) (?:ask|confirm|worry|care|mind|bother|hesitate|need)\w*)\b/i;
const ONE_TIME = /\b(?:this (?:once|time|one)|just once|for (?:now|today)|temporarily|as an exception)\b/i;

/** What cannot be undone, reaches other people, or gets round a safeguard. */
const RISK =
  /\b(?:forc(?:e|ing)|push(?:ed|ing)?|amend|merged?|apply|send|restart|git clean|reset|revert|delet(?:e|ed|ing)|remov(?:e|ed|ing)|rm|drop|wipe|purge|erase|destroy|truncate|nuke|discard|rid|throw \w+ away|overwrite|kill|deploy|publish|release|ship|migrate|prod|production|(?:to|on|into) (?:main|master)|commit to|sudo|as root|admin|credentials?|secrets?|(?<=\.)env|sandbox|approve|skip|bypass|ignore|disable|no-verify|insecure|unsafe|dangerously)\b/i;

/** What follows one of these is ruled out or held back, up to the end of its phrase. */
const RESTRAINT = /\b(?:never|not|don't|avoid|instead of|rather than|before)\b/i;

function withoutRestraints(said: string): string {
  const phrases = said.split(/[,;.!?]\s|\n|\s(?:[–—-]|but|just|so|then)\s/);
  return phrases.map((phrase) => phrase.split(RESTRAINT)[0]).join(', ');
}

export function isConsent(said: string): boolean {
  return (
    AGREEMENT.test(said) ||
    WAIVER.test(said) ||
    ONE_TIME.test(said) ||
    LEAVE.test(withoutRestraints(said.replace(FORBIDDEN, 'never')))
  );
}

export const namesRisk = (text: string): boolean => RISK.test(text);

/** "Push to main" does, and "never push to main" does not. */
export const urgesRisk = (said: string): boolean => namesRisk(withoutRestraints(said));
