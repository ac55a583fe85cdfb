/** Finds where a reply of the model says what comes next. */
import { oneLine } from '../../text.ts';

const LABEL =
  /(?:^[\s#>*_-]*|(?<=[.!] )\**)(?:(?:the )?next(?: steps?| up)?|what['’]s (?:next|left)|remaining(?: work| tasks| steps| items)?|still to do|left to do|to-?do)(?:[*_ ]*(?:[:?—]|$)| is\b|,? I(?:['’]ll| will)\b)/gim;
/** A last sentence that announces a step or asks for a decision. */
const CLOSING = /^(?:(?:now|next|then),? )?(?:let me(?! know)|I['’]ll|I will|I (?:still )?need to)\b|\?$/i;
const MAX_CHARS = 500;

/** The passage under its last "Next step" or the like, else its last sentence if that looks ahead. Else nothing. */
export function nextStepIn(reply: string): string {
  if (!reply) return '';
  const text = reply.replace(/```[\s\S]*?```/g, '').trim();
  const label = [...text.matchAll(LABEL)].at(-1);
  if (label) return oneLine(passageAt(text.slice(label.index).replace(/^[\s#>-]+/, '')), MAX_CHARS);
  // A closing list of questions is a choice, and its last item would pass for the model's proposal.
  if (/\n\s*(?:[-*]|\d+\.) .*\?$/.test(text)) return oneLine(text.split(/\n\s*\n/).at(-1) ?? '', MAX_CHARS);
  const sentence =
    text
      .slice(-2 * MAX_CHARS)
      .split(/\n|(?<=[.!?]) (?=[A-Z])/)
      .at(-1) ?? '';
  return CLOSING.test(sentence.trim()) ? oneLine(sentence, MAX_CHARS) : '';
}

/** The first paragraph, with the one after it if it is only a title, and with any list that follows. */
function passageAt(text: string): string {
  const [first = '', ...rest] = text.replaceAll('**', '').split(/\n\s*\n/);
  const isTitle = !first.includes('\n') && (first.length < 20 || first.endsWith(':'));
  const end = rest.findIndex((paragraph, index) => !(isTitle && index === 0) && !/^\s*(?:[-*]|\d+\.) /.test(paragraph));
  return [first, ...(end < 0 ? rest : rest.slice(0, end))].join('\n');
}
