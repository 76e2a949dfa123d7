import { brand } from '../base/brand.js';
import { InlayError } from '../base/errors.js';
import { VERSION } from '../base/version.js';
import { type Direction, extremeRow } from '../compute/aggregate/extreme.js';
import { decimalText, sumExactly, sumFloats } from '../compute/aggregate/sum.js';
import { commonType } from '../compute/cast/common-type.js';
import { planCast } from '../compute/cast/plan.js';
import { sameChunks } from '../compute/compare/equals.js';
import { hasOrder } from '../compute/compare/order.js';
import { areAlike } from '../schema/equals.js';
import { printType } from '../schema/print.js';
import type { Field, Type } from '../schema/types.js';
import { checkRoomForRows, HeapWatch } from '../values/memory-guard.js';
import type { ValueOptions, ValueReader } from '../values/reader.js';
import { valueReader } from '../values/readers/index.js';
import { locatedInBatch } from '../values/rows.js';
import type { Batch } from '../vector/batch.js';
import { spanOf } from '../vector/flatten.js';
import { underField } from '../vector/relocate.js';
import { concatVectors, sliceVector } from '../vector/reshape.js';
import { layoutOf, slotAt, startsOf, type TypedArray, type Vector } from '../vector/vector.js';
import { forJson } from './json.js';
import { previewColumn } from './preview.js';

/** A sum has the form of the column's values. */
export type Sum<Value> = unknown extends Value
  ? number | bigint | string
  : Value extends bigint
    ? bigint
    : Value extends string
      ? string
      : Value extends null
        ? never
        : number;

/** One column of a Table. */
export class Column<Value = unknown> {
  /** @internal A bundler renames the class. */
  static readonly name = 'Column';
  static {
    brand(Column, `Column@${VERSION}`);
  }
  readonly name: string;
  /** In the type notation. */
  readonly type: string;
  readonly length: number;
  readonly nullCount: number;
  /** The column's pieces, in Arrow's memory layout. */
  readonly chunks: readonly Vector[];
  /** @internal */
  readonly field: Field;
  readonly #batches: readonly Batch[];
  /** The first row of each chunk, then the length. */
  readonly #starts: number[];
  readonly #options: ValueOptions;
  readonly #read: ValueReader;

  /** @internal */
  constructor(field: Field, chunks: readonly Vector[], batches: readonly Batch[], values: ValueOptions) {
    this.field = field;
    this.name = field.name;
    this.type = printType(field.type);
    this.chunks = chunks;
    this.#starts = startsOf(chunks);
    this.length = this.#starts.at(-1)!;
    this.nullCount = this.chunks.reduce((total, chunk) => total + chunk.nullCount, 0);
    this.#batches = batches;
    this.#options = values;
    this.#read = valueReader(field.type, values, 'unknown');
  }

  #values(chunk: number, start: number, end: number, heap?: HeapWatch): ArrayLike<Value> {
    const vector = this.chunks[chunk];
    const read = () => this.#read(vector, start, end) as ArrayLike<Value>;
    try {
      return heap ? heap.around(vector, start, end, read) : read();
    } catch (error) {
      throw locatedInBatch(underField(error, this.name), this.#batches[chunk], this.#starts[chunk]);
    }
  }

  *#pieces(heap: HeapWatch): Generator<ArrayLike<Value>> {
    for (const [chunk, { length }] of this.chunks.entries()) {
      for (let start = 0; start < length; start += 4096)
        yield this.#values(chunk, start, Math.min(start + 4096, length), heap);
    }
  }

  /** Undefined outside the column, as with an array. */
  get(index: number): Value | undefined {
    if (!(Number.isInteger(index) && index >= 0 && index < this.length)) return undefined;
    const chunk = slotAt(this.#starts, index);
    const slot = index - this.#starts[chunk];
    return this.#values(chunk, slot, slot + 1)[0];
  }

  toArray(): Value[] {
    checkRoomForRows(this.field.type, this.length, this.#options);
    const heap = new HeapWatch(this.field.type, this.#options, true);
    heap.reserve(this.length * 8);
    const values = new Array<Value>(this.length);
    let at = 0;
    for (const piece of this.#pieces(heap)) for (let i = 0; i < piece.length; i++) values[at++] = piece[i];
    return values;
  }

  /** `JSON.stringify` sees the values, and not the buffers. */
  toJSON(): unknown[] {
    return forJson(this.field.type, this.toArray());
  }

  *[Symbol.iterator](): Iterator<Value> {
    const heap = new HeapWatch(this.field.type, this.#options, false);
    for (const piece of this.#pieces(heap)) for (let i = 0; i < piece.length; i++) yield piece[i];
  }

  /** The stored numbers, with no copy if there is one chunk. Lists of equal length lie end to end. */
  toTypedArray(): TypedArray {
    let { type } = this.field;
    let { chunks } = this;
    for (; type.kind === 'list'; type = type.element) chunks = this.#elements(type.element, chunks);
    if (layoutOf(type) !== 'fixed') throw this.#refusal(`no typed array holds ${this.type}; use toArray()`);
    this.#refuseNulls(chunks);
    return concatVectors(type, chunks).values;
  }

  #refuseNulls(chunks: readonly Vector[]): void {
    const nulls = chunks.reduce((total, chunk) => total + chunk.nullCount, 0);
    if (nulls > 0) throw this.#refusal(`a typed array would hide ${nulls} nulls; use toArray()`);
  }

  #elements(element: Type, lists: readonly Vector[]): Vector[] {
    this.#refuseNulls(lists);
    let first: number | undefined;
    for (const { offsets, length } of lists) {
      for (let slot = 0; slot < length; slot++) {
        const size = offsets![slot + 1] - offsets![slot];
        if (size === (first ??= size)) continue;
        throw this.#refusal(`a typed array would hide that lists have ${first} and ${size} elements; use toArray()`);
      }
    }
    return lists.map((list) => sliceVector(element, list.children[0], ...spanOf(list)));
  }

  /** Whether the types, apart from `|null`, and all the values are the same. Names do not count. */
  equals(other: Column): boolean {
    if (!(other instanceof Column) || other.length !== this.length) return false;
    if (!areAlike(this.field.type, other.field.type)) return false;
    const type = commonType(this.field.type, other.field.type)!;
    const chunksOf = ({ field, chunks }: Column): Vector[] => chunks.map(planCast(field.type, type));
    return sameChunks(type, chunksOf(this), chunksOf(other));
  }

  /** Exact for integers and decimals. Nulls are skipped, and booleans count as 1 and 0. */
  sum<Own>(this: Column<Own>): Sum<Own> {
    return this.#sum() as Sum<Own>;
  }

  #sum(): number | bigint | string {
    const { type } = this.field;
    const total = this.#total('sum');
    if (typeof total === 'number') return total;
    if (type.kind === 'decimal') {
      const text = decimalText(total, type.scale);
      return this.#options.decimals === 'number' ? Number(text) : text;
    }
    const isBig = type.kind === 'int' && type.bits === 64 && this.#options.int64 !== 'number';
    return isBig || !Number.isSafeInteger(Number(total)) ? total : Number(total);
  }

  #total(wanted: string): number | bigint {
    const { type } = this.field;
    if (type.kind === 'null') return 0;
    if (type.kind === 'float') return sumFloats(this.chunks);
    if (type.kind === 'int' || type.kind === 'decimal' || type.kind === 'bool') return sumExactly(type, this.chunks);
    throw this.#refusal(`${this.type} has no ${wanted}; only numbers, decimals and booleans do`);
  }

  /** Null if there are no values but nulls. */
  mean(): number | null {
    const { type } = this.field;
    const total = this.#total('mean');
    const count = this.length - this.nullCount;
    if (count === 0) return null;
    return Number(type.kind === 'decimal' ? `${total}e-${type.scale}` : total) / count;
  }

  /** Text orders by its UTF-8 bytes. Nulls and NaN are skipped, unless there is nothing else. */
  min(): Value | null {
    return this.#extreme(-1);
  }

  /** Text orders by its UTF-8 bytes. Nulls and NaN are skipped, unless there is nothing else. */
  max(): Value | null {
    return this.#extreme(1);
  }

  #extreme(direction: Direction): Value | null {
    const { type } = this.field;
    if (!hasOrder(type)) throw this.#refusal(`${this.type} has no order, and so no least or greatest value`);
    return this.get(extremeRow(type, this.chunks, direction)) ?? null;
  }

  #refusal(reason: string): InlayError {
    return new InlayError('invalid-value', reason, { column: this.name });
  }

  /** @internal The same column, with its values in their exact default forms. */
  exact(): Column {
    return new Column(this.field, this.chunks, this.#batches, {});
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return previewColumn(this);
  }
}
