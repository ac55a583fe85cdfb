/** Credentials that announce themselves by a prefix, and so need no label. */
import { matchAt, type Span } from './spans.ts';

interface Token {
  prefixes: string[];
  rest: RegExp;
  /** The prefix is an address, and worth keeping. */
  keepsPrefix?: boolean;
}

const TOKENS: Token[] = [
  { prefixes: ['sk-'], rest: /(?=[\w-]{0,60}[A-Z\d])[\w-]{20,}/y }, // Anthropic (keys and OAuth), OpenAI, OpenRouter
  { prefixes: ['sk_live_', 'sk_test_', 'rk_live_', 'rk_test_', 'whsec_'], rest: /\w{10,}/y }, // Stripe
  { prefixes: ['ghp_', 'gho_', 'ghu_', 'ghs_', 'ghr_', 'github_pat_'], rest: /\w{20,}/y },
  { prefixes: ['glpat-', 'glrt-', 'gldt-', 'glptt-'], rest: /[\w.-]{16,}/y }, // GitLab
  { prefixes: ['xox', 'xapp'], rest: /[a-z]?-[\w-]{10,}/y }, // Slack
  { prefixes: ['AKIA', 'ASIA'], rest: /[A-Z\d]{16}/y }, // AWS
  { prefixes: ['AIza'], rest: /[\w-]{30,}/y }, // Google
  { prefixes: ['ya29.', 'GOCSPX-'], rest: /[\w.-]{20,}/y }, // Google OAuth
  { prefixes: ['npm_', 'hf_', 'gsk_', 'r8_', 'dop_v1_', 'lin_api_', 'sbp_', 'ntn_'], rest: /[A-Za-z\d]{30,}/y },
  { prefixes: ['shpat_', 'shpss_', 'shpca_'], rest: /[A-Za-z\d]{30,}/y }, // Shopify
  { prefixes: ['pypi-', 'xai-'], rest: /[\w-]{40,}/y },
  { prefixes: ['SG.'], rest: /[\w-]{16,100}\.[\w-]{16,}/y }, // SendGrid
  { prefixes: ['hvs.', 'hvb.'], rest: /[\w-]{24,}/y }, // Vault
  { prefixes: ['AGE-SECRET-KEY-'], rest: /\w{20,}/y },
  { prefixes: ['eyJ'], rest: /[\w-]{8,2000}\.[\w-]{8,}\.[\w-]*/y }, // JWT
  { prefixes: [':AA'], rest: /(?<=\d{8}:AA)[\w-]{30,}/y }, // Telegram
  {
    prefixes: ['hooks.slack.com/services/', 'discord.com/api/webhooks/', 'discordapp.com/api/webhooks/'],
    rest: /[\w/-]{16,}/y,
    keepsPrefix: true,
  },
  {
    prefixes: ['-----BEGIN '],
    rest: /[A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[\s\S]*?(?:-----END [A-Z ]{0,50}-----|$)/y,
  },
];

const SHORTEST_TOKEN = 14;

export function findTokens(text: string): Span[] {
  const spans: Span[] = [];
  if (text.length < SHORTEST_TOKEN) return spans;
  for (const token of TOKENS) {
    for (const prefix of token.prefixes) {
      let index = text.indexOf(prefix);
      while (index >= 0) {
        const span = tokenAt(text, index, prefix, token);
        if (span) spans.push(span);
        index = text.indexOf(prefix, span?.end ?? index + prefix.length);
      }
    }
  }
  return spans;
}

function tokenAt(text: string, index: number, prefix: string, { rest, keepsPrefix }: Token): Span | undefined {
  if (isInsideWord(text, index)) return undefined;
  const afterPrefix = index + prefix.length;
  const found = matchAt(rest, text, afterPrefix);
  if (!found) return undefined;
  return { start: keepsPrefix ? afterPrefix : index, end: afterPrefix + found.length };
}

/** As `sk-` is in `task-list`. The `n` of a written `\n`, as in the argument of printf, is no part of a word. */
function isInsideWord(text: string, index: number): boolean {
  return isWordCharacter(text[index]) && isWordCharacter(text[index - 1]) && text[index - 2] !== '\\';
}

function isWordCharacter(character = ''): boolean {
  const lower = character.toLowerCase();
  return (lower >= 'a' && lower <= 'z') || (lower >= '0' && lower <= '9') || lower === '_';
}
