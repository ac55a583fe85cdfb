/** The formats of an experiment's files. */
import * as z from 'zod/mini';
import type { Format } from '../../../lib/files/format.ts';

export const SETUP_FORMAT: Format = {
  name: 'experiment setup',
  version: 1,
  schema: () => z.object({ digest: z.string() }),
};

export const TASK_TEXTS_FORMAT: Format = {
  name: 'experiment tasks',
  version: 1,
  schema: () => z.object({ tasks: z.array(z.object({ name: z.string(), prompt: z.string(), check: z.string() })) }),
};

export const LANE_SECRETS_FORMAT: Format = {
  name: 'lane secrets',
  version: 1,
  schema: () => z.object({ env: z.object({}), args: z.array(z.string()) }),
};

export const UNFINISHED_FORMAT: Format = {
  name: 'unfinished run',
  version: 1,
  schema: () => z.object({ session_id: z.string(), before: z.object({}) }),
};

/** For `result.json`, and for the `cost.json` of an interrupted run. */
export const RESULT_FORMAT: Format = {
  name: 'run result',
  version: 1,
  schema: () => z.object({ cost_usd: z.nullish(z.number()) }),
};
