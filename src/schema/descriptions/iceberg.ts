// An Iceberg schema is one version of a table's, so it is kept whole where it fits the columns, and else dropped.

import { isObject, type Json } from '../../base/json.js';
import { printRequired } from '../print.js';
import type { Field, StructType } from '../types.js';
import { listsFields } from './json.js';

/** Inlay's names for the types that Iceberg names otherwise. */
const NAMES = new Map(
  Object.entries({
    boolean: 'bool',
    int: 'int32',
    long: 'int64',
    binary: 'bytes',
    time: 'time(us)',
    timestamp: 'timestamp(us,local)',
    timestamptz: 'timestamp(us)',
    timestamp_ns: 'timestamp(ns,local)',
    timestamptz_ns: 'timestamp(ns)',
  }),
);

/** A primitive type of Iceberg, in the notation of Inlay. */
export const notationOf = (name: string): string =>
  NAMES.get(name) ?? name.replace(/^fixed\[(\d+)\]$/, 'bytes($1)').replaceAll(' ', '');

function fits({ id, required, type: described }: Json, { id: ownId, type }: Omit<Field, 'name'>): boolean {
  if (id !== ownId || (required && type.nullable)) return false;
  if (typeof described === 'string')
    return notationOf(described) === (type.kind === 'variant' ? type.kind : printRequired(type));
  if (!isObject(described) || described.type !== type.kind) return false;
  const part = (name: string): Json => ({
    id: described[`${name}-id`],
    required: described[`${name}-required`],
    type: described[name],
  });
  if (type.kind === 'struct') return listsFields(described.fields, type.fields, fits);
  if (type.kind === 'list') return fits(part('element'), { id: type.elementId, type: type.element });
  return type.kind === 'map' && (type.element as StructType).fields.every((field) => fits(part(field.name), field));
}

export function icebergSchemaFor(described: Json, type: StructType): Json | undefined {
  return listsFields(described.fields, type.fields, fits) ? described : undefined;
}
