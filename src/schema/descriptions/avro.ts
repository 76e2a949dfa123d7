// An Avro schema names a class for its records, so it is kept whole where it fits the columns, and else dropped.

import { isObject, type Json } from '../../base/json.js';
import { printRequired } from '../print.js';
import { entryTypes, isLeaf, type LeafType, type StructType, type Type } from '../types.js';
import { listsFields } from './json.js';

/** What each of Avro's types and logical types is stored as, by Inlay's names. */
const STORED_AS = new Map(
  Object.entries({
    null: /^null$/,
    boolean: /^bool$/,
    int: /^int(8|16|32)$/,
    long: /^int64$/,
    float: /^float$/,
    double: /^double$/,
    bytes: /^(bytes|bson)$/,
    string: /^(string|enum|json)$/,
    enum: /^(string|enum)$/,
    uuid: /^(string|uuid)$/,
    date: /^date$/,
    'time-millis': /^time\(ms\)$/,
    'time-micros': /^time\(us\)$/,
    'timestamp-millis': /^timestamp$/,
    'timestamp-micros': /^timestamp\(us\)$/,
    'timestamp-nanos': /^timestamp\(ns\)$/,
    'local-timestamp-millis': /^timestamp\(ms,local\)$/,
    'local-timestamp-micros': /^timestamp\(us,local\)$/,
    'local-timestamp-nanos': /^timestamp\(ns,local\)$/,
  }),
);

function fitsLeaf(schema: Json, type: LeafType): boolean {
  const name = printRequired(type);
  if (schema.logicalType === 'decimal') return name === `decimal(${schema.precision},${schema.scale ?? 0})`;
  const stored = STORED_AS.get(schema.logicalType as string) ?? STORED_AS.get(schema.type as string);
  if (stored) return stored.test(name);
  return schema.type === 'fixed' && (name === `bytes(${schema.size})` || (name === 'int96' && schema.size === 12));
}

/** A new file stores a decimal in the smallest physical type, where Avro's reader insists on the bytes that it names. */
const changesStorage = (schema: Json): boolean => schema.logicalType === 'decimal';

export function avroSchemaFor(described: Json, root: StructType, isCopy: boolean): Json | undefined {
  const named = new Map<unknown, Json>();
  const lastPart = (name: unknown): string | undefined => String(name).split('.').at(-1);

  function fitsUnion(union: unknown[], type: Type): boolean {
    const members = union.filter((member) => member !== 'null');
    if (type.nullable && members.length === union.length && members.length === 1) return false;
    if (members.length === 1) return fits(members[0], type, true);
    // A union of several types is stored as a struct with a field for each.
    const fields = type.kind === 'struct' ? type.fields : [];
    return (
      fields.length === members.length &&
      fields.every((field, i) => field.name === `member${i}` && fits(members[i], field.type, true))
    );
  }

  function fits(given: unknown, type: Type, allowsNull = false): boolean {
    if (Array.isArray(given)) return fitsUnion(given, type);
    if (type.nullable && !allowsNull && type.kind !== 'null') return false;
    const schema = isObject(given) ? given : (named.get(lastPart(given)) ?? { type: given });
    if (schema.name) named.set(lastPart(schema.name), schema);
    if (isLeaf(type)) return fitsLeaf(schema, type) && (isCopy || !changesStorage(schema));
    if ('fields' in type)
      return (
        schema.type === 'record' &&
        listsFields(schema.fields, type.fields, (entry, field) => fits(entry.type, field.type))
      );
    if (type.kind === 'list') return schema.type === 'array' && fits(schema.items, type.element);
    const [key, value] = entryTypes(type);
    return schema.type === 'map' && key.kind === 'string' && fits(schema.values, value);
  }

  return fits(described, root) ? described : undefined;
}
