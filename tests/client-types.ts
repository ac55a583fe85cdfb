/** Checked by `npm run typecheck`: each field that we parse must exist in the client's own types, with a type that fits. */
import type { HookInput } from '@anthropic-ai/claude-agent-sdk';
import type { EventName, EventOf } from '../lib/runtime/events.ts';

type Named<Type> = { [Key in keyof Type as string extends Key ? never : Key]: Type[Key] };
type Theirs<Name> = Extract<HookInput, { hook_event_name: Name }>;

type Mismatched<Ours, Client> = {
  [Key in keyof Ours]-?: Key extends keyof Client
    ? unknown extends Client[Key]
      ? never
      : NonNullable<Client[Key]> extends Ours[Key]
        ? never
        : Key
    : Key;
}[keyof Ours];

type None<Fields extends never> = Fields;
export type Mismatches = None<{ [Name in EventName]: Mismatched<Named<EventOf<Name>>, Theirs<Name>> }[EventName]>;
