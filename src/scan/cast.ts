// Reads a file's columns as the types that a scan gives. It loads only where they are not the file's own.
import { located } from '../base/errors.js';
import { commonType } from '../compute/cast/common-type.js';
import { DurationUnits } from '../compute/cast/durations.js';
import { type Cast, type CastRules, planCast, unchanged } from '../compute/cast/plan.js';
import {
  containsType,
  type Field,
  isLeaf,
  isList,
  type ListType,
  orNull,
  type StructType,
  structOf,
  type Type,
} from '../schema/types.js';
import { buildVector } from '../values/builders/index.js';
import { loadCodeFor } from '../values/extensions.js';
import { concatVectors, takeVector } from '../vector/reshape.js';
import { layoutOf, makeVector, nullVector, type Vector } from '../vector/vector.js';
import type { Catalog, Constants } from './catalog.js';
import type { ReadPlan, Stages } from './stages.js';

export const defaultOf = ({ type, defaultValue }: Field): Vector | undefined =>
  defaultValue === undefined ? undefined : buildVector(type, [defaultValue]);

const READING: CastRules = { refusesNulls: true, defaultOf };

/** Throws unless `from` can be read as `to`. */
async function planReading(from: StructType, to: StructType): Promise<Cast> {
  await loadCodeFor(to);
  if (!containsType(from, (type) => isLeaf(type) && type.promotedTo !== undefined)) return planCast(from, to, READING);
  const { promoted, promote } = (await import('./promote.js')).planPromotion(from);
  const cast = planCast(promoted, to, READING);
  return (vector) => cast(promote(vector));
}

/** The catalog's columns as a filter sees them: those that the `schema` option names have the types that it gives. */
export async function typeUnderSchema({ type, name }: Catalog, expected: StructType): Promise<StructType> {
  await planReading(type, expected).catch((error) => Promise.reject(located(error, { file: name })));
  const units = new DurationUnits();
  units.settle([expected]);
  return units.applyTo(commonType(type, expected) as StructType);
}

/** One leaf, which tells where a struct is null when none of its wanted fields is stored. */
function firstLeafOf(type: Type): Type {
  if (type.kind === 'list') return { ...type, element: firstLeafOf(type.element) };
  if (type.kind !== 'struct') return type;
  return { ...type, fields: type.fields.slice(0, 1).map((field) => ({ ...field, type: firstLeafOf(field.type) })) };
}

/** The part of a file's type that must be read to give `wanted`. */
function storedPart(own: Type, wanted: Type, isRow = false): Type {
  if (own.kind !== wanted.kind) return own;
  if (isList(own)) return { ...own, element: storedPart(own.element, (wanted as ListType).element) };
  if (own.kind !== 'struct') return own;
  const byName = new Map(own.fields.map((field) => [field.name, field]));
  const fields = (wanted as StructType).fields.flatMap(({ name, type }) => {
    const field = byName.get(name);
    return field ? { ...field, type: storedPart(field.type, type) } : [];
  });
  return fields.length > 0 || isRow ? { ...own, fields } : firstLeafOf(own);
}

/** Finds the part of each file that a scan must read, and checks the file against the catalog's types. */
export class StoredColumns {
  private readonly units = new DurationUnits();

  constructor(private readonly catalog: Catalog) {}

  /** `keys` are the wanted columns that come from the file's constants. */
  async resolve(file: StructType, wanted: StructType): Promise<{ stored: StructType; keys: Field[] }> {
    const { type, keys: names } = this.catalog;
    const stored = storedPart(file, wanted, true) as StructType;
    const has = ({ fields }: StructType, name: string): boolean => fields.some((field) => field.name === name);
    const keys = type.fields
      .filter(({ name }) => names.includes(name) && has(wanted, name) && !has(stored, name))
      .map((key) => ({ ...key, type: orNull(key.type) }));
    await planReading(structOf([...stored.fields, ...keys]), wanted);
    this.units.checkAgrees(stored, type);
    return { stored, keys };
  }
}

/** For rows that come from several files in turn. `starts` has each file's first row, then the number of rows. */
function keyColumn(key: Field, constants: (Constants | undefined)[], starts: number[]): Vector {
  const { name, type } = key;
  const each = constants.map((values) => values?.get(name) ?? defaultOf(key) ?? nullVector(type, 1));
  // The catalog's own vector must not become part of a batch, whose buffers may be freed.
  const values = each.length > 1 ? concatVectors(type, each) : takeVector(type, each[0], Int32Array.of(0));
  const indices = new Int32Array(starts.at(-1)!);
  for (let i = 1; i < each.length; i++) indices.fill(i, starts[i], starts[i + 1]);
  const isDictionary = layoutOf(type) === 'binary' && values.nullCount === 0;
  return isDictionary
    ? makeVector(indices.length, { values: indices, dictionary: values })
    : takeVector(type, values, indices);
}

export async function casterFor(
  stored: StructType,
  { type, keys, converted }: NonNullable<ReadPlan['cast']>,
): Promise<Stages['cast']> {
  const convert = converted
    ? await (await import('../compute/cast/convert.js')).planConversion(type, converted)
    : unchanged;
  const cast = await planReading(structOf([...stored.fields, ...keys]), type);
  return (vector, constants, starts) => {
    const children = [...vector.children, ...keys.map((key) => keyColumn(key, constants, starts))];
    return convert(cast(makeVector(vector.length, { children })));
  };
}
