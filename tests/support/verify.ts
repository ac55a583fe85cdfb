import { verifySince } from '../../lib/features/verify/index.ts';

export const LIMITS = { seconds: 120, signal: new AbortController().signal };

export const verifyIn = (root, { ref = 'HEAD', ...request }) => verifySince(root, ref, { ...LIMITS, ...request });
