// Spark's schema, as `StructType.json` prints it. It alone holds comments, collations, intervals and user-defined
// types such as the vectors of MLlib, so what still fits is kept, and the other columns get Spark's plain type.

import { isObject, type Json, objectsIn } from '../../base/json.js';
import { printRequired } from '../print.js';
import { entryTypes, isLeaf, type LeafType, type StructType, type Type } from '../types.js';

/** The type that Spark gives a Parquet column by itself, by Inlay's name for that column's type. */
const PLAIN_TYPES: Record<string, string> = {
  bool: 'boolean',
  int8: 'byte',
  int16: 'short',
  int32: 'integer',
  int64: 'long',
  uint8: 'short',
  uint16: 'integer',
  uint32: 'long',
  uint64: 'decimal(20,0)',
  float: 'float',
  double: 'double',
  string: 'string',
  enum: 'string',
  json: 'string',
  bytes: 'binary',
  bson: 'binary',
  date: 'date',
  int96: 'timestamp',
  timestamp: 'timestamp',
  'timestamp(us)': 'timestamp',
  'timestamp(ms,local)': 'timestamp_ntz',
  'timestamp(us,local)': 'timestamp_ntz',
};

/** The other types that Spark stores as each. */
const REFINED_TYPES: Record<string, RegExp> = {
  int32: /^interval (year|month)/,
  int64: /^interval (day|hour|minute|second)/,
  string: /^(char|varchar)\(|^string collate /,
  'time(us)': /^time\(/,
  null: /^void$/,
};

function leafFor(described: unknown, type: LeafType): unknown {
  const name = type.kind === 'bytes' ? type.kind : printRequired(type);
  if (typeof described === 'string' && REFINED_TYPES[name]?.test(described)) return described;
  return type.kind === 'decimal' && type.precision <= 38 ? name : PLAIN_TYPES[name];
}

const withoutNullability = (type: unknown): string | undefined =>
  JSON.stringify(type, (key, value) => (/^(nullable|containsNull|valueContainsNull)$/.test(key) ? undefined : value));

/** Undefined where Spark has no type for a part of `type`. */
function typeFor(described: unknown, type: Type): unknown {
  const was = isObject(described) ? described : {};
  if (was.type === 'udt') {
    const plain = typeFor(was.sqlType, type);
    return plain && withoutNullability(plain) === withoutNullability(was.sqlType) ? was : plain;
  }
  if (isLeaf(type)) return leafFor(described, type);
  switch (type.kind) {
    case 'variant':
      return described === 'variant' ? described : undefined;
    case 'struct':
      return sparkSchemaFor(was, type);
    case 'list': {
      const elementType = typeFor(was.elementType, type.element);
      return elementType && { type: 'array', elementType, containsNull: type.element.nullable };
    }
    case 'map': {
      const [key, value] = entryTypes(type);
      const [keyType, valueType] = [typeFor(was.keyType, key), typeFor(was.valueType, value)];
      return keyType && valueType && { type: 'map', keyType, valueType, valueContainsNull: value.nullable };
    }
  }
}

export function sparkSchemaFor(described: Json, struct: StructType): Json | undefined {
  const known = new Map(objectsIn(described.fields).map((field) => [field.name, field]));
  const fields = struct.fields.map(({ name, type: own }) => {
    const was = known.get(name);
    const type = typeFor(was?.type, own);
    // A field's metadata may speak of its type, as a collation or a length does.
    const isSame = was && withoutNullability(type) === withoutNullability(was.type);
    return { name, type, nullable: own.nullable, metadata: (isSame && was.metadata) || {} };
  });
  return fields.every(({ type }) => type) ? { type: 'struct', fields } : undefined;
}
