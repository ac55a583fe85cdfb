/** A stored format has its own version, schema and migrations. Each record or state file has its version in `v`. */
import type { ZodMiniType } from 'zod/mini';
import type { Fields } from '../values.ts';

export interface Format {
  /** For messages, as in "the handoff format". */
  name: string;
  /** Raise it when an older Hookline would misread what is written now. A new optional field needs no new version. */
  version: number;
  /** The fields that readers rely on. It is a function, so that an event builds only the schemas that it uses. */
  schema: () => ZodMiniType;
  /** By version, the step that turns a record of that version into one of the next. */
  migrations?: Record<number, (record: Fields) => Fields>;
}

export class NewerFormatError extends Error {}

const schemas = new WeakMap<Format, ZodMiniType>();

/**
 * The record in the current version, with its unknown fields. Nothing if it does not fit the schema. A record without
 * a version, as people and other tools write them, counts as version 1.
 */
export function loadRecord(record: Fields, format: Format, file: string): Fields | undefined {
  const stored = typeof record.v === 'number' ? record.v : 1;
  if (stored > format.version) {
    throw new NewerFormatError(
      `${file} has version ${stored} of the ${format.name} format, and this Hookline reads up to version ${format.version}. Update Hookline.`,
    );
  }
  let current = record;
  for (let version = stored; version < format.version; version++) {
    const migrate = format.migrations?.[version];
    if (!migrate) return undefined;
    current = { ...migrate(current), v: version + 1 };
  }
  if (!schemas.has(format)) schemas.set(format, format.schema());
  return schemas.get(format)?.safeParse(current).success ? current : undefined;
}
