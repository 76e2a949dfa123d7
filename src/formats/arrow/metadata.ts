// What Arrow and pandas know of a table beyond its Parquet types travels in its key-value metadata. That is kept as it
// came, and updated to fit the columns whenever those are written.

import { fromBase64 } from '#host/bytes';
import { toBase64 } from '../../base/base64.js';
import { expectBadInput } from '../../base/errors.js';
import { isUnannotatedGeo } from '../../schema/geoparquet.js';
import { COLUMN_DESCRIPTION, type KeyValues } from '../../schema/key-values.js';
import { durationOf, type Field, hasDurations, type StructType } from '../../schema/types.js';
import { CONTINUATION, decodeHeader, encodeHeader, int32At } from './message.js';
import {
  type ArrowField,
  type ArrowSchema,
  type ArrowType,
  canIndex,
  EXTENSION,
  EXTENSION_METADATA,
  Id,
  OWN_TYPE,
  Unit,
  WIDE_INDICES,
} from './model.js';
import { pandasFor } from './pandas.js';
import { arrowFields, byName, fits } from './type-out.js';

const ARROW_SCHEMA = 'ARROW:schema';

const schemaText = (schema: ArrowSchema): string => toBase64(encodeHeader({ bodyLength: 0, schema }));

/** One write asks for the same text several times, and a dataset does so for each of its files. */
let last: { text: string; schema: ArrowSchema | undefined } | undefined;

function schemaOfText(text = ''): ArrowSchema | undefined {
  if (last?.text !== text) last = { text, schema: decodeSchemaText(text) };
  return last.schema;
}

/** The text is only advice, so damage to it leaves the Parquet types to speak for themselves. */
function decodeSchemaText(text: string): ArrowSchema | undefined {
  try {
    const bytes = fromBase64(text);
    return decodeHeader(bytes.subarray(int32At(bytes, 0) === CONTINUATION ? 8 : 4)).schema;
  } catch (error) {
    expectBadInput(error);
    return undefined;
  }
}

/** A Table holds no dictionary of nested values. */
function withoutNestedDictionaries(field: ArrowField): ArrowField {
  const type = field.type.dictionary?.children ? field.type.dictionary : field.type;
  return { ...field, type: { ...type, children: type.children?.map(withoutNestedDictionaries) } };
}

export function keyValuesOfSchema({ fields, metadata }: ArrowSchema): KeyValues {
  const text = schemaText({ fields: fields.map(withoutNestedDictionaries) });
  const entries = [...(metadata ?? [])].map(([key, value]) => [key ?? '', value ?? '']);
  return { ...Object.fromEntries(entries), [ARROW_SCHEMA]: text };
}

/**
 * Arrow's schema holds a copy of the key-values. These ones were dropped or updated on purpose, so the copy must not
 * bring them back.
 */
const isRestated = (key: string): boolean =>
  /^(geo$|inlay\.|org\.apache\.spark\.)/.test(key) || COLUMN_DESCRIPTION.test(key);

/** The Arrow schema of these columns, with their key-values. `numRows` is given where it is known. */
export function arrowSchemaOf(type: StructType, keyValues: KeyValues = {}, numRows?: number): ArrowSchema {
  const earlier = schemaOfText(keyValues[ARROW_SCHEMA]);
  const copied = [...(earlier?.metadata ?? [])].filter(([key]) => !isRestated(key));
  const metadata = new Map([...copied, ...Object.entries(keyValues)]);
  for (const [key, value] of metadata) if (value === undefined) metadata.delete(key);
  metadata.delete(ARROW_SCHEMA);
  const known = byName(earlier?.fields ?? []);
  function isAsBefore({ name, type }: Field): boolean {
    const [was, unit] = [known.get(name), durationOf(type)];
    return was !== undefined && fits(type, was) && (!unit || Unit[unit] === was.type.unit);
  }
  // R's attributes, such as the labels of a column's values, are in a form of its own that cannot be edited here.
  if (earlier && metadata.has('r') && !(type.fields.length === known.size && type.fields.every(isAsBefore)))
    metadata.delete('r');
  if (metadata.has('pandas')) {
    const columns = type.fields.map((field) => [field.name, !known.has(field.name) || isAsBefore(field)] as const);
    const pandas = pandasFor(metadata.get('pandas')!, new Map(columns), numRows);
    if (pandas === undefined) metadata.delete('pandas');
    else metadata.set('pandas', pandas);
  }
  return { fields: arrowFields(type.fields, earlier?.fields), metadata };
}

/** Far quicker than encoding both. An empty Map is as good as none. */
function isAlike(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (a instanceof Map || b instanceof Map) {
    const hasEntries = (a as Map<string, string>)?.size || (b as Map<string, string>)?.size;
    return !hasEntries || isAlike([...((a as []) ?? [])], [...((b as []) ?? [])]);
  }
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return false;
  for (const key in a) if (!isAlike(a[key as keyof object], b[key as keyof object])) return false;
  for (const key in b) if (!(key in a) && !isAlike(undefined, b[key as keyof object])) return false;
  return true;
}

const hasDictionary = ({ type }: ArrowField): boolean =>
  type.typeId === Id.dictionary || !!type.children?.some(hasDictionary);

const leafTypes = ({ type }: ArrowField): ArrowType[] => type.children?.flatMap(leafTypes) ?? [type];

/** A column of GeoParquet 1 gains no extension type either, since readers may not know it. */
function keepUnannotated(type: StructType, fields: ArrowField[], earlier: readonly ArrowField[] = []): void {
  for (const [i, { name, type: own }] of type.fields.entries()) {
    if (!isUnannotatedGeo(own)) continue;
    const was = earlier.find((field) => field.name === name)?.metadata;
    for (const key of [EXTENSION, EXTENSION_METADATA, OWN_TYPE]) if (!was?.has(key)) fields[i].metadata!.delete(key);
  }
}

/**
 * The last result for each type, where it does not depend on the rows. A dataset asks for the same one for each of its
 * files.
 */
const lastAnswers = new WeakMap<StructType, { asked: KeyValues; answer: KeyValues }>();

/** The key-values for a Parquet file of these columns. pyarrow shows only those inside ARROW:schema, so all go there too. */
export function updatedKeyValues(
  type: StructType,
  keyValues: KeyValues,
  numRows?: number,
  mostDistinct: readonly number[] = [],
): KeyValues {
  const known = lastAnswers.get(type);
  if (known && isAlike(Object.entries(known.asked), Object.entries(keyValues))) return known.answer;
  const schema = arrowSchemaOf(type, keyValues, numRows);
  const hasCategories = schema.fields.some(hasDictionary);
  // pyarrow and Polars refuse a chunk with more categories than the indices can count.
  for (const [leaf, arrow] of hasCategories ? schema.fields.flatMap(leafTypes).entries() : []) {
    if (arrow.typeId === Id.dictionary && !canIndex(arrow, mostDistinct[leaf] ?? 0)) arrow.indices = WIDE_INDICES;
  }
  const answer = keyValuesWith(schema, type, keyValues);
  if (!hasCategories && !schema.metadata!.has('pandas')) lastAnswers.set(type, { asked: keyValues, answer });
  return answer;
}

function keyValuesWith(schema: ArrowSchema, type: StructType, keyValues: KeyValues): KeyValues {
  const own = Object.fromEntries(schema.metadata!);
  const earlier = schemaOfText(keyValues[ARROW_SCHEMA]);
  keepUnannotated(type, schema.fields, earlier?.fields);
  if (!earlier) return hasDurations(type) ? { ...own, [ARROW_SCHEMA]: schemaText(schema) } : own;
  if (isAlike([schema.fields, schema.metadata], [earlier.fields, earlier.metadata]))
    return { ...own, [ARROW_SCHEMA]: keyValues[ARROW_SCHEMA] };
  const text = schemaText(schema);
  return { ...own, [ARROW_SCHEMA]: text === schemaText(earlier) ? keyValues[ARROW_SCHEMA] : text };
}

/** The key-value metadata updated to fit `type`, and then with new names for the columns of Arrow's schema. */
export function withArrowNames(type: StructType, keyValues: KeyValues, names: ReadonlyMap<string, string>): KeyValues {
  const { [ARROW_SCHEMA]: text, ...others } = updatedKeyValues(type, keyValues);
  const fields = schemaOfText(text)?.fields.map((field) => ({ ...field, name: names.get(field.name!)! }));
  return fields ? { ...others, [ARROW_SCHEMA]: schemaText({ fields }) } : others;
}

/** For each leaf, whether it holds categories: its dictionary's order, and its unused values, then mean something. */
export function categoryLeaves(type: StructType, keyValues: KeyValues): boolean[] {
  if (!schemaOfText(keyValues[ARROW_SCHEMA])?.fields.some(hasDictionary)) return [];
  const { fields } = arrowSchemaOf(type, keyValues);
  return fields.flatMap(leafTypes).map(({ typeId }) => typeId === Id.dictionary);
}
