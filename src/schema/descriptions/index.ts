// Many writers put their own description of the columns among a file's key-values, and their readers believe it over
// the Parquet schema. Each description is checked against the columns that are being written, and against nothing else.
// So it does not matter how those columns came about: by selecting, casting, renaming, merging or partitioning.

import { isObject, type Json } from '../../base/json.js';
import { COLUMN_DESCRIPTION, type KeyValues } from '../key-values.js';
import type { StructType } from '../types.js';
import { avroSchemaFor } from './avro.js';
import { huggingFaceFor } from './hugging-face.js';
import { icebergSchemaFor } from './iceberg.js';
import { sparkSchemaFor } from './spark.js';

/** Each gives a description that is true of the columns, or undefined where it cannot make one. */
const RESTATERS: Record<string, (described: Json, type: StructType, isCopy: boolean) => unknown> = {
  'org.apache.spark.sql.parquet.row.metadata': sparkSchemaFor,
  'parquet.avro.schema': avroSchemaFor,
  'avro.schema': avroSchemaFor,
  'iceberg.schema': icebergSchemaFor,
  huggingface: huggingFaceFor,
};

function restated(key: string, text: string, type: StructType, isCopy: boolean): string | undefined {
  try {
    const described: unknown = JSON.parse(text);
    const result = isObject(described) ? RESTATERS[key](described, type, isCopy) : undefined;
    const json = JSON.stringify(result);
    return json === JSON.stringify(described) ? text : json;
  } catch (error) {
    // Text that is not JSON, or is nested past the stack's depth, describes nothing.
    if (error instanceof SyntaxError || error instanceof RangeError) return undefined;
    throw error;
  }
}

/**
 * The key-values with each description made true of `type`, or left out. Those that Inlay does not parse, such as a
 * Protocol Buffers descriptor, also depend on how lists are laid out. They hold only where `isCopy` says that the
 * column chunks are copied under their own schema.
 */
export function restateDescriptions(type: StructType, keyValues: KeyValues, isCopy = false): KeyValues {
  return Object.fromEntries(
    Object.entries(keyValues).flatMap(([key, text]) => {
      if (!COLUMN_DESCRIPTION.test(key)) return [[key, text]];
      const kept = Object.hasOwn(RESTATERS, key) ? restated(key, text, type, isCopy) : isCopy ? text : undefined;
      return kept === undefined ? [] : [[key, kept]];
    }),
  );
}
