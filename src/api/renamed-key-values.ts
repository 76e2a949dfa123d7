// Key-values describe columns by name. When a column is renamed, its description must follow it, and must not pass to
// another column that takes its name. file/write/carried.ts later checks the result against the file that is written.

import { isObject, type Json, objectsIn } from '../base/json.js';
import { restateDescriptions } from '../schema/descriptions/index.js';
import { parseGeoMetadata } from '../schema/geoparquet.js';
import type { KeyValues } from '../schema/key-values.js';
import type { Projected } from '../schema/projection.js';
import { isList, type ListType, type StructType, type Type } from '../schema/types.js';

type Names = ReadonlyMap<string, string>;

/** Nested fields that get a new name count as new fields, of which nothing is said. */
function withoutRenamedFields(before: Type, after: Type, isRow = false): Type {
  if (before === after) return before;
  if (isList(before)) return { ...before, element: withoutRenamedFields(before.element, (after as ListType).element) };
  const fields = (before as StructType).fields.flatMap((field, i) => {
    const { name, type } = (after as StructType).fields[i];
    return isRow || name === field.name ? { ...field, type: withoutRenamedFields(field.type, type) } : [];
  });
  return { ...(before as StructType), fields };
}

const withKeys = (object: object, names: Names): Json =>
  Object.fromEntries(
    Object.entries(object).flatMap(([name, value]) => (names.has(name) ? [[names.get(name), value]] : [])),
  );

const withFieldNames = (described: Json, names: Names): Json => ({
  ...described,
  fields: objectsIn(described.fields).map((field) => ({ ...field, name: names.get(field.name as string) })),
});

function renamedPandas(frame: Json, names: Names): Json {
  const columns = objectsIn(frame.columns).map((column) => {
    const stored = (column.field_name ?? String(column.name)) as string;
    const name = names.get(stored);
    return name === stored ? column : { ...column, name, field_name: name };
  });
  const index = (frame.index_columns as string[]).map((level) => names.get(level) ?? level);
  return { ...frame, columns, index_columns: index };
}

function renamedGeo(text: string, names: Names): string | undefined {
  const geo = parseGeoMetadata(text);
  if (!geo.columns) return text;
  const columns = withKeys(geo.columns, names);
  for (const { covering } of objectsIn(Object.values(columns))) {
    const sides = isObject(covering) && isObject(covering.bbox) ? Object.values(covering.bbox) : [];
    for (const path of sides) if (Array.isArray(path)) path[0] = names.get(path[0]);
  }
  return JSON.stringify({ ...geo, primary_column: names.get(geo.primary_column!), columns });
}

/** Each takes a description that is true of the columns under their old names. */
const RENAMERS: Record<string, (described: Json, names: Names) => Json> = {
  'org.apache.spark.sql.parquet.row.metadata': withFieldNames,
  'iceberg.schema': withFieldNames,
  huggingface: ({ info }, names) => ({ info: { features: withKeys((info as Json).features as Json, names) } }),
  pandas: renamedPandas,
};

/** Avro allows only some names, and R's attributes cannot be edited. */
const DROPPED = ['parquet.avro.schema', 'avro.schema', 'r'];

export async function renamedKeyValues(
  keyValues: KeyValues,
  { converted: before, renamed: after }: Projected,
): Promise<KeyValues> {
  const names = new Map(before.fields.map(({ name }, i) => [name, after.fields[i].name]));
  const described = withoutRenamedFields(before, after, true) as StructType;
  let restated = restateDescriptions(described, keyValues);
  if ('ARROW:schema' in restated || 'pandas' in restated)
    restated = (await import('../formats/arrow/metadata.js')).withArrowNames(described, restated, names);
  const entries = Object.entries(restated).flatMap(([key, text]) => {
    if (DROPPED.includes(key)) return [];
    if (key === 'geo') return [[key, renamedGeo(text, names)]];
    return [[key, Object.hasOwn(RENAMERS, key) ? JSON.stringify(RENAMERS[key](JSON.parse(text), names)) : text]];
  });
  return Object.fromEntries(entries);
}
