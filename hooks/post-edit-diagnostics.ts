#!/usr/bin/env -S npx tsx
/** Runs the project's own checker after an edit, and reports only the errors that are new. */
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import {
  type Answer,
  asText,
  block,
  context,
  defineHook,
  EDIT_TOOLS,
  type EventOf,
  editedFile,
  type HookContext,
  type Memo,
  notice,
  once,
  projectPath,
} from 'hookline';
import type { Plan } from 'hookline/checkers';
import * as z from 'zod/mini';

const options = {
  /** A checker that takes longer after an edit runs once at Stop instead. */
  editSeconds: z._default(z.number().check(z.positive()), 5),
  /** The limit for the run before the first edit, and for the run at Stop. */
  timeoutSeconds: z._default(z.number().check(z.positive(), z.maximum(900)), 60),
  /** Checkers that may execute the project's code. A project's own install runs the last two without this. */
  trust: z._default(z.array(z.enum(['cargo', 'mypy', 'vue-tsc', 'svelte-check'])), []),
  /** A checker of your own, run by the shell in the project's root after an edit to a file with one of `commandFor`'s endings. */
  command: z._default(z.string(), ''),
  commandFor: z._default(z.array(z.string()), []),
  maxErrors: z._default(z.number(), 10),
};
type Options = z.output<z.ZodMiniObject<typeof options>>;
type Hook = HookContext<Options>;
type Call = EventOf<'PreToolUse' | 'PostToolUse' | 'PostToolUseFailure'>;

const SOURCE = /\.([cm]?[jt]sx?|vue|svelte|pyi?|go|rs)$/;
/** A command that may write anywhere, such as `xargs sed -i`, waits for no more baselines than this. */
const MAX_GUESSED_CHECKS = 4;

/** Most calls edit no source, and are spared the loading of this. */
const checkers = () => import('hookline/checkers');

export default defineHook(import.meta, {
  tools: { PreToolUse: [...EDIT_TOOLS, 'Bash'], PostToolUse: [...EDIT_TOOLS, 'Bash'], PostToolUseFailure: ['Bash'] },
  options,
  commandOptions: ['trust', 'command'],
  timeoutSeconds: 3500,

  // The errors that are there before the first edit are not the model's.
  async PreToolUse(event, hook) {
    const files = mayWrite(event, hook) ? await noteShellWrites(event, hook) : editedBy(event, hook);
    if (files.length === 0) return;
    const { takeBaseline } = await checkers();
    const { checks, refused } = await planFor(files, hook);
    for (const { job } of checks) await takeBaseline(job, hook.options, hook.session);
    return sayRefused(refused, hook);
  },

  PostToolUse: checkCall,
  // `sed -i … && npm test` has made its edit, also when it fails.
  PostToolUseFailure: checkCall,

  async Stop({ background_tasks }, hook) {
    const { files } = deferred(hook).read();
    // An agent that is still editing would be blamed for half-done work.
    if (files.length === 0 || background_tasks?.some(({ type }) => type === 'subagent')) return;
    deferred(hook).update(() => ({ files: [] }));
    const { checkDeferred, describeErrors } = await checkers();
    const answers = [];
    for (const { job } of (await planFor(files, hook)).checks) {
      const verdict = await checkDeferred(job, hook.options, hook.session);
      if (verdict?.kind === 'unchecked')
        answers.push(notice(`The edits were not checked: ${job.checker} ${verdict.reason}`));
      if (verdict?.kind === 'checked' && verdict.errors.length) {
        answers.push(block(describeErrors(job, verdict.errors, hook.options.maxErrors)));
      }
    }
    return answers;
  },

  async advise({ project: { root }, options: { trust } }) {
    const samples = {
      'Cargo.toml': 'x.rs',
      'mypy.ini': 'x.py',
      'pyproject.toml': 'x.py',
      'setup.cfg': 'x.py',
      'tsconfig.json': 'x.ts',
      'go.mod': 'x.go',
    };
    const files = Object.entries(samples).flatMap(([manifest, file]) =>
      existsSync(join(root, manifest)) ? join(root, file) : [],
    );
    const { planChecks } = await checkers();
    const { gaps } = await planChecks(files, { root, trust });
    return gaps.map((gap) => `post-edit-diagnostics does not check all edits: ${gap}`);
  },
});

async function checkCall(event: Call, hook: Hook): Promise<(Answer | undefined)[]> {
  const files = mayWrite(event, hook) ? await writtenByShell(event, hook) : editedBy(event, hook);
  if (files.length === 0) return [];
  const { checkEdit, describeVerdict } = await checkers();
  const { checks, gaps, refused } = await planFor(files, hook);
  // An agent has not heard what the main thread was told.
  const untold = once(hook.session, `unchecked${event.agent_id ?? ''}`).claim;
  const lines = untold(...gaps).map((gap) => `Not checked, now or after later edits: ${gap}`);
  for (const check of checks) {
    const verdict = await checkEdit(check.job, check.files, hook.options, hook.session);
    if (verdict.kind === 'deferred')
      deferred(hook).update((old) => ({ files: [...new Set([...old.files, ...files])] }));
    lines.push(...describeVerdict(check.job, verdict, hook.options.maxErrors, untold));
  }
  return [context(lines.join('\n')), sayRefused(refused, hook)];
}

const deferred = ({ session }: Hook): Memo<{ files: string[] }> =>
  session.memo('deferred-checks', { files: [] as string[] });

async function planFor(files: string[], { project, session, options }: Hook): Promise<Plan> {
  const { planChecks } = await checkers();
  const commandFor = (file: string): string | undefined => (isForCommand(file, options) ? options.command : undefined);
  return planChecks(files, { root: project.root, trust: options.trust, commandFor, session });
}

function isForCommand(file: string, { command, commandFor }: Options): boolean {
  if (!command) return false;
  return commandFor.length ? commandFor.some((ending) => file.endsWith(ending)) : !/\.(md|txt)$/.test(file);
}

function editedBy({ tool_name, tool_input, cwd }: Call, { project, options }: Hook): string[] {
  const file = editedFile(tool_name, tool_input);
  const isChecked = file && (SOURCE.test(file) || isForCommand(file, options));
  return isChecked ? [resolve(cwd ?? project.root, file)] : [];
}

/** Unlike an Edit, a shell command also writes logs and the like, so only known endings count. */
const isSource = (path: string, { commandFor }: Options): boolean =>
  SOURCE.test(path) || commandFor.some((ending) => path.endsWith(ending));

/** A first look at the command line, which spares nearly all of them the parser. */
function mayWrite({ tool_name, tool_input }: Call, { options }: Hook): boolean {
  if (tool_name !== 'Bash') return false;
  const command = asText(tool_input.command);
  if (/\b(g?sed|perl|ruby|g?awk)\s/.test(command) && /\s(-\w*i|--in-place)/.test(command)) return true;
  const writes = />(?!&|\s*\/dev\/)|\b(tee|cp|mv|rm)\s/.test(command);
  return writes && command.split(/[\s'";|&<>()]+/).some((word) => isSource(word, options));
}

const callOf = ({ agent_id, tool_input }: Call): string => `${agent_id} ${tool_input.command}`;

/** Works out the files before the command runs, since its `cd` moves the folder that its paths start from. */
async function noteShellWrites(event: Call, hook: Hook): Promise<string[]> {
  const { writesOf, noteWrites } = await checkers();
  const { named, possible } = await writesOf(asText(event.tool_input.command), event.cwd ?? hook.project.root);
  const sources = (files: string[]): string[] => files.filter((file) => isSource(file, hook.options));
  const writes = { named: sources(named), possible: sources(possible) };
  // A command in the background has not done its writing when the call returns.
  if (!event.tool_input.run_in_background) noteWrites(hook.session, callOf(event), writes);
  const { checks } = await planFor(writes.possible, hook);
  return checks.length > MAX_GUESSED_CHECKS ? writes.named : [...writes.named, ...writes.possible];
}

async function writtenByShell(event: Call, { session }: Hook): Promise<string[]> {
  const { takeWrites } = await checkers();
  return takeWrites(session, callOf(event));
}

function sayRefused(programs: string[], { session, project }: Hook): Answer | undefined {
  const fresh = once(session, 'refused').claim(...programs.map((program) => projectPath(project.root, program)));
  if (fresh.length === 0) return undefined;
  return notice(
    `Hookline did not run ${fresh.join(', ')}: a user-wide install runs no program that came with a clone.`,
  );
}
