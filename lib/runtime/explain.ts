import * as z from 'zod/mini';
import english from 'zod/v4/locales/en.js';

/** Says why `value` fails `schema`. zod/mini has no messages of its own. */
export function explain(schema: z.core.$ZodType, value: unknown): string {
  const issue = z.safeParse(schema, value, { error: english().localeError }).error?.issues[0];
  const place = issue?.path.length ? `"${issue.path.join('.')}": ` : '';
  return place + (issue?.message.replace(/^Invalid input: /, '') ?? 'invalid');
}
