// Computes expressions over the rows of one vector, in kernel memory. Use it inside `withScratch`.
// Exact numbers take 64 bits where their magnitudes show that no result can pass that, and otherwise 256.
import { InlayError } from '../../base/errors.js';
import { aggregateKernel } from '../../kernel/generated/aggregate.js';
import { addressOf, alloc, allocZeroed, copyIn, copyOut, type Pointer } from '../../kernel/memory.js';
import { printRequired } from '../../schema/print.js';
import { type LeafType, MAX_PRECISION, type StructType, type Type } from '../../schema/types.js';
import { floorDivide } from '../../values/timestamp.js';
import { extractField } from '../../vector/fields.js';
import { floatsOf } from '../../vector/float16.js';
import { takeVector } from '../../vector/reshape.js';
import { flagsOfBits, gather, validityOfFlags } from '../../vector/scratch.js';
import { int32sOf, makeVector, type Vector, valuesOf, widthOf } from '../../vector/vector.js';
import { fillNulls } from '../group/group-rows.js';
import { bytesOfCounts, keyAt, keyRangeOf } from '../predicate/keys.js';
import { type ColumnExpression, columnsIn, type Expression, type Operator, scaleOf } from './expression.js';

/** Doubles, or signed integers of `width` bytes. A constant is one value that stands for every row. */
export interface Numbers {
  at: Pointer;
  width: number;
  isConstant?: boolean;
  /** No magnitude is greater. It is found on first use. */
  bound?: number;
}

const WIDE = 32;
const WIDE_INTEGER: LeafType = { kind: 'decimal', precision: MAX_PRECISION, scale: 0, nullable: false };
/** Safely below 2^63, whatever a bound lost in rounding. */
const NARROW_BOUND = 2 ** 62;

/** Whether a sum of so many terms, none of a greater magnitude than `bound`, is sure to fit in 64 bits. */
export const isNarrowSum = (bound: number, terms: number): boolean => bound * terms < NARROW_BOUND;

const stepOf = ({ width, isConstant }: Numbers): number => (isConstant ? 0 : width);

function constant(value: bigint): Numbers {
  const bound = Math.abs(Number(value));
  const width = bound < NARROW_BOUND ? 8 : WIDE;
  return { at: copyIn(bytesOfCounts([value], width)), width, isConstant: true, bound };
}

/** The same integers in at least `width` bytes, a multiple of 8. */
export function widened(numbers: Numbers, width: number, length: number): Numbers {
  if (numbers.width >= width) return numbers;
  const count = numbers.isConstant ? 1 : length;
  const at = alloc(count * width);
  if (width === 8) aggregateKernel().widenIntegers(numbers.at, 4, true, count, at);
  else {
    const source = widened(numbers, 8, length);
    aggregateKernel().resize(source.at, source.width, count, at, width);
  }
  return { ...numbers, at, width };
}

/** The `values` of a vector of integers or decimals. `what` is for the message about one that does not fit. */
export function exactValues(numbers: Numbers, length: number, type: Type, what: string): Vector['values'] {
  const kernel = aggregateKernel();
  const width = Math.max(8, widthOf(type));
  const source = widened(numbers, width, length);
  const target = alloc(length * width);
  let fits = kernel.resize(source.at, source.width, length, target, width);
  const limit =
    type.kind === 'decimal' ? 10n ** BigInt(type.precision) : type.kind === 'int' && !type.signed && 2n ** 64n;
  if (limit && source.width > 8)
    fits = kernel.allBelow(source.at, source.width, length, copyIn(bytesOfCounts([limit], source.width)));
  if (!fits) throw overflow(what, printRequired(type));
  const bytes = copyOut(target, length * width);
  if (widthOf(type) === width) return valuesOf(type, bytes);
  const words = int32sOf(bytes);
  const lows = new Int32Array(length);
  for (let i = 0; i < length; i++) lows[i] = words[2 * i];
  return valuesOf(type, new Uint8Array(lows.buffer));
}

function overflow(what: string, room: string): InlayError {
  return new InlayError('invalid-value', `${what} overflows ${room}; multiply by 1e0 to compute in doubles`);
}

export class Evaluator {
  readonly length: number;
  private readonly known = new Map<string, unknown>();

  constructor(
    private readonly type: StructType,
    private readonly rows: Vector,
  ) {
    this.length = rows.length;
  }

  /** Computes each thing once. Nothing that it gives may be changed. */
  once<T>(what: string, { id }: Expression, compute: () => T): T {
    if (!this.known.has(what + id)) this.known.set(what + id, compute());
    return this.known.get(what + id) as T;
  }

  private column(column: ColumnExpression): Vector {
    return this.once('column', column, () => extractField(this.type, column.path).cut(this.rows));
  }

  /** A bit for each row, set where no column of the expression is null. It is null where that is every row. */
  validity(expression: Expression): Uint8Array | null {
    return this.once('validity', expression, () => {
      const size = Math.ceil(this.length / 8);
      const withNulls = columnsIn(expression)
        .map((column) => this.column(column))
        .filter(({ nullCount }) => nullCount > 0);
      const bitmaps = withNulls.map(({ validity }) => validity?.subarray(0, size) ?? new Uint8Array(size));
      return bitmaps.length === 0 ? null : bitmaps.reduce((a, b) => a.map((bits, i) => bits & b[i]));
    });
  }

  /** As `vector`, for values that are only told apart, so numbers keep their dictionary if they have one. */
  key(expression: Expression): Vector {
    return expression.kind === 'column' ? this.column(expression) : this.vector(expression);
  }

  vector(expression: Expression): Vector {
    return this.once('vector', expression, () => {
      const { length } = this;
      const { type } = expression;
      if (expression.kind === 'column') {
        const column = this.column(expression);
        const { dictionary, values, validity, nullCount } = column;
        if (!dictionary || widthOf(type) === 0) return column;
        return makeVector(length, { ...takeVector(type, dictionary, values as Int32Array), validity, nullCount });
      }
      const validity = this.validity(expression);
      const numbers = type.kind === 'float' ? this.doubles(expression) : this.integers(expression);
      const at = this.withoutNulls(numbers, validity);
      const values =
        type.kind === 'float'
          ? valuesOf(type, copyOut(at, length * 8))
          : exactValues({ ...numbers, at }, length, type, 'a computed value');
      return makeVector(length, { values, ...(validity && validityOfFlags(flagsOfBits(validity, 0, length), length)) });
    });
  }

  /** A copy with zeros in the null slots. */
  private withoutNulls({ at, width }: Numbers, validity: Uint8Array | null): Pointer {
    if (!validity) return at;
    const copy = copyIn(copyOut(at, this.length * width));
    fillNulls(copy, width, validity, this.length);
    return copy;
  }

  private forEachRow(numbers: Numbers): Numbers {
    const { at, width, isConstant } = numbers;
    return isConstant ? { at: gather(at, width, allocZeroed(this.length * 4), this.length), width } : numbers;
  }

  /** In units of the last place, for an expression that is not a float. */
  integers(expression: Expression): Numbers {
    return this.forEachRow(this.exact(expression));
  }

  doubles(expression: Expression): Numbers {
    return this.forEachRow(this.inexact(expression));
  }

  /**
   * For an expression of one column that has a dictionary: the result for each entry, in 8 bytes, and the index of each
   * row.
   */
  indexedIntegers(expression: Expression): (Numbers & { indices: Pointer }) | undefined {
    return this.once('indexed', expression, () => {
      const columns = columnsIn(expression);
      if (columns.length !== 1) return undefined;
      const { dictionary, values } = this.column(columns[0]);
      if (!dictionary) return undefined;
      const ofEntries = new Evaluator(this.type, dictionary);
      ofEntries.once('column', columns[0], () => dictionary);
      try {
        const entries = ofEntries.exact(expression);
        return isNarrowSum(ofEntries.boundOf(entries), this.length)
          ? { ...entries, indices: addressOf(values) }
          : undefined;
      } catch (error) {
        // An entry that overflows is no fault unless a row uses it.
        if ((error as InlayError).code === 'invalid-value') return undefined;
        throw error;
      }
    });
  }

  /** As `integers`, if the low 32 bits of each hold all of it. */
  smallIntegers(expression: Expression): Numbers | undefined {
    if (expression.type.kind === 'float') return undefined;
    const numbers = this.integers(expression);
    return numbers.width === 4 || this.boundOf(numbers) < 2 ** 31 ? numbers : undefined;
  }

  private exact(expression: Expression): Numbers {
    return this.once('exact', expression, () => {
      const indexed = this.indexedIntegers(expression);
      if (indexed) {
        const at = gather(indexed.at, 8, indexed.indices, this.length);
        const validity = this.validity(expression);
        if (validity) fillNulls(at, 8, validity, this.length);
        return { at, width: 8, bound: indexed.bound };
      }
      if (expression.kind === 'column') return this.integersOf(expression.type, this.vector(expression));
      if (expression.kind === 'number') return constant(expression.value as bigint);
      const scale = scaleOf(expression.type);
      if (expression.kind === 'floor') {
        return this.floorExactly(this.scaled(expression.operand, scale), expression.step as bigint, expression.type);
      }
      const { operator, left, right } = expression;
      if (operator === '*') return this.calculate(operator, this.exact(left), this.exact(right));
      return this.calculate(operator, this.scaled(left, scale), this.scaled(right, scale));
    });
  }

  private scaled(expression: Expression, scale: number): Numbers {
    const factor = 10n ** BigInt(scale - scaleOf(expression.type));
    if (factor === 1n) return this.exact(expression);
    const product = expression.kind === 'number' && (expression.value as bigint) * factor;
    return product && product < NARROW_BOUND
      ? constant(product)
      : this.calculate('*', this.exact(expression), constant(factor));
  }

  private integersOf(type: Type, { length, nullCount, values, validity }: Vector): Numbers {
    if (nullCount === length) return { at: allocZeroed(length * 8), width: 8 };
    const kernel = aggregateKernel();
    const isSigned = type.kind === 'int' ? type.signed : type.kind !== 'bool';
    const width = widthOf(type) || 1;
    const source = type.kind === 'bool' ? flagsOfBits(values as Uint8Array, 0, length) : addressOf(values);
    if (validity && width >= 4) fillNulls(source, width, validity, length);
    if (isSigned && (width === 4 || width === 8)) return { at: source, width };
    const at = alloc(length * 8);
    if (width < 8) kernel.widenIntegers(source, width, isSigned, length, at);
    else if (!isSigned) return this.unsigned64(source, values as BigUint64Array);
    else if (!kernel.resize(source, width, length, at, 8)) return widened({ at: source, width }, WIDE, length);
    return { at, width: 8 };
  }

  private unsigned64(source: Pointer, values: BigUint64Array): Numbers {
    const words = int32sOf(values);
    let signs = 0;
    for (let i = 1; i < words.length; i += 2) signs |= words[i];
    if (signs >= 0) return { at: source, width: 8 };
    const wide = new BigUint64Array((values.length * WIDE) / 8);
    for (let i = 0; i < values.length; i++) wide[(i * WIDE) / 8] = values[i];
    return { at: copyIn(wide), width: WIDE };
  }

  /** It widens numbers of 4 bytes in place, so that a column is widened only once. */
  private boundOf(numbers: Numbers): number {
    if (numbers.width > 8) return Infinity;
    Object.assign(numbers, widened(numbers, 8, this.length));
    return (numbers.bound ??= aggregateKernel().magnitudeBound(numbers.at, this.length));
  }

  private calculate(operator: Operator, a: Numbers, b: Numbers): Numbers {
    const { length } = this;
    const code = operator.charCodeAt(0);
    const bound = operator === '*' ? this.boundOf(a) * this.boundOf(b) : this.boundOf(a) + this.boundOf(b);
    if (bound < NARROW_BOUND) {
      const at = alloc(length * 8);
      aggregateKernel().calculateNarrow(code, a.at, stepOf(a), b.at, stepOf(b), length, at);
      return { at, width: 8, bound };
    }
    const [x, y, at] = [widened(a, WIDE, length), widened(b, WIDE, length), alloc(length * WIDE)];
    if (aggregateKernel().calculateWide(code, x.at, stepOf(x), y.at, stepOf(y), length, at)) return { at, width: WIDE };
    throw overflow('a computed value', `${MAX_PRECISION} digits`);
  }

  /** A multiple that lies below the type's range gives way to its least value. */
  private floorExactly(numbers: Numbers, step: bigint, type: Type): Numbers {
    const { length } = this;
    const least = type.kind === 'int' && type.signed ? (keyRangeOf(type)[0] as bigint) : undefined;
    if (this.boundOf(numbers) + Number(step) < NARROW_BOUND) {
      const at = alloc(length * 8);
      aggregateKernel().floorToMultiples(numbers.at, length, step, least ?? -(2n ** 63n), at);
      return { at, width: 8 };
    }
    const wide = makeVector(length, { values: copyOut(widened(numbers, WIDE, length).at, length * WIDE) });
    const multiples = Array.from({ length }, (_, row) => {
      const multiple = floorDivide(keyAt(WIDE_INTEGER, wide, row) as bigint, step) * step;
      return least !== undefined && multiple < least ? least : multiple;
    });
    return { at: copyIn(bytesOfCounts(multiples, WIDE)), width: WIDE };
  }

  private inexact(expression: Expression): Numbers {
    return this.once('inexact', expression, () => {
      const kernel = aggregateKernel();
      const { length } = this;
      const unit = Number(`1e${scaleOf(expression.type)}`);
      if (expression.kind === 'number') {
        return { at: copyIn(Float64Array.of(Number(expression.value) / unit)), width: 8, isConstant: true };
      }
      if (expression.kind === 'column' && expression.type.kind === 'float')
        return this.doublesOf(this.column(expression));
      const at = alloc(length * 8);
      if (expression.type.kind !== 'float') {
        const integers = this.integers(expression);
        kernel.integersToDoubles(integers.at, integers.width, length, 0, unit, at);
      } else if (expression.kind === 'floor') {
        kernel.floorDoubles(this.doubles(expression.operand).at, length, expression.step as number, at);
      } else if (expression.kind === 'operation') {
        const [a, b] = [this.inexact(expression.left), this.inexact(expression.right)];
        kernel.calculateDoubles(expression.operator.charCodeAt(0), a.at, stepOf(a), b.at, stepOf(b), length, at);
      }
      return { at, width: 8 };
    });
  }

  private doublesOf(vector: Vector): Numbers {
    const { dictionary, length, values } = vector;
    if (dictionary) return { at: gather(this.doublesOf(dictionary).at, 8, addressOf(values), length), width: 8 };
    const floats = floatsOf(vector) as Float32Array | Float64Array;
    const source = addressOf(floats);
    if (floats.BYTES_PER_ELEMENT === 8) return { at: source, width: 8 };
    const at = alloc(length * 8);
    aggregateKernel().floatsToDoubles(source, length, at);
    return { at, width: 8 };
  }
}
