// Brings a leaf's values to a type that holds all of them. Only a finer unit of time can fail, by its smaller range.
import { scalarEquals } from '../../schema/equals.js';
import { durationOf, isText, type LeafType, UNIT_PLACES } from '../../schema/types.js';
import { fromFloat16, toFloat16 } from '../../vector/float16.js';
import { int32sOf, makeVector, type TypedArray, type Vector, valuesOf, widthOf } from '../../vector/vector.js';
import { inUnitOf } from './durations.js';
import { throughText } from './through-text.js';

/** A double holds every integer of this many digits. */
const EXACT_DIGITS = 15;

/** Undefined where the vector stays as it is. */
export function widening(from: LeafType, to: LeafType): ((vector: Vector) => Vector) | undefined {
  const [before, after] = [durationOf(from), durationOf(to)];
  if (before && after && before !== after) return (vector) => inUnitOf(before, after, vector);
  if (scalarEquals(from, to) || isText(from)) return undefined;
  if (to.kind === 'bytes') return (vector) => withOffsets(vector, widthOf(from));
  if (from.kind === 'int' && to.kind === 'decimal' && to.precision <= EXACT_DIGITS)
    return (vector) => makeVector(vector.length, { ...vector, values: scaledIntegers(to, vector) });
  if (from.kind === 'timestamp' && to.kind === 'timestamp') {
    const [factor, checked] = [10 ** (UNIT_PLACES[to.unit] - UNIT_PLACES[from.unit]), throughText(from, to)];
    return (vector) => multiplied(vector, factor) ?? checked(vector);
  }
  if (to.kind !== 'int' && to.kind !== 'float') return throughText(from, to);
  return (vector) => makeVector(vector.length, { ...vector, values: widerNumbers(from, to, vector) });
}

function withOffsets(vector: Vector, size: number): Vector {
  const offsets = new Int32Array(vector.length + 1).map((_, slot) => slot * size);
  return makeVector(vector.length, { ...vector, offsets });
}

/** Undefined if a product needs more than 64 bits. Up to a `factor` of a million, each half's is exact as a double. */
function multiplied(vector: Vector, factor: number): Vector | undefined {
  const values = new BigInt64Array(vector.length);
  const [counts, products] = [int32sOf(vector.values), int32sOf(values)];
  for (let at = 0; at < products.length; at += 2) {
    const high = counts[at + 1] * factor + Math.floor(((counts[at] >>> 0) * factor) / 2 ** 32);
    if (high !== (high | 0)) return undefined;
    products[at] = Math.imul(counts[at], factor);
    products[at + 1] = high;
  }
  return makeVector(vector.length, { ...vector, values });
}

function scaledIntegers(to: LeafType & { kind: 'decimal' }, { length, values }: Vector): TypedArray {
  const [words, factor] = [widthOf(to) / 4, 10 ** to.scale];
  const scaled = new Int32Array(length * words);
  for (let i = 0; i < length; i++) {
    const value = (values as Int32Array)[i] * factor;
    scaled[i * words] = value;
    if (words === 2) scaled[2 * i + 1] = Math.floor(value / 2 ** 32);
  }
  return valuesOf(to, new Uint8Array(scaled.buffer));
}

function widerNumbers(from: LeafType, to: LeafType, { length, values }: Vector): TypedArray {
  const wide = valuesOf(to, new Uint8Array(length * widthOf(to))) as Float64Array;
  const narrow = values as Int32Array;
  if (to.kind === 'int' && to.bits === 64) {
    const halves = new Int32Array(wide.buffer);
    for (let i = 0; i < length; i++) {
      halves[2 * i] = narrow[i];
      halves[2 * i + 1] = narrow[i] < 0 ? -1 : 0;
    }
  } else if (from.kind === 'float' && from.bits === 16)
    for (let i = 0; i < length; i++) wide[i] = fromFloat16(narrow[i]);
  else if (to.kind === 'float' && to.bits === 16) for (let i = 0; i < length; i++) wide[i] = toFloat16(narrow[i]);
  else wide.set(narrow.subarray(0, length));
  return wide;
}
