// An Iceberg table's schemas, and how their fields are found in data files.
import { InlayError, located } from '../../../base/errors.js';
import { fromHex } from '../../../base/hex.js';
import { parseJson } from '../../../base/json.js';
import { checkLimit, type Limits } from '../../../base/limits.js';
import { show } from '../../../base/show.js';
import { notationOf } from '../../../schema/descriptions/iceberg.js';
import type { FieldMatcher } from '../../../schema/field-ids.js';
import { parseType } from '../../../schema/parse.js';
import { EDGE_ALGORITHMS } from '../../../schema/print.js';
import { unshredded } from '../../../schema/shredding.js';
import {
  childName,
  entryTypes,
  type Field,
  isLeaf,
  type LeafType,
  NULL,
  type StructType,
  structOf,
  type Type,
} from '../../../schema/types.js';
import { lacking } from '../log.js';
import type { Json, TableMetadata } from './metadata.js';

const PRIMITIVE =
  /^(boolean|int|long|float|double|date|time|timestamp(tz)?(_ns)?|string|uuid|binary|fixed\[\d+\]|decimal\(\d+,\d+\))$/;
const GEOSPATIAL = /^(geometry|geography)\s*(?:\((.*)\))?$/is;

function geospatialType(text: string, nullable: boolean): LeafType | undefined {
  const [, name, inside = ''] = GEOSPATIAL.exec(text) ?? [];
  if (!name) return undefined;
  const kind = name.toLowerCase() as 'geometry' | 'geography';
  const parts = inside.split(',').map((part) => part.trim().replace(/^'(.*)'$/s, '$1'));
  const algorithm = kind === 'geography' && parts.length > 1 ? EDGE_ALGORITHMS.indexOf(parts.pop()!.toLowerCase()) : 0;
  const crs = parts.join();
  if (algorithm < 0) return undefined;
  return { kind, nullable, ...(crs && crs !== 'OGC:CRS84' && { crs }), ...(algorithm > 0 && { algorithm }) };
}

/** A value in the specification's JSON form, as `write` takes it. */
function defaultOf(type: Type, json: unknown): unknown {
  if (json === null || json === undefined) return null;
  const items = (list: unknown, of: Type): unknown[] => [list].flat().map((item) => defaultOf(of, item));
  if (type.kind === 'bytes') return fromHex(String(json)) ?? json;
  if (type.kind === 'float') return Number(json);
  if (type.kind === 'list') return items(json, type.element);
  if (type.kind === 'map') {
    const [keys, values] = entryTypes(type).map((part, i) => items((json as Json)[i ? 'values' : 'keys'], part));
    return new Map(keys.map((key, i) => [key, values[i]]));
  }
  if (type.kind !== 'struct') return json;
  const memberOf = ({ id, type, defaultValue = null }: Field): unknown =>
    Object.hasOwn(Object(json), id!) ? defaultOf(type, (json as Json)[id!]) : defaultValue;
  return Object.fromEntries(type.fields.map((field) => [field.name, memberOf(field)]));
}

/** A column outside any list, with the fields that lead from the row to it. */
export interface Column {
  fields: Field[];
  type: LeafType;
}

export function columnsById(
  row: StructType,
  above: Field[] = [],
  found = new Map<number, Column>(),
): Map<number, Column> {
  for (const field of row.fields) {
    const { id, type } = field;
    if (isLeaf(type)) found.set(id!, { fields: [...above, field], type });
    else if (type.kind === 'struct') columnsById(type, [...above, field], found);
  }
  return found;
}

export class TableSchemas {
  /** The oldest first. */
  private readonly described: Json[];
  private readonly types = new Map<Json, StructType>();
  private readonly columns = new Map<Json, Map<number, Column>>();
  private mappedNames: Map<unknown, unknown[]> | undefined;

  constructor(
    private readonly metadata: TableMetadata,
    private readonly limits: Limits,
  ) {
    const { json } = metadata;
    this.described = json.schemas ? metadata.objects(json, 'schemas') : [Object(json.schema)];
  }

  /** Without an id, the current schema. */
  rowType(given?: unknown): StructType {
    const { json } = this.metadata;
    const id = given ?? json['current-schema-id'];
    const described = this.described.find((one) => (one['schema-id'] ?? 0) === id);
    if (!described && !json.schema) throw this.metadata.wrong(`it has no schema ${show(id)}`);
    return this.typeFor(described ?? Object(json.schema));
  }

  /** A column as the last schema that had it describes it. Partitions and deletes outlive their columns. */
  latestColumn(id: number): Column | undefined {
    for (const described of this.described.toReversed()) {
      if (!this.columns.has(described)) this.columns.set(described, columnsById(this.typeFor(described)));
      const column = this.columns.get(described)!.get(id);
      if (column) return column;
    }
    return undefined;
  }

  /** A stored field without an id is known by the table's name mapping. */
  readonly match: FieldMatcher = ({ id, name }, stored) => {
    const found = stored.find((field) => field.id === id);
    if (found || stored.every((field) => field.id !== undefined)) return found;
    const names = this.mappedNamesOf(id);
    if (!names) {
      if (stored.some((field) => field.id !== undefined)) return undefined;
      if (this.described.length === 1) return stored.find((field) => field.name === name);
      throw new InlayError('invalid-file', 'the file has no field ids, and its table has no name mapping');
    }
    return stored.find((field) => field.id === undefined && names.includes(field.name));
  };

  /** The names that a field has in files without ids. Undefined if the table has no name mapping. */
  mappedNamesOf(id: number | undefined): unknown[] | undefined {
    const mapping = this.metadata.property('schema.name-mapping.default');
    return mapping === undefined ? undefined : ((this.mappedNames ??= this.parseMapping(mapping)).get(id) ?? []);
  }

  private parseMapping(text: string): Map<unknown, unknown[]> {
    const parsed = parseJson(text);
    if (parsed === undefined) throw this.metadata.wrong('its name mapping is not JSON');
    // Some tools put the list in a struct, as a schema has it.
    const fields = Object(parsed).fields ?? parsed;
    const all = this.metadata.objects({ fields }, 'fields');
    for (const entry of all) for (const inner of this.metadata.objects(entry, 'fields')) all.push(inner);
    return new Map(all.map((entry) => [entry['field-id'], [entry.names].flat()]));
  }

  private typeFor(described: Json): StructType {
    try {
      if (!this.types.has(described)) this.types.set(described, this.structOf(described, false, 0));
      return this.types.get(described)!;
    } catch (error) {
      throw located(error, { file: this.metadata.name });
    }
  }

  private structOf(described: Json, nullable: boolean, depth: number, parent?: string): StructType {
    const { metadata } = this;
    const fields = metadata.objects(described, 'fields').map((one): Field => {
      const name = metadata.text(one, 'name');
      const type = this.typeOf(one.type, one.required !== true, depth + 1, childName(parent, name));
      const defaultValue = defaultOf(type, one['initial-default']);
      return { name, type, id: Number(metadata.integer(one, 'id')), ...(defaultValue !== null && { defaultValue }) };
    });
    for (const key of ['name', 'id'] as const)
      if (new Set(fields.map((field) => field[key])).size < fields.length)
        throw metadata.wrong(`two fields of a schema have the same ${key}`);
    return structOf(fields, nullable);
  }

  private typeOf(given: unknown, nullable: boolean, depth: number, column: string): Type {
    checkLimit(this.limits, 'depth', depth, "the depth of the table's schema");
    if (typeof given === 'string') {
      const name = given.toLowerCase().replace(/\s/g, '');
      if (name === 'unknown') return NULL;
      if (name === 'variant') return unshredded(nullable);
      const type = PRIMITIVE.test(name)
        ? { ...parseType(notationOf(name)), nullable }
        : geospatialType(given, nullable);
      if (type) return type;
    }
    const described: Json = Object(given);
    const part = (name: string): Field => ({
      name,
      type: this.typeOf(described[name], name !== 'key' && described[`${name}-required`] !== true, depth + 1, column),
      id: Number(this.metadata.integer(described, `${name}-id`)),
    });
    if (described.type === 'struct') return this.structOf(described, nullable, depth, column);
    if (described.type === 'map') return { kind: 'map', nullable, element: structOf([part('key'), part('value')]) };
    if (described.type !== 'list') throw lacking(this.metadata.name, `the type ${show(given)} for ${column}`);
    const { type, id } = part('element');
    return { kind: 'list', nullable, element: type, elementId: id };
  }
}
