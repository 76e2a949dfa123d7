// Compares the fields that another program's description lists with those of a struct.
import { type Json, objectsIn } from '../../base/json.js';
import type { Field } from '../types.js';

/** Whether `described` lists these fields and no others, in their order, and each `fits`. */
export function listsFields(
  described: unknown,
  fields: readonly Field[],
  fits: (entry: Json, field: Field) => boolean,
): boolean {
  const entries = objectsIn(described);
  return (
    entries.length === fields.length &&
    fields.every((field, i) => entries[i].name === field.name && fits(entries[i], field))
  );
}
