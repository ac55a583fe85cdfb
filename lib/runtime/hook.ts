/** The shape of a hook script. */
import { existsSync, realpathSync } from 'node:fs';
import type * as z from 'zod/mini';
import type { ClientName } from '../clients/environment.ts';
import type { Project } from '../project.ts';
import type { Session } from '../session.ts';
import type { Answer } from './answers.ts';
import type { EventName, EventOf, ToolEventName } from './events.ts';

export type OptionShapes = Record<string, z.core.$ZodType>;
export type OptionsOf<Shapes extends OptionShapes> = { [Name in keyof Shapes]: z.output<Shapes[Name]> };

export interface HookContext<Options = Record<string, unknown>> {
  options: Options;
  session: Session;
  project: Project;
  /** Set if an earlier script has blocked this event. */
  isBlocked?: boolean;
}

// biome-ignore lint/suspicious/noConfusingVoidType: a handler with nothing to say needs no return statement
export type Reply = Answer | (Answer | undefined)[] | undefined | void;

export type Hook<Shapes extends OptionShapes = OptionShapes, Tool extends string = string> = {
  /**
   * The tools whose calls it wants, for all its tool events or for each. A name may be a regex, such as `mcp__.*`.
   * Without this it gets every tool.
   */
  tools?: readonly Tool[] | { [Name in ToolEventName]?: readonly string[] };
  /**
   * For a script that needs fewer of its `tools` under some options: the tools to wire for each event named. An empty
   * list leaves the event unwired. Wiring that the user wrote, or a run by itself, can still bring it the others.
   */
  wiring?(options: OptionsOf<Shapes>): { [Name in ToolEventName]?: readonly string[] };
  /** Options by name, each with a default. Users set them in `.claude/hookline.json`. */
  options?: Shapes;
  /** Options that make the script run a command. A user-wide install does not take these from a project. */
  commandOptions?: string[];
  /** `false` for a script that stays off until the user enables it. */
  enabled?: boolean;
  /** For a script that cannot work in the other client. */
  onlyIn?: ClientName;
  /** Scripts that this one relies on; `init --only` brings them along. */
  needs?: string[];
  /** Scripts that must have run before this one, at all its events or at each. `*` stands for every other script. */
  runsAfter?: string[] | { [Name in EventName]?: string[] };
  /** Slash commands that `init` installs for this script: the text of each Markdown file, by name. */
  slashCommands?: Record<string, string>;
  /** How long one handler may take. The default is 10 seconds. */
  timeoutSeconds?: number;
  /** What the user should know about this script in this project. `init` and `doctor` print it. */
  advise?(context: { options: OptionsOf<Shapes>; project: Project }): string[] | Promise<string[]>;
  /** How the script takes input when it is run by itself. */
  alone?: {
    /** Arguments that stand for an event, for input without `hook_event_name`. */
    arguments?: Record<string, EventName>;
    /** Events that are answered as if they were another. */
    aliases?: Partial<Record<string, EventName>>;
    /** The event to assume when nothing names one. */
    event?: EventName;
    /** The exit code for bad input. The default is 1. */
    badInputCode?: 0 | 1;
  };
} & {
  [Name in EventName]?: (event: EventOf<Name, Tool>, context: HookContext<OptionsOf<Shapes>>) => Reply | Promise<Reply>;
};

/** Declares a hook, and runs it on standard input if its file is the one that `tsx` was given. */
export function defineHook<Shapes extends OptionShapes = Record<never, never>, const Tool extends string = string>(
  meta: { filename: string },
  hook: Hook<Shapes, Tool>,
): Hook<Shapes, Tool> {
  const main = process.argv[1];
  if (main && !main.endsWith('.cjs') && existsSync(main)) {
    const file = meta.filename;
    if (realpathSync(main) === realpathSync(file)) {
      void import('./alone.ts').then(({ runAlone }) => runAlone(file, hook as unknown as Hook, process.argv.slice(2)));
    }
  }
  return hook;
}
