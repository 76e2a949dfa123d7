// Types are plain data, so that they can cross to a worker.

export type TimeUnit = 'ms' | 'us' | 'ns';

/** From the coarsest to the finest, as Arrow numbers them. */
export const DURATION_UNITS = ['s', 'ms', 'us', 'ns'] as const;
export type DurationUnit = (typeof DURATION_UNITS)[number];

export type Scalar =
  | { kind: 'null' | 'bool' | 'string' | 'enum' | 'json' | 'bson' | 'uuid' | 'date' | 'interval' | 'int96' }
  // An int64 with a `duration` counts a length of time in that unit. Only Arrow's schema can store the unit.
  | { kind: 'int'; bits: 8 | 16 | 32 | 64; signed: boolean; duration?: DurationUnit }
  // A float that was inferred from a stream's first rows `isExact`: nobody chose to have later values rounded to it.
  | { kind: 'float'; bits: 16 | 32 | 64; isExact?: boolean }
  | { kind: 'decimal'; precision: number; scale: number }
  | { kind: 'bytes'; size?: number }
  | { kind: 'time' | 'timestamp'; unit: TimeUnit; local: boolean }
  // A column of GeoParquet 1 is plain bytes in its file's schema. It stays so, since many readers refuse the annotation.
  | { kind: 'geometry' | 'geography'; crs?: string; algorithm?: number; isUnannotated?: boolean };

export type LeafType = Scalar & {
  nullable: boolean;
  /** The type of a table's column, where a file of the table stores it as this other one. */
  promotedTo?: Scalar;
};

/** A map is a list whose element is a struct of `key` and `value`. */
export interface ListType {
  kind: 'list' | 'map';
  nullable: boolean;
  element: Type;
  /** The field id of a list's element. */
  elementId?: number;
}

/** A variant is held as the struct that stores it. */
export interface StructType {
  kind: 'struct' | 'variant';
  nullable: boolean;
  fields: Field[];
  /** Set where a file annotates the struct as FILE, to the signature of the fields that it has there. */
  fileFields?: string;
}

export type Type = LeafType | ListType | StructType;

export interface Field {
  name: string;
  type: Type;
  /** The field id of table formats such as Iceberg. It is kept from file to file, and has no notation. */
  id?: number;
  /** What the field reads as from a file that lacks it: a JavaScript value, in any form that `write` takes. */
  defaultValue?: unknown;
}

export const MAX_PRECISION = 76;
/** Decimal places of a second. */
export const UNIT_PLACES: Record<TimeUnit, number> = { ms: 3, us: 6, ns: 9 };

export const STRING: LeafType = { kind: 'string', nullable: false };
export const BYTES: LeafType = { kind: 'bytes', nullable: false };
export const NULL: LeafType = { kind: 'null', nullable: true };

export const orNull = <T extends Type>(type: T): T => (type.nullable ? type : { ...type, nullable: true });

export function structOf(fields: Field[], nullable = false): StructType {
  return { kind: 'struct', nullable, fields };
}

export function mapOf(key: Type, value: Type, nullable = false): ListType {
  const fields = [
    { name: 'key', type: key },
    { name: 'value', type: value },
  ];
  return { kind: 'map', nullable, element: structOf(fields) };
}

export function entryTypes(map: ListType): [key: Type, value: Type] {
  const [key, value] = (map.element as StructType).fields;
  return [key.type, value.type];
}

export function isList(type: Type): type is ListType {
  return type.kind === 'list' || type.kind === 'map';
}

export function isStruct(type: Type): type is StructType {
  return type.kind === 'struct' || type.kind === 'variant';
}

export function isLeaf(type: Type): type is LeafType {
  return !isList(type) && !isStruct(type);
}

export function isNumber({ kind }: Type): boolean {
  return kind === 'int' || kind === 'float' || kind === 'decimal';
}

export function isText(type: Type): boolean {
  return type.kind === 'string' || type.kind === 'enum' || type.kind === 'json';
}

export function isInt64(type: Type): type is Extract<LeafType, { kind: 'int' }> & { bits: 64; signed: true } {
  return type.kind === 'int' && type.bits === 64 && type.signed;
}

export function durationOf(type: Type): DurationUnit | undefined {
  return type.kind === 'int' ? type.duration : undefined;
}

export function hasDurations(type: Type): boolean {
  return containsType(type, (inner) => durationOf(inner) !== undefined);
}

export type GeoType = Extract<LeafType, { kind: 'geometry' | 'geography' }>;

export function isGeo(type: Type): type is GeoType {
  return type.kind === 'geometry' || type.kind === 'geography';
}

export function childTypes(type: Type): Type[] {
  return isStruct(type) ? type.fields.map((field) => field.type) : isList(type) ? [type.element] : [];
}

/** Whether `type`, or any type inside it, passes `test`. */
export function containsType(type: Type, test: (type: Type) => boolean): boolean {
  const types = [type];
  for (const one of types) {
    if (test(one)) return true;
    if (isList(one)) types.push(one.element);
    else if (isStruct(one)) for (const field of one.fields) types.push(field.type);
  }
  return false;
}

/** The name of a field in messages and options. The row itself has none. */
export function childName(parent: string | undefined, name: string): string {
  return parent === undefined ? name : `${parent}.${name}`;
}
